#pragma once

// What the parameters of a specification mean for an FFT.

#include "specification/search_space.h"

#include <map>
#include <optional>

namespace solfft {

/// The `scheme` that stands for the planner's own trees, free of the rules of map version 3.
constexpr std::string_view planner_scheme = "planner";

/// What a candidate says of a kernel.
struct KernelChoices {
    std::vector<int> factors; ///< of all its axes, in the order that they run; empty if not given
    std::vector<int> tpt;     ///< one for each axis, or one for all
    /// The other values, flags as 0 and 1, under the names that maps have for them.
    std::map<std::string_view, int> values;

    std::optional<int> operator[](std::string_view name) const;
    /// Takes all that `other` gives.
    void override_with(const KernelChoices& other);
};

/// Which kernels of a plan a prefix such as `sbcc.` or `kernel2.` means.
struct KernelPick {
    int number = 0;          ///< from 1, among the kernels that transform; 0 for any
    std::string_view scheme; ///< empty for any
    auto operator<=>(const KernelPick&) const = default;
};

/// A candidate with its values read.
struct Choices {
    std::string_view scheme; ///< of a tree or of a kernel, or planner_scheme; empty if not given
    std::optional<int64_t> split, lag_bytes;
    KernelChoices unprefixed;
    std::map<KernelPick, KernelChoices> prefixed; ///< numbers come last, and so override schemes
    bool in_map_terms = true;                     ///< version 3 has all its parameters
};

/// Throws Status::bad_file for an unknown name, or a value of the wrong type or size.
Choices read_choices(const Candidate& candidate);

/// Throws what read_choices would throw for any candidate of the space.
void check_parameters(const SearchSpace& space);

bool picks_kernels(std::string_view prefix);

/// What users call a scheme: sbcc, or L1D_CC.
std::string_view short_name(std::string_view scheme);

} // namespace solfft
