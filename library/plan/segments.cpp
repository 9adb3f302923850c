#include "plan/segments.h"

#include "kernel-generator/target.h"
#include "plan/cut.h"
#include "plan/windows.h"

#include <algorithm>

namespace solfft {
namespace {

Range or_all(Range range, int64_t n) { return range.count > 0 ? range : Range{0, n}; }

bool is_paired(const Problem& problem, size_t axis) { return axis == 0 && is_halved(problem); }

/// How far a segment's input starts before its first output. That output is then its first, too.
/// One more keeps the pairs of a real input together.
int64_t lead_of(const Problem& problem, size_t axis) {
    const Dim& dim = problem.axes[axis];
    const int64_t least = problem.correlates ? 0 : dim.taps;
    const bool is_odd = (dim.written.first - least - dim.read.first) % 2 != 0;
    return least + (is_paired(problem, axis) && is_odd ? 1 : 0);
}

/// The places of `count` elements from `first`, going round and round an axis of length `n`.
Pieces round_the_axis(int64_t first, int64_t count, int64_t n) {
    Pieces pieces;
    for (int64_t from = 0; from < count; from = pieces.back().to) {
        const int64_t place = ((first + from) % n + n) % n;
        pieces.push_back({from, std::min(count, from + n - place), 1, place - from});
    }
    return pieces;
}

/// Replaces the window of an axis by one whose index counts from `first`.
void start_window_at(Port& port, int64_t first, int64_t count, int64_t n, int axis, Linear index) {
    Window window = take_window(port, axis).value_or(window_of({0, n}, n, std::move(index)));
    window.pieces = composed(round_the_axis(first, count, n), window.pieces);
    window.is_turned = window.pieces.size() != 1;
    port.windows.push_back(std::move(window));
}

} // namespace

Segments segments_of(const Problem& problem, size_t axis) {
    const Dim& dim = problem.axes[axis];
    const Range wanted = or_all(dim.written, dim.period);
    const int64_t lead = lead_of(problem, axis);
    const int64_t overlap = lead + (problem.correlates ? dim.taps - 1 : 0);
    int64_t step = dim.n - overlap;
    // Stores that start within a sector cost far more than such loads.
    int64_t multiple = is_paired(problem, axis) ? 2 : 1;
    if (dim.out == 1) multiple = sector_bytes / element_bytes(problem, Side::output);
    if (step < wanted.count) step -= step % multiple;
    return {wanted.first - lead, overlap, step, step > 0 ? ceil_div(wanted.count, step) : 0};
}

int64_t count_segments(const Problem& problem) {
    int64_t count = 1;
    for (size_t axis = 0; axis < problem.axes.size(); ++axis)
        if (problem.axes[axis].period > 0) count *= segments_of(problem, axis).count;
    return count;
}

Range taps_of(const Problem& problem, size_t axis) {
    const Dim& dim = problem.axes[axis];
    if (dim.period == 0) return {0, dim.taps};
    const int64_t lead = lead_of(problem, axis);
    return {problem.correlates ? lead : dim.n - lead, dim.taps};
}

void divide_into_segments(const Problem& problem, int axis, Task& task) {
    const Dim& dim = problem.axes[axis];
    const auto [origin, overlap, step, count] = segments_of(problem, axis);
    require(count > 0, "a segment must be longer than the filter");
    require(count == 1 || !problem.in_place, "segments in place would overwrite one another");
    const Range wanted = or_all(dim.written, dim.period);
    start_window_at(task.in.port, origin, wanted.count + overlap, dim.period, axis,
                    task.unit(axis));
    start_window_at(task.out.port, wanted.first, wanted.count, dim.period, axis, task.unit(axis));
    if (count == 1) return;

    task.lengths.push_back(count);
    for (End* end : {&task.in, &task.out}) {
        end->port.windows.back().has_segments = true;
        for (Linear* weights : linears_of(*end))
            weights->push_back((*weights)[axis] * step);
    }
    for (Linear* weights : linears_of(task.filter.value()))
        weights->push_back(0);
    std::get<Filter>(*task.filter).port.read_soon = true;
    task.out.port.bounds.push_back({task.unit(axis), step});
}

} // namespace solfft
