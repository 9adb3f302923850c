#include "mpi/box.h"

#include "support/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace solfft::mpi {
namespace {

/// Slices of one thickness share a kernel, which is worth up to twice as many of them.
int64_t slice_thickness(int64_t length, int64_t most) {
    for (int64_t count = ceil_div(length, most); count <= 2 * length / most; ++count)
        if (length % count == 0) return length / count;
    return ceil_div(length, ceil_div(length, most));
}

} // namespace

int64_t volume(const Box& box) { return product(box.length); }

Box intersection(const Box& a, const Box& b) {
    Box common;
    for (int i = 0; i < axis_count; ++i) {
        common.start[i] = std::max(a.start[i], b.start[i]);
        common.length[i] =
            std::min(a.start[i] + a.length[i], b.start[i] + b.length[i]) - common.start[i];
        if (common.length[i] <= 0) return {};
    }
    return common;
}

Axes whole_axes(const Distribution& boxes, const Index& grid) {
    Axes whole;
    for (int i = 0; i < axis_count; ++i)
        whole[i] = std::ranges::all_of(
            boxes, [&](const Box& box) { return box.length[i] == 0 || box.length[i] == grid[i]; });
    return whole;
}

Index process_grid(int ranks, Axes axes) {
    std::vector<int64_t> counts(axes.count(), 1);
    const std::vector<int64_t> factors = prime_factors(ranks);
    for (const int64_t factor : std::views::reverse(factors))
        *std::ranges::min_element(counts) *= factor;
    std::ranges::sort(counts, std::greater{});
    Index parts;
    for (int i = 0, next = 0; i < axis_count; ++i)
        parts[i] = axes[i] ? counts[next++] : 1;
    return parts;
}

Box balanced_box(const Index& grid, const Index& parts, int rank) {
    Box box;
    int64_t rest = rank;
    for (int i = last_axis; i >= 0; rest /= parts[i--]) {
        const int64_t part = rest % parts[i];
        const auto [least, longer] = std::div(grid[i], parts[i]);
        box.start[i] = part * least + std::min(part, longer);
        box.length[i] = least + (part < longer ? 1 : 0);
    }
    return is_empty(box) ? Box{} : box;
}

std::vector<Box> slices(const Box& box, Axes whole, int64_t max_volume) {
    if (is_empty(box)) return {};
    if (whole.all() || volume(box) <= max_volume) return {box};
    int axis = 0;
    while (whole[axis])
        ++axis;
    const int64_t length = box.length[axis];
    const int64_t thickness =
        slice_thickness(length, std::max<int64_t>(1, max_volume / (volume(box) / length)));
    whole.set(axis);
    std::vector<Box> all;
    for (int64_t at = 0; at < length; at += thickness) {
        Box layer = box;
        layer.start[axis] += at;
        layer.length[axis] = std::min(thickness, length - at);
        std::ranges::copy(slices(layer, whole, max_volume), std::back_inserter(all));
    }
    return all;
}

Index packed_strides(const Index& length, const Order& order) {
    Index strides;
    int64_t stride = 1;
    for (const int axis : std::views::reverse(order)) {
        strides[axis] = stride;
        stride *= length[axis];
    }
    return strides;
}

int64_t span(const Index& length, const Index& strides) {
    int64_t elements = 1;
    for (int i = 0; i < axis_count; ++i)
        elements += (length[i] - 1) * strides[i];
    return product(length) == 0 ? 0 : elements;
}

std::string to_text(const Box& box, int dimensions) {
    if (is_empty(box)) return "nothing";
    std::string text;
    for (int i = axis_count - dimensions; i < axis_count; ++i)
        text += fmt::format("{}[{}, {})", text.empty() ? "" : " x ", box.start[i],
                            box.start[i] + box.length[i]);
    return text;
}

} // namespace solfft::mpi
