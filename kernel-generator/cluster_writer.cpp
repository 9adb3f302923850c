#include "kernel-generator/cluster_writer.h"

#include <algorithm>

namespace solfft {
namespace {

/// The tile that has a coordinate, and the place that it has there.
std::pair<Index, Index> tile_of(const Index& coordinate, int dim, const Schedule& schedule) {
    const int64_t width = schedule.widths[dim];
    if (dim != schedule.two_ended) return {coordinate / width, coordinate % width};
    // With a gap in the middle to fill the last tile, the halves of all the tiles lie in a row.
    const int64_t half = width / 2;
    const int64_t tiles = schedule.tiles(dim);
    const Index is_far = coordinate / ((schedule.ranges[dim] + 1) / 2);
    const Index spread = coordinate + is_far * (tiles * width - schedule.ranges[dim]);
    const Index number = spread / half + is_far * (2 * tiles - 1) - is_far * (spread / half) * 2;
    return {number.within(0, tiles - 1), spread % half + is_far * half};
}

} // namespace

/// Each pass has joined its own loops, so their dimensions need not match. In a dense array, two
/// have in common the digit of the address where their spans overlap.
Index ClusterWriter::next_coordinate(int dim, const Element& element,
                                     const TileState& state) const {
    const int64_t next_stride = next_.pass.load.strides[dim];
    const int64_t next_end = next_stride * next_.pass.lengths[dim];
    Index coordinate;
    for (int own = 0; own < std::ssize(state.lengths); ++own) {
        const int64_t stride = pass_.store.strides[own];
        const int64_t low = std::max(stride, next_stride);
        const int64_t high = std::min(stride * state.lengths[own], next_end);
        if (low >= high) continue;
        const Index whole =
            geometry_.coordinate(element, own, state).within(0, state.lengths[own] - 1);
        coordinate = coordinate + whole / (low / stride) % (high / low) * (low / next_stride);
    }
    return coordinate;
}

void ClusterWriter::send(const Sweep& sweep, const Round& round) {
    const Schedule& schedule = next_.schedule;
    const Geometry tile(schedule, 0, 0);
    for (const Element& element : round.elements) {
        const Condition exists = geometry_.exists(element, sweep, sweep.after)
                                     .require(geometry_.is_original(element, sweep));
        if (exists.never()) continue;
        Element there = tile.corner();
        Index member;
        int64_t weight = 1;
        for (const int dim : schedule.block_order) {
            if (pass_.is_group_loop(dim)) continue;
            Index coordinate = next_coordinate(dim, element, sweep.after);
            if (schedule.tiles(dim) > 1) {
                const auto [number, place] = tile_of(coordinate, dim, schedule);
                member = member + number * weight;
                coordinate = place;
                weight *= schedule.tiles(dim);
            }
            there.whole[dim] = coordinate;
        }
        const std::string to = code_.text(member);
        const std::string place =
            code_.text(tile.place(there, schedule.sweeps.front().before, next_.layout.strides));
        code_.line("{}lds_of({})[{}] = {};", code_.prefix(exists), to, place, element.value);
    }
}

} // namespace solfft
