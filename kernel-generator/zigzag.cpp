#include "kernel-generator/zigzag.h"

#include <algorithm>

namespace solfft {
namespace {

/// The items that lie along a port's interleaved axis, if threads step along that first.
struct Row {
    int64_t items = 1;
    std::optional<int> columns; ///< the dimension of the axis that tiles share out
};

std::optional<Row> interleaved_row(const Port& port, const Sweep& sweep, const TileState& state,
                                   const Schedule& schedule) {
    if (port.function || port.bound || sweep.held.size() != 1 || sweep.mirror ||
        sweep.lanes.size() > 1)
        return std::nullopt;
    const int stepped = schedule.digits[sweep.held.front()].dim;
    const auto window = std::ranges::find_if(
        port.windows, [&](const Window& w) { return is_interleaved(w) && w.index[stepped] != 0; });
    // Bluestein's padding parts the two ends.
    if (window == port.windows.end() || state.lengths[stepped] < schedule.widths[stepped])
        return std::nullopt;

    Row row;
    const std::vector<Counter>& counters = sweep.lanes[0].counters;
    for (const Counter& counter : counters) {
        if (window->index[counter.dim] == 0) break;
        row.items *= counter.n;
    }
    if (row.items == 1) return std::nullopt;
    for (const int dim : schedule.block_order) {
        if (window->index[dim] == 0 || schedule.tiles(dim) == 1) continue;
        if (dim != counters[0].dim || schedule.widths[dim] % 2 != 0) return std::nullopt;
        row.columns = dim;
    }
    return row;
}

/// No cache joins the halves of a store. L1 joins those of a load, if one round has them both. A
/// cluster is not bound by L2, and would rather fetch a sector twice than send in shorter runs.
bool gains_in_load(const Row& row, const Lane& lane, const Pass& pass) {
    return row.columns ? !pass.store.in_cluster : row.items == lane.items && lane.rounds() > 1;
}

} // namespace

void add_zigzags(const Pass& pass, int64_t threads, Schedule& schedule) {
    if (threads % wave != 0) return;
    const auto add = [&](Sweep& sweep, const Row& row, bool& crosses) {
        crosses = true;
        sweep.lanes[0].zigzag_row = row.items;
        if (row.columns) schedule.two_ended = row.columns;
    };
    Sweep& first = schedule.sweeps.front();
    Sweep& last = schedule.sweeps.back();
    if (const auto row = interleaved_row(pass.load, first, first.before, schedule);
        row && gains_in_load(*row, first.lanes[0], pass))
        add(first, *row, first.crosses_loads);
    if (const auto row = interleaved_row(pass.store, last, last.after, schedule))
        add(last, *row, last.crosses_stores);
}

bool takes_half_sectors(const Port& port, const Schedule& schedule) {
    return !schedule.two_ended && std::ranges::any_of(port.windows, [](const Window& window) {
        return is_interleaved(window) && !whole_dim(window);
    });
}

} // namespace solfft
