#include "runtime/convolution.h"

#include "plan/segments.h"
#include "search/planner.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <algorithm>
#include <utility>

namespace solfft {
namespace {

constexpr int64_t max_linear_length = int64_t{1} << 50;
constexpr int64_t spectrum_alignment = 256;

/// How far to move both ranges of a real axis, within its padding, so that the output starts a
/// sector or at least a pair. A load that is out of step costs far less than such a store.
int64_t aligning_shift(Range written, int64_t n) {
    for (const int64_t reals : {8, 2})
        if (const int64_t first = round_up(written.first, reals); first + written.count <= n)
            return first - written.first;
    return 0;
}

/// The shortest fast period in which no wanted output wraps round onto an input.
void pad_axis(Dim& axis, Mode mode, bool correlates, bool halved) {
    const int64_t n = axis.n;
    const int64_t m = axis.taps;
    Range wanted{0, n + m - 1};
    if (mode == Mode::same) wanted = {(m - 1) / 2, n};
    if (mode == Mode::valid) wanted = {m - 1, n - m + 1};
    const int64_t least = std::max(n + m - 1 - wanted.first, m);
    axis.n = next_fast_length(least, halved && least > 1);
    // A correlation's first output has a negative lag, so there the input moves instead.
    const int64_t shift = halved ? aligning_shift(wanted, axis.n) : 0;
    axis.read = {correlates ? m - 1 - wanted.first : shift, n};
    axis.written = {correlates ? 0 : wanted.first + shift, wanted.count};
}

} // namespace

Problem with_mode(Problem problem, Mode mode) {
    if (mode == Mode::circular) return problem;
    if (has_ranges(problem))
        throw Error(Status::invalid_argument,
                    "a range is set, but a linear convolution has its own; use the circular mode");
    for (size_t i = 0; i < problem.axes.size(); ++i) {
        Dim& axis = problem.axes[i];
        const int64_t most_taps = mode == Mode::valid ? axis.n : max_linear_length;
        if (axis.n < 1 || axis.n > max_linear_length || axis.taps < 1 || axis.taps > most_taps)
            throw Error(Status::invalid_argument,
                        "axis {} has {} inputs and {} samples of the filter, but each must be 1 to "
                        "2^50, and in the valid mode the filter must not be the longer",
                        problem.axes.size() - 1 - i, axis.n, axis.taps);
        pad_axis(axis, mode, problem.correlates, i == 0 && is_halved(problem));
    }
    return problem;
}

FilterAndConvolution split_off_filter(const Problem& problem) {
    Problem filter = filter_as_input(problem);
    Problem convolution = problem;
    convolution.filter = FilterForm::spectrum;

    const std::vector<Extent> spectrum = filter_extents(convolution);
    int64_t stride = 1;
    for (size_t i = 0; i < problem.axes.size(); ++i) {
        filter.axes[i].read = taps_of(problem, i);
        filter.axes[i].out = convolution.axes[i].filter =
            std::exchange(stride, stride * spectrum[i].n);
    }
    for (auto own = filter.loops.begin(); Dim& loop : convolution.loops)
        if (loop.filter != 0) own++->out = loop.filter = std::exchange(stride, stride * loop.n);
    return {std::move(filter), std::move(convolution)};
}

int64_t room_for_spectrum(const Problem& filter) {
    return round_up(span_bytes(filter, Side::output), spectrum_alignment);
}

Plan joined(const Problem& problem, Plan filter, Plan convolution) {
    using Base = Operand::Base;
    const int64_t room = room_for_spectrum(filter.problem);
    Plan plan{canonical(problem),
              std::move(convolution.recipe),
              {},
              room + std::max(filter.work_bytes, convolution.work_bytes)};
    for (Plan* half : {&filter, &convolution})
        for (Launch& launch : half->launches) {
            for (Operand* operand :
                 {&launch.in, &launch.in_imag, &launch.between, &launch.between_imag, &launch.out,
                  &launch.out_imag, &launch.counters}) {
                if (operand->base == Base::work) operand->offset += room;
                if (half == &filter && operand->base == Base::input) operand->base = Base::filter;
                if (half == &filter && operand->base == Base::output) operand->base = Base::work;
            }
            launch.filter = {Base::work};
            plan.launches.push_back(std::move(launch));
        }
    return plan;
}

} // namespace solfft
