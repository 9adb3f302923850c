#include "solution_map/kernels.h"

#include "solution_map/fields.h"
#include "solution_map/map_limits.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace solfft {
namespace {

constexpr std::array<KernelKind, 7> kernel_kinds{{
    {.scheme = scheme::sbrr,
     .abbreviation = "sbrr",
     .prefixes_leaf = false,
     .can_halve_lds = true,
     .can_fuse_real = true},
    {.scheme = scheme::sbcc, .abbreviation = "sbcc", .reads_columns = true, .can_halve_lds = true},
    {.scheme = scheme::sbcr, .abbreviation = "sbcr", .reads_columns = true, .can_fuse_real = true},
    {.scheme = scheme::sbrc, .abbreviation = "sbrc", .turns_rows = true},
    {.scheme = scheme::sbrc_xy_z, .abbreviation = "sbrc_xy_z", .turns_rows = true},
    {.scheme = scheme::sbrc_z_xy, .abbreviation = "sbrc_z_xy", .turns_rows = true},
    {.scheme = scheme::single_2d,
     .abbreviation = "2d_single",
     .prefixes_leaf = false,
     .can_fuse_real = true},
}};

constexpr int64_t rocfft_max_lds = 65536;
constexpr std::array rocfft_radices{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 16, 17};

using Fault = std::optional<std::string>;

/// In floating point, where the factors of a damaged file cannot wrap round to the right length.
double product_of(const std::vector<int>& factors) {
    return std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies{});
}

/// Each length takes the shortest run of factors that reaches it, and the last takes the rest.
std::vector<AxisTuning> axes_of(const KernelNode& kernel) {
    if (kernel.lengths[1] == 0) return {{kernel.factors, kernel.tpt[0]}};
    std::vector<AxisTuning> axes{{{}, kernel.tpt[0]}, {{}, kernel.tpt[1]}};
    for (const int factor : kernel.factors)
        axes[product_of(axes[0].factors) < kernel.lengths[0] ? 0 : 1].factors.push_back(factor);
    return axes;
}

Fault geometry_fault(const KernelNode& k) {
    const bool plane = k.scheme == scheme::single_2d;
    if (plane != (k.lengths[1] != 0) || plane != (k.tpt[1] != 0))
        return fmt::format("lengths are {} and tpt is {}, but the second of each must {}be 0",
                           k.lengths, k.tpt, plane ? "not " : "");
    const std::vector<AxisTuning> axes = axes_of(k);
    for (size_t i = 0; i < axes.size(); ++i) {
        if (product_of(axes[i].factors) != k.lengths.at(i))
            return fmt::format("factors {} multiply to {}, but the length is {}", axes[i].factors,
                               product_of(axes[i].factors), k.lengths.at(i));
        if (k.lengths.at(i) % axes[i].threads != 0)
            return fmt::format("tpt {} does not divide the length {}", axes[i].threads,
                               k.lengths.at(i));
    }
    if (!plane) {
        if (k.wgs == k.tpt[0] * k.tpb) return {};
        return fmt::format("wgs is {}, but tpt {} times tpb {} is {}", k.wgs, k.tpt[0], k.tpb,
                           k.tpt[0] * k.tpb);
    }
    if (k.tpb != 1) return fmt::format("tpb is {}, but a 2d_single kernel has 1", k.tpb);
    if (const int threads = std::max(k.tpt[0] * k.lengths[1], k.tpt[1] * k.lengths[0]);
        k.wgs != threads)
        return fmt::format("wgs is {}, but tpt {} on lengths {} needs {}", k.wgs, k.tpt, k.lengths,
                           threads);
    return {};
}

Fault flag_fault(const KernelNode& k, const KernelKind& kind) {
    const std::array<std::pair<bool, std::string_view>, 4> misplaced{{
        {k.half_lds && !kind.can_halve_lds, "half_lds"},
        {k.buffer_inst && !kind.reads_columns, "buffer_inst"},
        {k.use_3steps && k.scheme != scheme::sbcc, "use_3steps"},
        {k.ebtype != "NONE" && !kind.can_fuse_real, k.ebtype},
    }};
    for (const auto& [wrong, flag] : misplaced)
        if (wrong) return fmt::format("{} kernels cannot have {}", kind.abbreviation, flag);
    if ((k.half_lds || k.buffer_inst) && !k.dir_reg)
        return fmt::format("{} needs dir_reg", k.half_lds ? "half_lds" : "buffer_inst");
    if (kind.turns_rows == (k.sbrc_trans == "NONE"))
        return fmt::format("sbrc_trans is {}, but on {} kernels it must {}be NONE", k.sbrc_trans,
                           kind.abbreviation, kind.turns_rows ? "not " : "");
    return {};
}

