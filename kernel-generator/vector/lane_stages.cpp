#include "kernel-generator/vector/lane_stages.h"

#include "support/arithmetic.h"

namespace solfft {
namespace {

/// A table of every twiddle is as large as the data. Past this, it would crowd that out of L2.
constexpr int64_t max_whole_table_bytes = 128 << 10;

/// One more than the largest value of an index.
int64_t reach(const Linear& weights, const std::vector<int64_t>& lengths) {
    int64_t end = 1;
    for (size_t dim = 0; dim < lengths.size(); ++dim)
        end += weights[dim] * (lengths[dim] - 1);
    return end;
}

std::vector<int64_t> multiples(int64_t step, int64_t count) {
    std::vector<int64_t> all(count);
    for (int64_t i = 0; i < count; ++i)
        all[i] = i * step;
    return all;
}

} // namespace

void LaneStages::write(const Sweep& sweep, const Operation& operation, Round& round) {
    const auto varies = [&](const Linear& weights) {
        return lanes_.count > 1 && weights[lanes_.dim] != 0;
    };
    const auto for_elements = [&](const auto& stage) {
        for (const Element& element : round.elements)
            if (!element.is_zero)
                code_.when(geometry_.exists(element, sweep, operation.before),
                           [&] { write(stage, element, operation.before); });
    };
    const auto* twiddle = stage_if<Twiddle>(operation);
    const auto* multiply = stage_if<Multiply>(operation);
    if (twiddle != nullptr && varies(twiddle->b))
        for_elements(*twiddle);
    else if (twiddle != nullptr && varies(twiddle->a))
        for_elements(Twiddle{twiddle->n, twiddle->sign, twiddle->b, twiddle->a});
    else if (multiply != nullptr && varies(multiply->index))
        for_elements(*multiply);
    else
        uniform_.write(sweep, operation, round);
}

void LaneStages::multiply_by(const Element& element, const Series& series, const Index& first,
                             int64_t step, const Index& count) {
    const std::string table = code_.let("auto*", "table", unit_.table(series));
    const std::string at = fmt::format("(const real*)({} + {})", table, code_.text(first));
    const std::string end = code_.text(count);
    if (step == 1)
        code_.line("{0} = {0} * load_pairs({1}, 0, {2});", element.value, at, end);
    else
        code_.line("{0} = {0} * load_each<true>({1}, {1} + 1, {2}, 0, {3});", element.value, at,
                   2 * step, end);
}

/// The lanes run along `b`. A large twiddle is that of the first lane, which is a scalar, times a
/// vector that depends only on `a`.
void LaneStages::write(const Twiddle& twiddle, const Element& element, const TileState& state) {
    const auto& [n, sign, a, b] = twiddle;
    const int64_t rows = reach(a, state.lengths);
    const Index row = geometry_.sum(a, element, state);
    const int64_t step = b[lanes_.dim] / lanes_.count;
    const int64_t columns = reach(b, state.lengths) + lanes_.count - 1;
    if (step == 1 && rows * columns * element_bytes_ <= max_whole_table_bytes)
        return multiply_by(element, Roots{n, sign, multiples(1, rows), columns},
                           row * columns + geometry_.sum(b, element, state), 1, lanes_.count);

    Roots first_lanes{n, sign, {0}, rows};
    Index entry = row;
    for (int dim = 0; dim < std::ssize(b); ++dim) {
        if (b[dim] == 0) continue;
        const int64_t faster = std::ssize(first_lanes.steps);
        entry = entry + geometry_.coordinate(element, dim, state) * (faster * rows);
        for (int64_t i = faster; i < faster * state.lengths[dim]; ++i)
            first_lanes.steps.push_back(first_lanes.steps[i - faster] + b[dim]);
    }
    code_.line("{0} = {0} * {1};", element.value, uniform_.lookup(first_lanes, entry));
    multiply_by(element, Roots{n, sign, multiples(step, rows), lanes_.count}, row * lanes_.count, 1,
                lanes_.count);
}

void LaneStages::write(const Multiply& multiply, const Element& element, const TileState& state) {
    const Index first = geometry_.coordinate(element, lanes_.dim, state) * lanes_.count;
    const Index index = geometry_.sum(multiply.index, element, state);
    const int64_t step = multiply.index[lanes_.dim] / lanes_.count;
    const Index in_array = access_.lanes_below(first, 1, length_, lanes_.count);
    multiply_by(element, multiply.series, index, step,
                access_.lanes_below(index, step, multiply.limit(), in_array));
}

} // namespace solfft
