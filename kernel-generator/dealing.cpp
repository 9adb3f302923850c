#include "kernel-generator/dealing.h"

#include "support/arithmetic.h"

#include <algorithm>

namespace solfft {
namespace {

/// The loops of a sweep, in the order of LDS.
std::vector<Counter> counters_of(const Schedule& schedule, const Sweep& sweep) {
    std::vector<Counter> counters;
    for (const int digit : schedule.lds_order) {
        const auto [dim, n] = schedule.digits[digit];
        const bool stepped = std::ranges::any_of(
            sweep.held, [&](int held) { return schedule.digits[held].dim == dim; });
        const bool mirrored = sweep.mirrors(dim);
        const int64_t length =
            mirrored ? schedule.mirror_sum(sweep) / 2 + 1 : sweep.after.lengths[dim];
        const bool permuted = sweep.order && sweep.order->dim == dim;
        if (contains(sweep.held, digit)) continue;
        if (!schedule.transformed[dim] ||
            (!mirrored && (stepped || (length == schedule.widths[dim] && !permuted)))) {
            counters.push_back({dim, digit, n});
        } else if (counters.empty() || counters.back().dim != dim) {
            counters.push_back({dim, std::nullopt, length});
        }
    }
    return counters;
}

/// The operation that reads a value for each element: a filter's, or else a table's. Null if none.
const Operation* series_reader(const Sweep& sweep) {
    for (const Operation& operation : sweep.operations)
        if (is_stage<Filter>(operation)) return &operation;
    for (const Operation& operation : sweep.operations)
        if (is_stage<Multiply>(operation) || is_stage<RaderProduct>(operation)) return &operation;
    return nullptr;
}

/// Neighbouring threads touch neighbouring elements of global memory, of a table, or else of LDS.
void order_counters(const Pass& pass, const Schedule& schedule, const Sweep& sweep,
                    std::vector<Counter>& counters) {
    const auto sort_by = [&](const Port& port, const TileState& state) {
        std::ranges::stable_sort(counters, {}, [&](const Counter& counter) {
            return stride_rank(port, counter.dim) *
                   (counter.digit ? state.weights[*counter.digit] : 1);
        });
    };
    if (&sweep == &schedule.sweeps.front() && !schedule.starts_in_lds)
        return sort_by(pass.load, sweep.before);
    if (&sweep == &schedule.sweeps.back()) return sort_by(pass.store, sweep.after);
    if (const Operation* reader = series_reader(sweep)) {
        const auto* filter = stage_if<Filter>(*reader);
        sort_by(filter != nullptr ? filter->port : pass.load, reader->before);
    }
}

/// With a number of threads for each transform there are two lanes: along it, and across.
std::vector<Lane> deal_threads(const std::vector<Counter>& counters, int64_t threads, int dim = 0,
                               int64_t threads_along = 0) {
    Lane along{.items = 1, .threads = threads_along};
    Lane across{.items = 1, .threads = threads};
    for (const Counter& counter : counters) {
        Lane& lane = threads_along > 0 && counter.dim == dim ? along : across;
        lane.counters.push_back(counter);
        lane.items *= counter.n;
    }
    if (threads_along == 0) return {across};
    across.threads = std::min(threads / threads_along, across.items);
    if (!counters.empty() && counters.front().dim == dim) return {along, across};
    return {across, along};
}

/// Each thread keeps to a few columns of short rows, unless that takes a third more rounds. It then
/// picks a window's piece once, and not for each element; or looks up one twiddle for a column.
std::vector<Lane> deal_columns(const std::vector<Counter>& counters, int64_t threads) {
    constexpr int64_t most_columns = 3;
    const int dim = counters.front().dim;
    const int64_t columns = deal_threads(counters, threads, dim, 1).front().items;
    std::vector<Lane> in_turn = deal_threads(counters, threads);
    for (int64_t each = ceil_div(columns, threads); each <= most_columns; ++each)
        if (auto lanes = deal_threads(counters, threads, dim, ceil_div(columns, each));
            3 * rounds_of(lanes) <= 4 * rounds_of(in_turn))
            return lanes;
    return in_turn;
}

/// Each wavefront keeps to one row, unless that takes a third more rounds. One that straddled two
/// would tear the sectors of all the rest, since a spectrum is one longer than its row.
std::vector<Lane> deal_rows(const std::vector<Counter>& counters, int64_t threads) {
    std::vector<Lane> best = deal_columns(counters, threads);
    const int dim = counters.front().dim;
    const int64_t row = deal_threads(counters, threads, dim, 1).front().items;
    if (counters.back().dim == dim || row <= wave) return best;
    int64_t limit = 4 * rounds_of(deal_threads(counters, threads)) / 3;
    for (int64_t along = wave; along <= threads; along += wave)
        if (auto lanes = deal_threads(counters, threads, dim, along); rounds_of(lanes) <= limit) {
            limit = rounds_of(lanes);
            best = std::move(lanes);
        }
    return best;
}

bool reorders(const Port& port, int dim) {
    return !port.function && std::ranges::any_of(port.windows, [&](const Window& window) {
        return window.index[dim] != 0 && !window.is_range;
    });
}

/// Whether only LDS and small tables care which of its items neighbouring threads have.
bool has_free_order(const Schedule& schedule, const Sweep& sweep) {
    const bool stays_in_lds = schedule.lds_accesses(sweep) == 2;
    return stays_in_lds && series_reader(sweep) == nullptr && sweep.lanes.size() == 1 &&
           sweep.live.empty() && !sweep.order && !twiddles_a_real_step(sweep);
}

/// Its indices cancel less. And if a thread steps along a long twiddle, its wavefront no longer
/// shares the lookups for those steps.
double price_of_other_order(const Schedule& schedule, const Sweep& sweep) {
    for (const Operation& operation : sweep.operations)
        if (const auto* twiddle = stage_if<Twiddle>(operation))
            for (const int digit : sweep.held)
                if (const int dim = schedule.digits[digit].dim;
                    twiddle->a[dim] != 0 || twiddle->b[dim] != 0)
                    return 0.6;
    return 0.1;
}

int64_t threads_along(const Pass& pass, int dim) {
    for (const Stage& stage : pass.stages)
        if (const auto* transform = std::get_if<Transform>(&stage);
            transform && transform->dim == dim)
            return transform->threads;
    return 0;
}

} // namespace

std::vector<Lane> deal_sweep(const Pass& pass, const Schedule& schedule, const Sweep& sweep,
                             int64_t threads) {
    std::vector<Counter> counters = counters_of(schedule, sweep);
    order_counters(pass, schedule, sweep, counters);
    const bool loads = &sweep == &schedule.sweeps.front();
    const bool stores = &sweep == &schedule.sweeps.back();
    if (sweep.held.empty()) {
        const bool picks = !counters.empty() && ((loads && reorders(pass.load, counters[0].dim)) ||
                                                 (stores && reorders(pass.store, counters[0].dim)));
        const bool twiddles =
            twiddles_a_real_step(sweep) && counters.size() == 2 && !counters[1].digit;
        if (twiddles) return deal_columns(counters, threads);
        return picks ? deal_rows(counters, threads) : deal_threads(counters, threads);
    }

    const int dim = schedule.digits[sweep.held.front()].dim;
    return deal_threads(counters, threads, dim, threads_along(pass, dim));
}

/// Any dimension may lead, from its lowest digit or from its top. Other orders would scatter the
/// lookups of a radix step's twiddles.
std::vector<Deal> possible_deals(const Schedule& schedule, const Sweep& sweep) {
    std::vector<Deal> deals{{sweep.lanes}};
    if (!has_free_order(schedule, sweep)) return deals;
    const double price = price_of_other_order(schedule, sweep);
    for (int dim = 0; dim < std::ssize(schedule.widths); ++dim)
        for (const bool from_top : {false, true}) {
            std::vector<Lane> lanes = sweep.lanes;
            std::vector<Counter>& counters = lanes[0].counters;
            const auto others = std::ranges::stable_partition(
                counters, [&](const Counter& counter) { return counter.dim == dim; });
            if (from_top) std::reverse(counters.begin(), others.begin());
            if (std::ranges::count(deals, lanes, &Deal::lanes) == 0)
                deals.push_back({std::move(lanes), price});
        }
    return deals;
}

} // namespace solfft
