#include "plan/task.h"

#include <algorithm>
#include <numeric>

namespace solfft {
namespace {

End end_of(const Problem& problem, Side side) {
    const bool planar = side == Side::input ? problem.planar_input : problem.planar_output;
    const bool is_output = side == Side::output || problem.in_place;
    End end{
        .array = {is_output ? Array::Home::output : Array::Home::input, span_bytes(problem, side)},
        .port = {.precision = problem.precision}};
    if (planar) end.port.imaginary = Imaginary::plane;
    if (is_real(problem, side)) end.port.imaginary = Imaginary::absent;
    for (const Extent& extent : extents(problem, side))
        end.port.strides.push_back(extent.stride *
                                   (end.port.imaginary == Imaginary::offset ? 2 : 1));
    return end;
}

} // namespace

std::vector<int64_t> Task::complex_lengths() const {
    std::vector<int64_t> result = lengths;
    if (is_real()) result[axes[0]] = result[axes[0]] / 2 + 1;
    return result;
}

Linear Task::unit(int dim) const {
    Linear weights(lengths.size());
    weights[dim] = 1;
    return weights;
}

Task root_task(const Problem& problem) {
    Task task{.numbered = static_cast<int>(problem.axes.size()),
              .axes = std::vector<int>(problem.axes.size()),
              .sign = problem.sign,
              .in = end_of(problem, Side::input),
              .out = end_of(problem, Side::output)};
    std::iota(task.axes.begin(), task.axes.end(), 0);
    for (const auto* dims : {&problem.axes, &problem.loops})
        for (const Dim& dim : *dims)
            task.lengths.push_back(dim.n);
    if (problem.kind == Kind::r2c) task.work = Task::Work::r2c;
    if (problem.kind == Kind::c2r) task.work = Task::Work::c2r;
    if (problem.scale != 1) task.out.stages.emplace_back(Scale{problem.scale});
    // An input may be broadcast, and could then not hold what a first pass makes of it.
    task.may_overwrite_input = problem.in_place || (problem.may_overwrite_input &&
                                                    nests(extents(problem, Side::input), 1));
    return task;
}

std::vector<Linear*> linears_of(End& end) {
    std::vector<Linear*> all = linears_of(end.port);
    for (Stage& stage : end.stages)
        std::ranges::copy(linears_of(stage), std::back_inserter(all));
    return all;
}

Port as_pairs(Port real, int dim) {
    real.imaginary = Imaginary::offset;
    real.imaginary_offset = real.strides[dim];
    real.strides[dim] *= 2;
    return real;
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
