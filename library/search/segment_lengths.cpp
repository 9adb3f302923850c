#include "search/segment_lengths.h"

#include "plan/segments.h"
#include "search/factors.h"
#include "search/planner.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <ranges>

namespace solfft {
namespace {

int64_t transform_bytes(const Problem& problem) {
    return points(problem) * scalar_bytes(arithmetic_of(problem.precision)) *
           (is_halved(problem) ? 1 : 2);
}

/// With one segment along each axis that would take Bluestein's algorithm.
Problem at_fast_lengths(Problem problem, const Target& target) {
    for (size_t axis = 0; axis < problem.axes.size(); ++axis) {
        Dim& dim = problem.axes[axis];
        // The padding is work for the other axes too, which a CPU's model underrates.
        const bool grows = problem.axes.size() > 1 && dim.taps > dim.n / 4;
        if (largest_prime_factor(dim.n) <= largest_direct_prime ||
            (grows && target.dialect == Dialect::vector))
            continue;
        dim.period = dim.n;
        const int64_t least =
            extents(problem, Side::output)[axis].n + segments_of(problem, axis).overlap;
        dim.n = next_fast_length(std::max<int64_t>(least, 4), axis == 0 && is_halved(problem));
    }
    return problem;
}

/// A rough time, which only has to find the few that the cost model should see.
double rough_price(const Problem& problem, const Target& target) {
    constexpr double easy_tile = 16 << 10; // bytes, with which a pass is as fast as a copy
    constexpr double price_of_a_cut = 1.4;
    const auto bytes = static_cast<double>(transform_bytes(problem));
    const double all_bytes = bytes * static_cast<double>(batch(problem) * count_segments(problem));
    const bool is_cut = bytes > static_cast<double>(target.max_lds);
    const double blocks = all_bytes / (is_cut ? easy_tile : bytes);
    return all_bytes * std::pow(bytes / easy_tile, bytes > easy_tile ? 0.2 : 0.03) *
           (is_cut ? price_of_a_cut : 1) * std::sqrt(std::max(1.0, target.units / blocks));
}

/// Visits each way to give the axes from `axis` on a length of 2^k or 3 2^k, or to leave them. All
/// of those together have at most `room` points.
void for_each_segmentation(Problem& problem, size_t axis, int64_t room, const auto& visit) {
    if (axis == problem.axes.size()) return visit(problem);
    Dim& dim = problem.axes[axis];
    const Dim whole = dim;
    if (whole.n <= room) for_each_segmentation(problem, axis + 1, room / whole.n, visit);
    dim.period = whole_length(problem, axis, Side::output);
    for (dim.n = 16; dim.n <= std::min(room, whole.n / 2);
         dim.n += dim.n / (dim.n % 3 == 0 ? 3 : 2))
        if (segments_of(problem, axis).step >= dim.n / 3)
            for_each_segmentation(problem, axis + 1, room / dim.n, visit);
    dim = whole;
}

} // namespace

std::vector<Problem> likely_segmentations(const Problem& problem, const Target& target) {
    constexpr size_t most = 3;
    constexpr int64_t most_points = 1 << 20;
    std::vector<Problem> forms;
    Problem fast = at_fast_lengths(problem, target);
    if (fast != problem) forms.push_back(fast);
    if (problem.in_place) return forms;

    // The best of each size, since the rough price is least sure across sizes.
    const double whole_price = rough_price(fast, target);
    std::map<int64_t, std::pair<double, Problem>> by_size;
    for_each_segmentation(fast, 0, most_points, [&](const Problem& form) {
        const double price = rough_price(form, target);
        if (price >= whole_price || count_segments(form) == 1) return;
        const auto size = std::bit_width(static_cast<uint64_t>(points(form) - 1));
        auto& best = by_size.try_emplace(size, price, form).first->second;
        if (price < best.first) best = {price, form};
    });
    std::multimap<double, Problem> by_price;
    for (auto& [size, best] : by_size)
        by_price.insert(std::move(best));
    std::ranges::copy(by_price | std::views::values | std::views::take(most),
                      std::back_inserter(forms));
    return forms;
}

} // namespace solfft
