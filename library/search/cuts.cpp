#include "search/cuts.h"

#include "plan/cut.h"
#include "plan/real_to_real.h"
#include "plan/rules.h"
#include "plan/single_pass.h"
#include "search/factors.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace solfft {
namespace {

constexpr double wanted_run = 64;

int64_t element_bytes(const Task& task) {
    return (task.kind == Kind::r2r ? 1 : 2) * scalar_bytes(task.arithmetic());
}

/// The points that a tile holds for a length, with Bluestein's padding and the halving of reals.
double tile_points(int64_t n, bool halved) {
    if (halved && n % 2 == 0) n /= 2;
    return static_cast<double>(n) * (largest_prime_factor(n) > largest_direct_prime ? 2 : 1);
}

/// A large batch is spared a trip through L2, if its transforms are too large for two to share a
/// unit. A small problem is spared a launch.
bool gains_from_cluster(const Task& task, const Target& target) {
    if (target.max_cluster == 1) return false;
    const int64_t bytes = transform_bytes(task);
    const int64_t all_bytes = batch_bytes(task);
    if (all_bytes <= target.l2_bytes / 2)
        return bytes >= target.unit_lds / 7 && all_bytes <= target.unit_lds;
    return bytes >= target.unit_lds / 2 && bytes <= target.max_cluster * target.unit_lds * 2 / 5;
}

/// The fewest radix steps that the parts need. None if a cluster cannot run them.
std::optional<int64_t> steps_in_cluster(const Task& task, const Cut& cut) {
    int64_t steps = 0;
    for (const Task& part : apply_rule(task, cut)) {
        for (const Port* port : {&part.in.port, &part.out.port})
            if (port->in_cluster && !port->windows.empty()) return std::nullopt;
        for (size_t position = 0; position < part.axes.size(); ++position) {
            const int64_t n = transformed_length(part, position);
            if (n == 1) return std::nullopt;
            steps += std::ssize(balanced_factors(n, largest_usual_radix(part)));
        }
    }
    return steps;
}

} // namespace

int64_t transform_bytes(const Task& task) {
    const std::vector<int64_t> lengths = task.complex_lengths();
    int64_t bytes = element_bytes(task);
    for (const int axis : task.axes)
        bytes *= lengths[axis];
    return bytes;
}

int64_t batch_bytes(const Task& task) {
    return product(task.complex_lengths()) * element_bytes(task);
}

int largest_usual_radix(const Task& task) {
    if (task.arithmetic() == Precision::f64) return 16;
    return task.axes.size() == 1 ? 35 : 32; // 35 often spares a long axis a step
}

std::optional<size_t> position_of_rows(const Task& task) {
    const Linear& strides = task.in.port.strides;
    int64_t least = INT64_MAX;
    for (size_t dim = 0; dim < strides.size(); ++dim)
        if (task.lengths[dim] > 1) least = std::min(least, strides[dim]);
    for (size_t position = 0; position < task.axes.size(); ++position)
        if (strides[task.axes[position]] <= least) return position;
    return std::nullopt;
}

