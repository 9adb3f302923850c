#include "kernel-generator/block_order.h"

#include "support/arithmetic.h"

namespace solfft {
namespace {

/// Where an element lies in each array that the pass reads, and that may be long. A function is
/// taken to have a window.
std::vector<const Linear*> places_read(const Pass& pass) {
    std::vector places{&pass.load.strides};
    for (const Port* port : {&pass.load, &pass.store})
        if (port->function) places.push_back(&port->function->index);
    for (const Stage& stage : pass.stages) {
        if (const auto* filter = std::get_if<Filter>(&stage))
            places.push_back(&filter->port.strides);
        if (const auto* multiply = std::get_if<Multiply>(&stage); multiply && multiply->is_listed())
            places.push_back(&multiply->index);
    }
    return places;
}

/// The tiles after which the places repeat, or all of them.
int64_t period_of(const Linear& place, const Schedule& schedule) {
    int64_t tiles = 1;
    int64_t period = 1;
    for (const int dim : schedule.block_order) {
        tiles *= schedule.tiles(dim);
        if (place[dim] != 0 && schedule.tiles(dim) > 1) period = tiles;
    }
    return period;
}

/// Of the arrays that repeat at all, or 1. Passes that share a launch or a cluster must finish one
/// transform after another.
int64_t longest_period(const Pass& pass, const Schedule& schedule) {
    int64_t longest = 1;
    if (pass.has_groups() || is_in_cluster(pass)) return longest;
    for (const Linear* place : places_read(pass))
        if (const int64_t period = period_of(*place, schedule); period < schedule.blocks())
            longest = std::max(longest, period);
    return longest;
}

/// With a narrower band the runs in memory get short, and with a wider one L2 loses the array.
int64_t tiles_in_band(const Pass& pass, const Schedule& schedule, const Target& target) {
    const int64_t tile_bytes =
        ceil_div(bytes_loaded_by(pass) + bytes_stored_by(pass), schedule.blocks());
    return round_up(target.l2_bytes / 16 / tile_bytes + 1, 2);
}

/// Whether each tile reaches from one end of its input to the other.
bool tiles_span_input(const Schedule& schedule) {
    return schedule.block_order.empty() || schedule.tiles(schedule.block_order.back()) == 1;
}

} // namespace

BlockOrder::BlockOrder(const Pass& pass, const Schedule& schedule, const Target& target,
                       bool is_from_memory, Code& code, Unit& unit)
    : code_(code), blocks_(schedule.blocks()), period_(longest_period(pass, schedule)),
      band_(tiles_in_band(pass, schedule, target)),
      starts_at_end_(is_from_memory && pass.finds_end_cached && !is_in_cluster(pass) &&
                     !has_bands() && !tiles_span_input(schedule)) {
    if (has_bands()) unit.need(Helper::bands);
    if (starts_at_end_) unit.need(Helper::from_the_end);
}

Index BlockOrder::tile(int64_t ahead) const {
    Index block = Index::named("block", blocks_ - 1) + ahead;
    if (!has_bands() && !starts_at_end_) return block;
    const std::string number = code_.text(block);
    return code_.let_index(has_bands() ? fmt::format("in_bands({}, {}, {})", number, period_, band_)
                                       : fmt::format("from_the_end({}, {})", number, band_),
                           block.high());
}

} // namespace solfft
