#include "kernel-generator/vector/lanes.h"

#include "support/arithmetic.h"

#include <algorithm>
#include <cmath>

namespace solfft {
namespace {

constexpr double staging_moves = 1.5;

/// How to meet a port with `lanes`, to whose moves it adds its own.
LanePort meet(const Port& port, const std::vector<int64_t>& lengths,
              const std::vector<bool>& transformed, Lanes& lanes) {
    const bool can_stage = std::ranges::count(transformed, true) > 0 && lanes.count > 1;
    const LanePort staged{can_stage ? Access::staged : Access::direct, lanes.dim};
    const double joining = has_adjacent_parts(port) ? 0 : 1;
    if (lanes.count == 1 || is_contiguous(port, lanes.dim)) {
        const bool is_long = crosses_fold(port, lanes.dim) || port.function;
        lanes.moves += joining + (is_long ? staging_moves + 4 : 0);
        return is_long ? staged : LanePort{Access::direct, lanes.dim};
    }
    for (int dim = 0; dim < std::ssize(lengths); ++dim)
        if (transformed[dim] && is_contiguous(port, dim) && !port.fold) {
            // Shuffles have one port of the two that arithmetic has.
            lanes.moves += (staging_moves + joining + 2 * std::log2(lanes.count)) *
                           static_cast<double>(round_up(lengths[dim], lanes.count)) /
                           static_cast<double>(lengths[dim]);
            return {Access::transposed, dim};
        }
    lanes.moves += 20 + lanes.count * (crosses_fold(port, lanes.dim) ? 40 : 6);
    return staged;
}

Lanes lanes_along(const Pass& pass, int dim, int count) {
    Lanes lanes{count, dim};
    const std::vector<bool> transformed = transformed_dims(pass);
    lanes.load = meet(pass.load, pass.lengths, transformed, lanes);
    lanes.store = meet(pass.store, stored_lengths(pass), transformed, lanes);
    if (const Port* samples = samples_of(pass))
        lanes.samples = meet(*samples, pass.lengths, transformed, lanes);
    if (count > 1)
        lanes.fill = static_cast<double>(pass.lengths[dim]) /
                     static_cast<double>(round_up(pass.lengths[dim], count));
    return lanes;
}

/// Bluestein's spectrum has the digit that was split off as its slowest. Lanes want it fastest.
void put_lanes_side_by_side(Multiply& multiply, int dim) {
    auto* spectrum = std::get_if<ChirpSpectrum>(&multiply.series);
    if (spectrum == nullptr || spectrum->splits.size() != 1 || multiply.index[dim] <= 1) return;
    for (int64_t& weight : multiply.index)
        if (weight != 0) weight = weight == 1 ? spectrum->splits[0] : 1;
    spectrum->splits.clear();
}

} // namespace

bool is_contiguous(const Port& port, int dim) {
    const bool paired = has_adjacent_parts(port);
    return port.precision == arithmetic_of(port.precision) && port.strides[dim] == (paired ? 2 : 1);
}

bool crosses_fold(const Port& port, int dim) {
    return port.fold && std::ranges::any_of(port.fold->axes, [&](const Fold::Axis& axis) {
               return axis.index[dim] != 0;
           });
}

Lanes choose_lanes(const Pass& pass, int count) {
    std::vector<bool> taken = transformed_dims(pass);
    const double arithmetic = 2 + 20 * static_cast<double>(std::ranges::count(taken, true));
    for (const Stage& stage : pass.stages)
        if (const auto* mirror = std::get_if<Mirror>(&stage)) taken[mirror->dim] = true;

    const auto cost = [&](const Lanes& lanes) {
        return (arithmetic + lanes.moves) / (lanes.fill * lanes.count);
    };
    Lanes best = lanes_along(pass, 0, 1);
    for (int dim = 0; dim < std::ssize(pass.lengths); ++dim)
        if (!taken[dim] && !pass.is_group_loop(dim) && pass.lengths[dim] > 1)
            if (const Lanes lanes = lanes_along(pass, dim, count); cost(lanes) < cost(best))
                best = lanes;
    return best;
}

Pass in_vectors(Pass pass, const Lanes& lanes) {
    for (Stage& stage : pass.stages) // a CPU has too few registers
        if (auto* mirror = std::get_if<Mirror>(&stage)) mirror->joined = false;
    if (lanes.count == 1) return pass;
    std::vector<Linear*> linears = linears_of(pass.load);
    std::ranges::copy(linears_of(pass.store), std::back_inserter(linears));
    for (Stage& stage : pass.stages) {
        if (auto* multiply = std::get_if<Multiply>(&stage))
            put_lanes_side_by_side(*multiply, lanes.dim);
        std::ranges::copy(linears_of(stage), std::back_inserter(linears));
    }
    for (Port* port : {&pass.load, &pass.store})
        for (Window& window : port->windows) // a vector's lanes may be on both sides of its end
            window.is_range = window.is_range && window.index[lanes.dim] == 0;
    for (Linear* weights : linears)
        (*weights)[lanes.dim] *= lanes.count;
    pass.lengths[lanes.dim] = ceil_div(pass.lengths[lanes.dim], lanes.count);
    return pass;
}

} // namespace solfft