std::vector<LikelyCut> likely_cuts(const Task& task, int passes, const Target& target) {
    const auto point_bytes = static_cast<double>(element_bytes(task));
    const bool backward = task.kind == Kind::c2r;
    const std::optional<size_t> rows = position_of_rows(task);
    const auto points_of = [&](size_t from, size_t to) {
        double points = 1;
        for (size_t position = from; position < to; ++position)
            points *=
                tile_points(task.lengths[task.axes[position]], task.is_halved() && position == 0);
        return points;
    };

    // The "fast" part takes the axes before `position` and `share` of that one. It comes first,
    // except in c2r, which has to end with the halved axis.
    std::vector<LikelyCut> cuts;
    for (size_t position = 0; position < task.axes.size(); ++position) {
        const int axis = task.axes[position];
        const int64_t n = task.lengths[axis];
        const bool halved = task.is_halved() && position == 0;
        for (const int64_t share : divisors(n)) {
            const bool splits = share < n;
            if (share == 1 && n > 1) continue;
            const bool stays_whole =
                task.kind == Kind::r2r || task.has_flanks() || (halved && task.axes.size() > 1);
            if (splits ? stays_whole : position + 1 == task.axes.size()) continue;

            const double fast = points_of(0, position) * tile_points(share, halved);
            const double slow =
                tile_points(n / share, false) * points_of(position + 1, task.axes.size());
            const bool fast_has_rows = rows && (*rows < position || (*rows == position && !splits));
            const bool slow_has_rows = rows > position || (task.filter && task.axes.size() == 1);
            // A folded spectrum cannot be folded again, so the real part of a split is one pass.
            const bool fast_is_single = backward || task.filter || (halved && splits);
            const int others = task.filter ? (passes - 1) / 2 : passes - 1;
            const auto tile_of = [&](double points, int count, bool in_rows) {
                return std::pow(points * (in_rows ? point_bytes / wanted_run : 1), 1.0 / count) *
                       wanted_run;
            };
            const double tile = std::max(tile_of(fast, fast_is_single ? 1 : others, fast_has_rows),
                                         tile_of(slow, fast_is_single ? others : 1, slow_has_rows));
            if (tile > 2.0 * static_cast<double>(target.max_lds)) continue;

            Cut cut;
            const auto at = task.axes.begin() + static_cast<int64_t>(position);
            if (backward)
                cut.first.assign(at + 1, task.axes.end());
            else
                cut.first.assign(task.axes.begin(), splits ? at : at + 1);
            if (splits) {
                cut.split_axis = axis;
                cut.split_length = backward && !halved ? n / share : share;
                // Without a twiddle, c2r's first pass sees whole planes as one run of columns.
                cut.late_twiddle = backward && !halved;
            }
            // A whole axis saves the twiddle and often the work buffer, so favour it.
            cuts.push_back({cut, fast_is_single != backward, splits ? tile : tile / 4});
            if (!has_adjacent_columns(task, cut)) continue;
            cuts.push_back(cuts.back());
            cuts.back().cut.paired_columns = true;
        }
    }
    std::ranges::stable_sort(cuts, {}, &LikelyCut::tile_bytes);
    return cuts;
}

std::vector<Cut> cluster_cuts(const Task& task, size_t count, const Target& target) {
    if (task.kind == Kind::r2r)
        return may_share_a_pass(task) ? cluster_cuts(as_dft(task), count, target)
                                      : std::vector<Cut>();
    if (!gains_from_cluster(task, target)) return {};
    std::multimap<int64_t, Cut> by_steps;
    for (LikelyCut& likely : likely_cuts(task, task.filter ? 3 : 2, target)) {
        Cut& cut = likely.cut;
        cut.in_cluster = true;
        // A pass that sends has no registers to spare for a twiddle, but a real step is worse.
        cut.late_twiddle =
            cut.split_axis >= 0 && !(task.kind == Kind::c2r && cut.split_axis == task.axes[0]);
        if (const std::optional<int64_t> steps = steps_in_cluster(task, cut))
            by_steps.emplace(*steps, cut);
    }
    std::vector<Cut> cuts;
    std::ranges::copy(by_steps | std::views::values | std::views::take(count),
                      std::back_inserter(cuts));
    return cuts;
}

std::vector<Reorder> likely_orders(const Task& task) {
    std::vector<Reorder> orders;
    if (task.kind != Kind::r2r) return orders;
    for (const int leader : task.axes | std::views::drop(1)) {
        // The first axis's type decides how often a load function is called.
        if (task.in.port.function && task.symmetries[leader] != task.symmetries[task.axes[0]])
            continue;
        Reorder& order = orders.emplace_back(Reorder{{leader}});
        std::ranges::remove_copy(task.axes, std::back_inserter(order.axes), leader);
    }
    return orders;
}

Cut cut_off_fastest_axis(const Task& task) {
    if (task.kind == Kind::c2r) return {.first = {task.axes.begin() + 1, task.axes.end()}};
    return {.first = {task.axes[0]}};
}

std::vector<Rule> rules_for_any_length(const Task& task) {
    const int64_t n = task.lengths[task.axes[0]];
    std::vector<Rule> rules;
    if (task.has_flanks()) return rules;
    if (task.filter)
        rules.emplace_back(Cut{.first = task.axes}); // the product has a pass to itself
    else if (task.is_halved() && n % 2 == 0)
        rules.emplace_back(HalfLength{});
    else if (task.is_halved())
        rules.emplace_back(AsComplex{});
    else
        for (const int64_t padded : bluestein_lengths(n))
            rules.emplace_back(Bluestein{padded});
    return rules;
}

} // namespace solfft
