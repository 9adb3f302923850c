#include "kernel-generator/block_order.h"

#include "support/arithmetic.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

/// An array that a pass reads, and that may be long.
struct ArrayRead {
    const Linear* place;           ///< of each element in it
    std::string_view pointer = {}; ///< if a run may have no such array
};

/// A function that gets a pointer is taken to read a window there.
std::vector<ArrayRead> arrays_read(const Pass& pass) {
    std::vector<ArrayRead> arrays{{&pass.load.strides}};
    if (pass.load.function) arrays.push_back({&pass.load.function->index, "b.load_user"});
    if (pass.store.function) arrays.push_back({&pass.store.function->index, "b.store_user"});
    for (const Stage& stage : pass.stages) {
        if (const auto* filter = std::get_if<Filter>(&stage))
            arrays.push_back({&filter->port.strides});
        if (const auto* multiply = std::get_if<Multiply>(&stage); multiply && multiply->is_listed())
            arrays.push_back({&multiply->index});
    }
    return arrays;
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
    : schedule_(schedule), code_(code), blocks_(schedule.blocks()),
      band_(tiles_in_band(pass, schedule, target)) {
    // Passes that share a launch or a cluster must finish one transform after another.
    if (!pass.has_groups() && !is_in_cluster(pass)) find_shared_arrays(pass);
    const bool always_has_bands = has_bands() && pointers_.empty();
    starts_at_end_ = is_from_memory && pass.finds_end_cached && !is_in_cluster(pass) &&
                     !always_has_bands && !tiles_span_input(schedule);
    if (has_bands()) unit.need(Helper::bands);
    if (starts_at_end_) unit.need(Helper::from_the_end);
}

bool BlockOrder::is_long_and_shared(const Linear& place) const {
    const int64_t period = period_of(place, schedule_);
    return band_ < period && period < blocks_;
}

void BlockOrder::find_shared_arrays(const Pass& pass) {
    for (const auto [place, pointer] : arrays_read(pass)) {
        if (!is_long_and_shared(*place)) continue;
        period_ = std::max(period_, period_of(*place, schedule_));
        pointers_.push_back(pointer);
    }
    if (std::ranges::any_of(pointers_, &std::string_view::empty)) pointers_.clear();
}

Index BlockOrder::tile(int64_t ahead) const {
    Index block = Index::named("block", blocks_ - 1) + ahead;
    if (!has_bands() && !starts_at_end_) return block;
    return code_.let_index(tile_of(code_.text(block)), block.high());
}

std::string BlockOrder::tile_of(const std::string& block) const {
    const auto in_bands = [&](const auto& band) {
        return fmt::format("in_bands({}, {}, {})", block, period_, band);
    };
    const std::string from_the_end = fmt::format("from_the_end({}, {})", block, band_);
    if (pointers_.empty()) return has_bands() ? in_bands(band_) : from_the_end;
    const std::string has_window = fmt::format("{}", fmt::join(pointers_, " || "));
    if (starts_at_end_)
        return fmt::format("{} ? {} : {}", has_window, in_bands(band_), from_the_end);
    // A band as wide as the period is no band. A branch here costs some kernels 5%.
    return in_bands(fmt::format("{} ? {} : {}", has_window, band_, period_));
}

} // namespace solfft
