#include "specification/tunings.h"

#include "search/factors.h"
#include "solution_map/fields.h"
#include "solution_map/kernels.h"
#include "solution_map/map_limits.h"
#include "solution_map/translate.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace solfft {
namespace {

using Axes = std::vector<AxisTuning>;

/// A Tuning lists its axes fastest first, and c2r runs them the other way. Its own inverse.
Axes in_running_order(const KernelSite& site, Axes axes) {
    if (site.slot.step.kind == Kind::c2r) std::ranges::reverse(axes);
    return axes;
}

/// Whether radices with this product compute a length: directly, or by Rader or Bluestein.
bool computes(int64_t product, int64_t n, bool alone) {
    if (product == n) return true;
    if (largest_prime_factor(n) <= largest_smooth_prime) return false;
    return (product == n - 1 && alone && is_prime(n)) || (product >= 2 * n - 1 && product < 8 * n);
}

int tpt_of(const KernelChoices& choices, size_t axis, size_t axes) {
    if (choices.tpt.size() != 1 && choices.tpt.size() != axes)
        throw Error(Status::unsupported, "tpt has {} values, but the kernel's rank is {}",
                    choices.tpt.size(), axes);
    return choices.tpt[axis % choices.tpt.size()];
}

void set_fields(Tuning& tuning, const KernelChoices& choices,
                std::span<const std::string_view> but) {
    visit_fields(tuning, [&]<class Field>(std::string_view name, Field& member) {
        if constexpr (std::is_integral_v<Field>)
            if (std::ranges::count(but, name) == 0) member = Field(choices[name].value_or(member));
    });
    for (AxisTuning& axis : tuning.axes)
        axis.joined_mirror = choices["joined_mirror"].value_or(axis.joined_mirror) != 0;
}

/// Searches for a version 3 kernel that has the choices, nearest to the planner's first.
class MapKernel {
public:
    MapKernel(const KernelSite& site, const KernelChoices& choices, Precision precision,
              const Target& target)
        : site_(site), choices_(choices),
          max_threads_(std::min(map_limits::threads, target.max_threads)),
          kernel_{.precision = precision,
                  .scheme = std::string(site.scheme),
                  .sbrc_trans = find_kernel_kind(site.scheme)->turns_rows ? "TILE_ALIGNED" : "NONE",
                  .use_3steps = choices["use_3steps"] == 1,
                  .half_lds = choices["half_lds"] == 1,
                  .dir_reg = choices["dir_reg"] != 0,
                  .buffer_inst = choices["buffer_inst"] == 1,
                  .ebtype = std::string(ebtype_for(site.slot.step.kind))} {
        std::ranges::copy(site.lengths, kernel_.lengths.begin());
    }

    Tuning nearest_to(const Tuning& planned) {
        for (const Axes& axes : factor_options(planned)) {
            kernel_.factors.clear();
            for (const AxisTuning& axis : axes)
                std::ranges::copy(axis.factors, std::back_inserter(kernel_.factors));
            for (const int first : tpt_options(axes, 0))
                for (const int second : tpt_options(axes, 1)) {
                    kernel_.tpt = {first, second};
                    if (auto tuning = with_any_tile(planned.tile)) return std::move(*tuning);
                }
        }
        throw Error(Status::unsupported, "{}: {}", kernel_token(kernel_), fault_);
    }

private:
    bool is_plane() const { return site_.lengths.size() == 2; }

    std::vector<Axes> factor_options(const Tuning& planned) const {
        if (!choices_.factors.empty()) return {factors_by_axis(site_, choices_.factors).value()};
        // Radices up to 11, and the primes that stand alone, are always allowed.
        std::vector<Axes> options(1);
        for (const int64_t n : site_.lengths)
            options[0].push_back({balanced_factors(n, n % 3 == 0 || n % 7 == 0 ? 11 : 16)});
        if (!planned.axes.empty())
            options.insert(options.begin(), in_running_order(site_, planned.axes));
        return options;
    }

    /// The best gives each thread one butterfly of the largest radix.
    std::vector<int> tpt_options(const Axes& axes, size_t axis) const {
        if (axis >= axes.size()) return {0};
        if (!choices_.tpt.empty()) return {tpt_of(choices_, axis, axes.size())};
        if (!is_plane() && choices_["wgs"] && choices_["tpb"])
            return {std::max(1, *choices_["wgs"] / *choices_["tpb"])};
        const std::vector<int64_t> all = divisors(site_.lengths[axis]);
        std::vector<int> options(all.begin(), all.end());
        const double best = double(all.back()) / std::ranges::max(axes[axis].factors);
        std::ranges::stable_sort(options, {},
                                 [&](int tpt) { return std::abs(std::log(tpt / best)); });
        return options;
    }

    std::optional<Tuning> with_any_tile(int planned) {
        if (choices_["tpb"] || is_plane()) return with_tile(choices_["tpb"].value_or(1));
        if (choices_["wgs"]) return with_tile(std::max(1, *choices_["wgs"] / kernel_.tpt[0]));
        for (int tile = std::max(1, std::min(planned, max_threads_ / kernel_.tpt[0])); tile > 0;
             tile /= 2)
            if (auto tuning = with_tile(tile)) return tuning;
        return {};
    }