/// The format's own measure, which bounds what a file may list. Our kernels are laid out otherwise.
int64_t rocfft_lds_bytes(const KernelNode& k) {
    const bool fused = k.ebtype != "NONE";
    std::vector<int64_t> lengths = lengths_of(k);
    if (k.ebtype == "C2R_PRE") std::ranges::reverse(lengths);
    int64_t elements = lengths[0] + (fused ? 1 : 0);
    if (lengths.size() == 2)
        elements = (elements + (std::has_single_bit(uint64_t(elements)) ? 1 : 0)) * lengths[1];
    return elements * k.tpb * scalar_bytes(k.precision) * (k.half_lds && !fused ? 1 : 2);
}

} // namespace

const KernelKind* find_kernel_kind(std::string_view scheme) {
    const auto* found = std::ranges::find(kernel_kinds, scheme, &KernelKind::scheme);
    return found == kernel_kinds.end() ? nullptr : found;
}

std::string kernel_token(const KernelNode& kernel) {
    return fmt::format("kernel_len{}_{}_{}", fmt::join(lengths_of(kernel), "x"),
                       precision_names.at(size_t(kernel.precision)),
                       find_kernel_kind(kernel.scheme)->abbreviation);
}

std::string leaf_prefix(std::string_view scheme) {
    const KernelKind& kind = *find_kernel_kind(scheme);
    return kind.prefixes_leaf ? fmt::format("{}_", kind.abbreviation) : "";
}

std::vector<int64_t> lengths_of(const KernelNode& kernel) {
    return {kernel.lengths.begin(), kernel.lengths.end() - (kernel.lengths[1] == 0 ? 1 : 0)};
}

std::string_view ebtype_for(Kind kind) {
    return std::array{"NONE", "R2C_POST", "C2R_PRE"}.at(size_t(kind));
}

std::optional<std::string> kernel_fault(const KernelNode& kernel) {
    if (Fault fault = geometry_fault(kernel)) return fault;
    if (Fault fault = flag_fault(kernel, *find_kernel_kind(kernel.scheme))) return fault;
    if (const int64_t bytes = rocfft_lds_bytes(kernel); bytes > rocfft_max_lds)
        return fmt::format("needs {} bytes of LDS, and the limit is {}", bytes, rocfft_max_lds);
    return {};
}

Tuning tuning_of(const KernelNode& kernel, const Slot& slot) {
    const KernelKind& kind = *find_kernel_kind(kernel.scheme);
    Tuning tuning{.axes = axes_of(kernel), .tile = kernel.tpb, .threads = kernel.wgs};
    if (slot.step.kind == Kind::c2r) std::ranges::reverse(tuning.axes);
    tuning.twiddles_in_lds = kernel.use_3steps && slot.large_twiddle;
    tuning.buffer_instructions = kernel.buffer_inst;
    // Where the format ignores dir_reg and half_lds, the generator's defaults stay.
    if (slot.step.kind != Kind::c2c || kernel.scheme == scheme::single_2d) return tuning;
    tuning.direct_load = kernel.dir_reg && !kind.turns_rows;
    tuning.direct_store = kernel.dir_reg && kernel.scheme != scheme::sbcr;
    tuning.half_lds = kernel.half_lds;
    return tuning;
}

std::optional<KernelNode> kernel_for(const Tuning& tuning, std::string_view scheme,
                                     const Slot& slot, Precision precision) {
    const Kind kind = slot.step.kind;
    const std::vector<int64_t> lengths = slot.step.kernel_lengths();
    std::vector<AxisTuning> axes = tuning.axes;
    if (kind == Kind::c2r) std::ranges::reverse(axes);
    const auto in_range = [](int count) { return count >= 1 && count <= map_limits::threads; };
    if (axes.size() != lengths.size() || !in_range(tuning.tile) || !in_range(tuning.threads))
        return {};

    KernelNode kernel{.precision = precision,
                      .scheme = std::string(scheme),
                      .use_3steps = tuning.twiddles_in_lds,
                      .half_lds = tuning.half_lds,
                      .dir_reg = scheme != scheme::single_2d &&
                                 (tuning.direct_load || tuning.direct_store),
                      .buffer_inst = tuning.buffer_instructions,
                      .tpb = tuning.tile,
                      .wgs = tuning.threads,
                      .ebtype = std::string(ebtype_for(kind)),
                      .direction = kind == Kind::c2r ? 1 : -1};
    if (slot.tiled_length > 0)
        kernel.sbrc_trans = slot.tiled_length % kernel.tpb == 0 ? "TILE_ALIGNED" : "TILE_UNALIGNED";
    for (size_t i = 0; i < axes.size(); ++i) {
        if (lengths[i] > map_limits::kernel_length || !in_range(axes[i].threads)) return {};
        kernel.lengths.at(i) = int(lengths[i]);
        kernel.tpt.at(i) = axes[i].threads;
        kernel.factors.insert(kernel.factors.end(), axes[i].factors.begin(), axes[i].factors.end());
    }
    for (const int factor : kernel.factors)
        if (!std::ranges::binary_search(rocfft_radices, factor)) return {};
    if (kernel_fault(kernel) || tuning_of(kernel, slot) != tuning) return {};
    return kernel;
}

} // namespace solfft
