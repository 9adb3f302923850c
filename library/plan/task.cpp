#include "plan/task.h"

#include "plan/real_to_real.h"
#include "plan/segments.h"
#include "plan/windows.h"

#include <algorithm>
#include <numeric>

namespace solfft {
namespace {

/// The weights that number a side's axes, or else its loops, in the user's order.
Linear numbering(const Problem& problem, Side side, bool of_axes) {
    std::vector<Dim> dims = problem.axes;
    dims.insert(dims.end(), problem.loops.begin(), problem.loops.end());
    const std::vector<Extent> held = extents(problem, side);
    const size_t from = of_axes ? 0 : problem.axes.size();
    const size_t to = of_axes ? problem.axes.size() : dims.size();
    Linear weights(dims.size());
    for (size_t dim = from; dim < to; ++dim) {
        weights[dim] = 1;
        for (size_t other = from; other < to; ++other)
            if (dims[other].place < dims[dim].place) weights[dim] *= held[other].n;
    }
    return weights;
}

Linear strides_of(const std::vector<Extent>& extents, int64_t scalars) {
    Linear strides;
    for (const Extent& extent : extents)
        strides.push_back(extent.stride * scalars);
    return strides;
}

End end_of(const Problem& problem, Side side, const Task& task) {
    const bool input = side == Side::input;
    const bool is_output = !input || problem.in_place;
    End end{
        .array = {is_output ? Array::Home::output : Array::Home::input, span_bytes(problem, side)},
        .port = {.precision = problem.precision}};
    Port& port = end.port;
    if (input ? problem.planar_input : problem.planar_output) port.imaginary = Imaginary::plane;
    if (is_real(problem, side)) port.imaginary = Imaginary::absent;
    const std::vector<Extent> held = extents(problem, side);
    port.strides = strides_of(held, port.imaginary == Imaginary::offset ? 2 : 1);
    for (const int axis : task.axes)
        if (const Range range = input ? problem.axes[axis].read : problem.axes[axis].written;
            range.count > 0)
            port.windows.push_back(
                window_of(range, whole_length(problem, axis, side), task.unit(axis)));
    if (has_function(problem, side))
        port.function = {input ? problem.load_function : problem.store_function,
                         input ? problem.loaded_bytes : problem.stored_bytes, strides_of(held, 1),
                         numbering(problem, side, true), numbering(problem, side, false)};
    return end;
}

Filter filter_of(const Problem& problem, const Task& task) {
    const Precision precision = arithmetic_of(problem.precision);
    const int64_t parts = filter_element_bytes(problem) / scalar_bytes(precision);
    Filter filter{.port = {.precision = precision,
                           .strides = strides_of(filter_extents(problem), parts),
                           .imaginary = parts == 1 ? Imaginary::absent : Imaginary::offset,
                           .read_soon = std::ranges::count(problem.loops, 0, &Dim::filter) > 0},
                  .conjugated = problem.correlates,
                  .has_samples = problem.filter == FilterForm::samples};
    for (const int axis : task.axes)
        if (const Dim& dim = problem.axes[axis]; filter.has_samples && dim.taps < dim.n)
            filter.port.windows.push_back(
                window_of(taps_of(problem, axis), dim.n, task.unit(axis)));
    return filter;
}

} // namespace

std::vector<int64_t> Task::complex_lengths() const {
    std::vector<int64_t> result = lengths;
    if (is_halved()) result[axes[0]] = result[axes[0]] / 2 + 1;
    return result;
}

bool Task::has_flanks() const {
    return std::ranges::any_of(axes, [&](int axis) { return is_flanked(axis); });
}

bool Task::has_samples() const {
    const auto* own = filter ? std::get_if<Filter>(&*filter) : nullptr;
    return own != nullptr && own->has_samples;
}

Linear Task::unit(int dim) const {
    Linear weights(lengths.size());
    weights[dim] = 1;
    return weights;
}

Task root_task(const Problem& problem) {
    Task task{.numbered = static_cast<int>(problem.axes.size()),
              .axes = std::vector<int>(problem.axes.size()),
              .kind = problem.kind,
              .sign = problem.sign,
              .orthogonal = problem.orthogonal};
    std::iota(task.axes.begin(), task.axes.end(), 0);
    for (const auto* dims : {&problem.axes, &problem.loops})
        for (const Dim& dim : *dims)
            task.lengths.push_back(dim.n);
    for (const Dim& axis : problem.axes)
        task.symmetries.push_back(axis.symmetry);
    task.in = end_of(problem, Side::input, task);
    task.out = end_of(problem, Side::output, task);

    double scale = problem.scale;
    if (is_convolution(problem)) {
        task.filter = filter_of(problem, task);
        scale /= static_cast<double>(points(problem));
    }
    for (const int axis : task.axes)
        if (problem.axes[axis].period > 0) divide_into_segments(problem, axis, task);
    if (scale != 1) task.out.stages.emplace_back(Scale{scale});
    // An input may be broadcast, and could then not hold what a first pass makes of it.
    task.may_overwrite_input = problem.in_place || (problem.may_overwrite_input &&
                                                    nests(extents(problem, Side::input), 1));
    return as_dft_if_lone(task);
}

std::vector<Linear*> linears_of(End& end) {
    std::vector<Linear*> all = linears_of(end.port);
    for (Stage& stage : end.stages)
        std::ranges::copy(linears_of(stage), std::back_inserter(all));
    return all;
}

std::vector<Linear*> linears_of(Task& task) {
    std::vector<Linear*> all = linears_of(task.in);
    std::ranges::copy(linears_of(task.out), std::back_inserter(all));
    if (task.filter) std::ranges::copy(linears_of(*task.filter), std::back_inserter(all));
    return all;
}

bool nests(std::vector<Extent> extents, int64_t inner) {
    std::ranges::sort(extents, {}, &Extent::stride);
    for (const auto [n, stride] : extents) {
        if (n > 1 && stride < inner) return false;
        inner += (n - 1) * stride;
    }
    return true;
}

} // namespace solfft