    std::optional<Tuning> with_tile(int tile) {
        KernelNode& k = kernel_;
        k.tpb = tile;
        k.wgs = choices_["wgs"].value_or(
            is_plane() ? std::max(k.tpt[0] * k.lengths[1], k.tpt[1] * k.lengths[0])
                       : k.tpt[0] * tile);
        std::optional<std::string> fault = kernel_fault(k);
        if (!fault && k.wgs > max_threads_)
            fault = fmt::format("needs {} threads, and the limit is {}", k.wgs, max_threads_);
        if (!fault) {
            Tuning tuning = tuning_of(k, site_.slot);
            if (kernel_for(tuning, site_.scheme, site_.slot, k.precision)) return tuning;
            fault = fmt::format("map version 3 lacks a radix of [{}]; the scheme `{}` takes any",
                                fmt::join(k.factors, ", "), planner_scheme);
        }
        if (fault_.empty() || choices_.factors.empty()) fault_ = *fault;
        return {};
    }

    const KernelSite& site_;
    const KernelChoices& choices_;
    int max_threads_;
    KernelNode kernel_;
    std::string fault_;
};

int64_t points_of(const Tuning& tuning) {
    int64_t points = 1;
    for (const AxisTuning& axis : tuning.axes)
        points *= product(axis.factors);
    return points;
}

/// A thread for each butterfly of the largest radix, or tpt threads for each transform.
int threads_for(const Tuning& tuning, const Target& target) {
    const int64_t points = points_of(tuning) * tuning.tile;
    int64_t butterflies = points;
    int64_t asked = 0;
    for (const AxisTuning& axis : tuning.axes) {
        for (const int radix : axis.factors)
            butterflies = std::min(butterflies, points / radix);
        asked = std::max(asked, points / product(axis.factors) * axis.threads);
    }
    if (asked > 0) return int(std::min<int64_t>(asked, INT32_MAX));
    const int64_t rounds = ceil_div(butterflies, target.max_threads);
    return int(round_up(ceil_div(butterflies, rounds), target.wavefront));
}

/// A kernel's source grows with the points of a thread, so this comes before any is written.
Tuning checked(Tuning tuning, const Target& target) {
    constexpr int64_t max_points = 256;
    if (tuning.threads > target.max_threads)
        throw Error(Status::unsupported, "a kernel needs {} threads, but {} allows {}",
                    tuning.threads, target.arch, target.max_threads);
    int64_t points = ceil_div(points_of(tuning) * tuning.tile, tuning.threads);
    for (const AxisTuning& axis : tuning.axes)
        if (axis.threads > 0) points = std::max(points, product(axis.factors) / axis.threads);
    if (points > max_points)
        throw Error(Status::unsupported, "a thread would hold {} points, and the limit is {}",
                    points, max_points);
    return tuning;
}

} // namespace

std::optional<Axes> factors_by_axis(const KernelSite& site, const std::vector<int>& factors) {
    Axes axes;
    auto next = factors.begin();
    for (const int64_t n : site.lengths) {
        std::vector<int>& taken = axes.emplace_back().factors;
        const bool is_last = axes.size() == site.lengths.size();
        const auto is_done = [&] {
            return site.scheme.empty() ? computes(product(taken), n, site.lengths.size() == 1)
                                       : product(taken) == n;
        };
        while (next != factors.end() && product(taken) <= map_limits::kernel_length &&
               (is_last || !is_done()))
            taken.push_back(*next++);
        if (!is_done()) return {};
    }
    return next == factors.end() ? std::optional(std::move(axes)) : std::nullopt;
}

KernelChoices possible_at(const KernelSite& site, KernelChoices choices) {
    const KernelKind* kind = find_kernel_kind(site.scheme);
    if (kind == nullptr) return choices;
    for (const auto& [name, possible] : {std::pair{"half_lds", kind->can_halve_lds},
                                         {"buffer_inst", kind->reads_columns},
                                         {"use_3steps", site.slot.large_twiddle},
                                         {"tpb", site.scheme != scheme::single_2d}})
        if (!possible) choices.values.erase(name);
    return choices;
}

Tuning map_tuning(const KernelSite& site, const KernelChoices& choices, const Tuning& planned,
                  Precision precision, const Target& target) {
    Tuning tuning = MapKernel(site, choices, precision, target).nearest_to(planned);
    set_fields(tuning, choices,
               std::array<std::string_view, 3>{"half_lds", "use_3steps", "buffer_inst"});
    return checked(std::move(tuning), target);
}

Tuning free_tuning(const KernelSite& site, const KernelChoices& choices, const Tuning& planned,
                   const Target& target) {
    Axes axes = choices.factors.empty() ? in_running_order(site, planned.axes)
                                        : factors_by_axis(site, choices.factors).value();
    for (size_t axis = 0; axis < axes.size() && !choices.tpt.empty(); ++axis)
        axes[axis].threads = tpt_of(choices, axis, axes.size());

    Tuning tuning = planned;
    tuning.axes = in_running_order(site, std::move(axes));
    tuning.tile = choices["tpb"].value_or(planned.tile);
    if (!choices.tpt.empty() && !choices["tpb"] && site.lengths.size() == 1) {
        const int fitting = choices["wgs"].value_or(target.max_threads) / choices.tpt[0];
        tuning.tile = std::max(1, choices["wgs"] ? fitting : std::min(fitting, planned.tile));
    }
    if (tuning.axes != planned.axes || tuning.tile != planned.tile)
        tuning.threads = threads_for(tuning, target);
    tuning.threads = choices["wgs"].value_or(tuning.threads);
    if (tuning != planned) tuning.resident_blocks = 0; // it was worked out for another block
    if (const auto direct = choices["dir_reg"])
        tuning.direct_load = tuning.direct_store = *direct != 0;
    set_fields(tuning, choices, {});
    return checked(std::move(tuning), target);
}

} // namespace solfft
