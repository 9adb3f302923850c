#pragma once

#include "solution_map/schemes.h"
#include "solution_map/solution_map.h"

#include <optional>

namespace solfft {

/// What a kernel scheme is called, and which of a kernel's fields apply to it.
struct KernelKind {
    std::string_view scheme;
    std::string_view abbreviation;
    bool prefixes_leaf = true;  ///< its leaves' tokens start with the abbreviation
    bool reads_columns = false; ///< only these use buffer instructions
    bool turns_rows = false;    ///< the sbrc family: reads rows and writes columns
    bool can_halve_lds = false;
    bool can_fuse_real = false;
};

/// Null for a scheme that is not known.
const KernelKind* find_kernel_kind(std::string_view scheme);

/// Such as kernel_len26x64_single_2d_single. The scheme must be known.
std::string kernel_token(const KernelNode& kernel);

/// What the token of a leaf of a known scheme has before its problem: "sbcc_", or nothing.
std::string leaf_prefix(std::string_view scheme);

/// One length, or two for 2d_single.
std::vector<int64_t> lengths_of(const KernelNode& kernel);

/// NONE, R2C_POST or C2R_PRE.
std::string_view ebtype_for(Kind kind);

/// Which rule of the format a kernel of a known scheme breaks by itself, if any.
std::optional<std::string> kernel_fault(const KernelNode& kernel);

/// A sound kernel's settings as they bind in one place of a tree.
Tuning tuning_of(const KernelNode& kernel, const Slot& slot);

/// The kernel that has this tuning in this place, if version 3 can say it and rocFFT can build it.
std::optional<KernelNode> kernel_for(const Tuning& tuning, std::string_view scheme,
                                     const Slot& slot, Precision precision);

} // namespace solfft
