#include "search/traffic.h"

#include "kernel-generator/target.h"
#include "kernel-generator/zigzag.h"

#include <algorithm>
#include <numeric>

namespace solfft {
namespace {

/// The contiguous bytes that nested (count, stride in bytes) loops cover from their start, and how
/// far it is to the next such run.
std::pair<int64_t, int64_t> first_run(const std::vector<std::pair<int64_t, int64_t>>& loops,
                                      int64_t element_bytes) {
    int64_t run = element_bytes;
    for (const auto& [count, stride] : loops) {
        if (count > 1 && stride != run) return {run, stride > run ? stride : INT64_MAX};
        run *= count;
    }
    return {run, INT64_MAX};
}

/// The window of a DCT's spectrum along `dim`, whose real and imaginary parts lie at opposite ends.
const Window* parted_window(const Port& port, int dim) {
    const auto window = std::ranges::find_if(
        port.windows, [&](const Window& one) { return one.holds_parts && whole_dim(one) == dim; });
    return window == port.windows.end() || has_adjacent_parts(port) ? nullptr : &*window;
}

/// Whether a fold is along the fastest dimension, as all are but those of a DCT's slower axis.
bool folds_its_rows(const Port& port) {
    return port.fold &&
           (!port.fold->only_skips || weight_along(port.strides, port.fold->axes[0].index) == 1);
}

/// The places in memory for `count` elements of a dimension. All of a DCT's spectrum fills its row.
int64_t places_of(const Port& port, int dim, int64_t count, const TileState& state) {
    const Window* window = parted_window(port, dim);
    return window != nullptr && count >= state.lengths[dim] ? window->count : count;
}

/// The loops that neighbouring threads step through, as counts and strides in bytes.
std::vector<std::pair<int64_t, int64_t>> thread_loops(const Port& port, const Sweep& sweep,
                                                      const TileState& state) {
    std::vector<std::pair<int64_t, int64_t>> loops;
    for (const Lane& lane : sweep.lanes)
        for (const Counter& counter : lane.counters)
            loops.emplace_back(places_of(port, counter.dim, counter.n, state),
                               port.strides[counter.dim] * scalar_bytes(port.precision) *
                                   (counter.digit ? state.weights[*counter.digit] : 1));
    return loops;
}

/// The share of a tile's scalars that have a place in the array, on average.
double share_in_array(const Port& port, const std::vector<int64_t>& lengths) {
    double share = 1;
    std::vector<Bound> bounds = port.bounds;
    for (const Window& window : port.windows) {
        int64_t scalars = window.holds_parts ? 2 : 1;
        for (size_t dim = 0; dim < lengths.size(); ++dim) {
            if (window.index[dim] == 0) continue;
            scalars *= lengths[dim];
            // The window lies within a bound on its axis.
            std::erase_if(bounds, [&](const Bound& bound) { return bound.index[dim] != 0; });
        }
        share *= std::min(1.0, static_cast<double>(window.count) / static_cast<double>(scalars));
    }
    for (const Bound& bound : bounds) {
        const auto reach = static_cast<double>(last_index(bound.index, lengths) + 1);
        share *= std::min(1.0, static_cast<double>(bound.limit) / reach);
    }
    return share;
}

} // namespace

Traffic traffic_of(const Port& port, const Schedule& schedule, const Sweep& sweep,
                   const TileState& state, bool is_filter) {
    constexpr int64_t page_bytes = 2 << 20;
    const int64_t scalar = scalar_bytes(port.precision);
    const int64_t element = has_adjacent_parts(port) ? 2 * scalar : scalar;

    std::vector<std::pair<int64_t, int64_t>> tile;
    int64_t points = 1;
    bool is_reflected = folds_its_rows(port); // so that some runs go backwards from an odd place
    for (int dim = 0; dim < std::ssize(state.lengths); ++dim) {
        const int64_t count = schedule.transformed[dim] ? state.lengths[dim] : schedule.widths[dim];
        if (port.strides[dim] > 0 || !is_filter)
            tile.emplace_back(places_of(port, dim, count, state), port.strides[dim] * scalar);
        if (parted_window(port, dim) != nullptr && count < state.lengths[dim]) is_reflected = true;
        points *= count;
    }
    std::ranges::sort(tile, {}, [](const auto& loop) { return loop.second; });
    const int64_t run = first_run(tile, element).first;

    int64_t alignment = std::gcd(line_bytes, run);
    double pages = 1;
    for (size_t dim = 0; dim < state.lengths.size(); ++dim)
        if (state.lengths[dim] > 1 && port.strides[dim] * scalar > run)
            alignment = std::gcd(alignment, port.strides[dim] * scalar);
    for (const auto& [count, stride] : tile)
        pages *= std::clamp(static_cast<double>(count * stride) / page_bytes, 1.0,
                            static_cast<double>(count));

    const auto [wave_run, wave_pitch] = first_run(thread_loops(port, sweep, state), element);
    // Threads take half of a row and one more, forwards and then backwards.
    const bool is_ragged = sweep.mirror && port.strides[sweep.mirror->dim] * scalar == element;

    const int64_t whole_bytes = points * scalar * (port.imaginary == Imaginary::absent ? 1 : 2);
    return {.bytes = static_cast<double>(whole_bytes) * share_in_array(port, state.lengths),
            .run = static_cast<double>(run),
            .wave_run = static_cast<double>(wave_run),
            .wave_pitch = static_cast<double>(wave_pitch),
            .alignment = static_cast<double>(is_reflected ? element : alignment),
            .forward_alignment = static_cast<double>(alignment),
            .element_bytes = static_cast<double>(element),
            .takes_half_sectors = takes_half_sectors(port, schedule),
            .is_ragged = is_ragged,
            .pages = pages};
}

} // namespace solfft
