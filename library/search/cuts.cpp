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
    for (const Task& part : apply_rule(task, cut))
        for (size_t position = 0; position < part.axes.size(); ++position) {
            const int64_t n = transformed_length(part, position);
            if (n == 1) return std::nullopt;
            steps += std::ssize(balanced_factors(n, largest_usual_radix(part)));
        }
    return steps;
}

/// What lies before a cut: the axes up to position `last`, but only `share` of one that is split.
/// That part comes first, except in c2r, which has to end with the halved axis.
struct Border {
    size_t last;
    std::optional<size_t> split;
    int64_t share = 0;
};

std::vector<Border> borders_of(const Task& task) {
    std::vector<Border> borders;
    for (size_t last = 0; last < task.axes.size(); ++last) {
        // Flanked axes stay whole, but may go with either part of the first.
        const size_t split = task.has_flanks() ? 0 : last;
        const int axis = task.axes[split];
        const bool stays_whole =
            task.kind == Kind::r2r || task.is_flanked(axis) ||
            (task.is_halved() && split == 0 && task.axes.size() > 1 && !task.has_flanks());
        for (const int64_t share : divisors(task.lengths[axis]))
            if (share > 1 && share < task.lengths[axis] && !stays_whole)
                borders.push_back({last, split, share});
        if (last + 1 < task.axes.size()) borders.push_back({last});
    }
    return borders;
}

/// Whether the part before a border is one pass, and the other takes the rest. A folded spectrum
/// cannot be folded again, so the real part of a split always is.
bool is_single_before(const Task& task, const Border& border) {
    return task.kind == Kind::c2r || task.filter || (task.is_halved() && border.split == 0U);
}

/// An estimate, for tiles that are wide enough to move whole runs of memory.
double larger_tile_bytes(const Task& task, const Border& border, int passes) {
    double before = 1;
    double after = 1;
    for (size_t position = 0; position < task.axes.size(); ++position) {
        const int64_t n = task.lengths[task.axes[position]];
        const int64_t whole = position <= border.last ? n : 1;
        const int64_t share = position == border.split ? border.share : whole;
        before *= tile_points(share, task.is_halved() && position == 0);
        after *= tile_points(n / share, false);
    }
    const std::optional<size_t> rows = position_of_rows(task);
    const bool has_rows_before = rows && *rows <= border.last && rows != border.split;
    const bool has_rows_after = rows > border.last || (task.filter && task.axes.size() == 1);
    const auto tile_of = [&](double points, bool is_single, bool in_rows) {
        const int others = task.filter ? (passes - 1) / 2 : passes - 1;
        const double runs = in_rows ? static_cast<double>(element_bytes(task)) / wanted_run : 1;
        return std::pow(points * runs, 1.0 / (is_single ? 1 : others)) * wanted_run;
    };
    return std::max(tile_of(before, is_single_before(task, border), has_rows_before),
                    tile_of(after, !is_single_before(task, border), has_rows_after));
}

Cut cut_at(const Task& task, const Border& border) {
    const bool backward = task.kind == Kind::c2r;
    Cut cut;
    for (size_t position = 0; position < task.axes.size(); ++position)
        if ((position > border.last) == backward && position != border.split)
            cut.first.push_back(task.axes[position]);
    if (!border.split) return cut;
    cut.split_axis = task.axes[*border.split];
    // Without a twiddle, c2r's first pass sees whole planes as one run of columns.
    cut.late_twiddle = backward && *border.split > 0;
    cut.split_length =
        cut.late_twiddle ? task.lengths[cut.split_axis] / border.share : border.share;
    return cut;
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
    const Port& port = task.in.port;
    int64_t least = INT64_MAX;
    for (int dim = 0; dim < std::ssize(task.lengths); ++dim)
        if (task.lengths[dim] > 1) least = std::min(least, stride_rank(port, dim));
    for (size_t position = 0; position < task.axes.size(); ++position)
        if (stride_rank(port, task.axes[position]) <= least) return position;
    return std::nullopt;
}

std::vector<LikelyCut> likely_cuts(const Task& task, int passes, const Target& target) {
    std::vector<LikelyCut> cuts;
    for (const Border& border : borders_of(task)) {
        const double tile = larger_tile_bytes(task, border, passes);
        if (tile > 2.0 * static_cast<double>(target.max_lds)) continue;
        const Cut cut = cut_at(task, border);
        // A whole axis saves the twiddle and often the work buffer, so favour it.
        cuts.push_back({cut, is_single_before(task, border) != (task.kind == Kind::c2r),
                        border.split ? tile : tile / 4});
        if (!has_adjacent_columns(task, cut)) continue;
        cuts.push_back(cuts.back());
        cuts.back().cut.paired_columns = true;
    }
    if (task.kind == Kind::r2r && may_share_a_pass(task))
        std::ranges::copy_if(likely_cuts(as_dft(task), passes, target), std::back_inserter(cuts),
                             [](const LikelyCut& likely) { return likely.cut.split_axis >= 0; });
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
