#include "kernel-generator/zigzag.h"

#include "kernel-generator/target.h"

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
    if (!port.bounds.empty() || sweep.held.size() != 1 || sweep.mirror || sweep.lanes.size() > 1)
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

/// A cluster is not bound by L2, and would rather fetch a sector twice than send in shorter runs.
/// A function's window comes twice as well, which tips the balance unless the tile is narrow.
bool prefers_half_sectors(const Pass& pass, const Schedule& schedule) {
    if (!pass.store.in_cluster) return false;
    const std::vector<Counter>& counters = schedule.sweeps.front().lanes[0].counters;
    return !pass.load.function || counters.empty() ||
           schedule.widths[counters[0].dim] * scalar_bytes(pass.arithmetic()) < line_bytes;
}

/// No cache joins the halves of a store. L1 joins those of a load, if one round has them both.
bool gains_in_load(const Row& row, const Pass& pass, const Schedule& schedule) {
    if (row.columns) return !prefers_half_sectors(pass, schedule);
    const Lane& lane = schedule.sweeps.front().lanes[0];
    return row.items == lane.items && lane.rounds() > 1;
}

/// Whether a dimension is a whole interleaved axis, of which each thread has one element.
bool is_only_walked(int dim, const Port& port, const Sweep& sweep, const Schedule& schedule) {
    const auto window = std::ranges::find(port.windows, dim, whole_dim);
    const auto is_along = [&](int digit) { return schedule.digits[digit].dim == dim; };
    return window != port.windows.end() && is_interleaved(*window) &&
           (!window->holds_parts || schedule.tiles(dim) == 1) && !sweep.mirrors(dim) &&
           std::ranges::none_of(sweep.held, is_along);
}

/// To count such dimensions from both ends puts a wavefront in the order of memory, at no cost.
void walk_in_order(const Port& port, const TileState& state, Sweep& sweep, Schedule& schedule) {
    int64_t faster = 1;
    for (Lane& lane : sweep.lanes)
        for (auto first = lane.counters.begin(); first != lane.counters.end(); ++first) {
            const int dim = first->dim;
            if (faster >= wave || !is_only_walked(dim, port, sweep, schedule)) return;
            int64_t n = 1;
            auto next = first;
            for (; next != lane.counters.end() && next->dim == dim; ++next)
                n *= next->n;
            if (schedule.tiles(dim) > 1) {
                if (n % 2 != 0 || schedule.two_ended) return;
                schedule.two_ended = dim;
            } else if (n == state.lengths[dim]) {
                first->digit.reset();
            } else {
                return; // it is padded, or transforms overlap and so mingle their digits
            }
            first->n = n;
            first->zigzags = true;
            lane.counters.erase(first + 1, next);
            faster *= n;
        }
}

/// Of the loads. Those for a radix step gain only where they spare L2: in a shared launch, or if
/// another block would fetch the same sectors. Those into Rader's order never do.
bool gains_from_walk(const Pass& pass, const Schedule& schedule) {
    const Sweep& first = schedule.sweeps.front();
    if (first.order) return false;
    return first.held.empty() || (!prefers_half_sectors(pass, schedule) &&
                                  (pass.has_groups() || takes_half_sectors(pass.load, schedule)));
}

} // namespace

void add_zigzags(const Pass& pass, Schedule& schedule) {
    if (schedule.threads % wave != 0) return;
    const auto add = [&](Sweep& sweep, const Row& row, bool& crosses) {
        crosses = true;
        sweep.lanes[0].zigzag_row = row.items;
        if (row.columns) schedule.two_ended = row.columns;
    };
    Sweep& first = schedule.sweeps.front();
    Sweep& last = schedule.sweeps.back();
    if (const auto row = interleaved_row(pass.load, first, first.before, schedule);
        row && gains_in_load(*row, pass, schedule))
        add(first, *row, first.crosses_loads);
    if (const auto row = interleaved_row(pass.store, last, last.after, schedule))
        add(last, *row, last.crosses_stores);
    walk_in_order(pass.store, last.after, last, schedule);
    if (gains_from_walk(pass, schedule)) walk_in_order(pass.load, first.before, first, schedule);
}

bool takes_half_sectors(const Port& port, const Schedule& schedule) {
    return !schedule.two_ended && std::ranges::any_of(port.windows, [&](const Window& window) {
        const std::optional<int> dim = whole_dim(window);
        return is_interleaved(window) && weight_along(port.strides, window.index) == 1 &&
               (!dim || schedule.tiles(*dim) > 1);
    });
}

} // namespace solfft
