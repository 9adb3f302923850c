#include "kernel-generator/dealing.h"

#include "support/arithmetic.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr int64_t few_columns = 3;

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
    if (schedule.loads(sweep)) return sort_by(pass.load, sweep.before);
    if (schedule.ends_with(sweep)) return sort_by(pass.store, sweep.after);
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

/// The items along a sweep's fastest dimension.
int64_t columns_of(const std::vector<Counter>& counters) {
    return deal_threads(counters, 1, counters.front().dim, 1).front().items;
}

/// Each thread keeps to a few columns of short rows, unless that takes more than `most_rounds`. Its
/// rounds then differ by constants. So it picks a window's piece, finds a mirror's places in LDS
/// and looks up a phase once for a column, and not for each element.
std::vector<Lane> deal_columns(const std::vector<Counter>& counters, int64_t threads,
                               int64_t most_rounds, int64_t most_columns = few_columns) {
    const int dim = counters.front().dim;
    const int64_t columns = columns_of(counters);
    for (int64_t each = ceil_div(columns, threads); each <= most_columns; ++each)
        if (auto lanes = deal_threads(counters, threads, dim, ceil_div(columns, each));
            rounds_of(lanes) <= most_rounds)
            return lanes;
    return deal_threads(counters, threads);
}

/// Each wavefront keeps to one row, within the same limit. One that straddled two would tear the
/// sectors of all the rest, since a spectrum is one longer than its row. A short row moves whole.
std::vector<Lane> deal_rows(const std::vector<Counter>& counters, int64_t threads,
                            int64_t most_rounds) {
    const int dim = counters.front().dim;
    const int64_t row = columns_of(counters);
    std::vector<Lane> best =
        deal_columns(counters, threads, most_rounds, row <= wave ? 1 : few_columns);
    if (counters.back().dim == dim || row <= wave) return best;
    for (int64_t along = wave; along <= threads; along += wave)
        if (auto lanes = deal_threads(counters, threads, dim, along);
            rounds_of(lanes) <= most_rounds) {
            most_rounds = rounds_of(lanes);
            best = std::move(lanes);
        }
    return best;
}

/// A function's pairs have a window too, though they are in order.
bool reorders(const Port& port, int dim) {
    const auto goes_back = [](const Window::Piece& piece) { return piece.slope < 0; };
    return std::ranges::any_of(port.windows, [&](const Window& window) {
        return window.index[dim] != 0 &&
               (port.function ? std::ranges::any_of(window.pieces, goes_back) : !window.is_range);
    });
}

/// By AxisTuning::threads.
bool has_given_lanes(const Sweep& sweep) { return !sweep.held.empty() && sweep.lanes.size() > 1; }

/// Whether only LDS and small tables care which of its items neighbouring threads have.
bool has_free_order(const Schedule& schedule, const Sweep& sweep) {
    const bool stays_in_lds = schedule.lds_accesses(sweep) == 2;
    return stays_in_lds && series_reader(sweep) == nullptr && !has_given_lanes(sweep) &&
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

/// A third more than the fewest. An eighth for a sender, which has them all in registers at once.
int64_t most_rounds(const Schedule& schedule, const Sweep& sweep,
                    const std::vector<Counter>& counters) {
    const int64_t fewest = rounds_of(deal_threads(counters, schedule.threads));
    return fewest + fewest / (schedule.sends(sweep) ? 8 : 3);
}

/// The lanes for a sweep's counters in this order. A plain copy keeps every thread busy: its
/// wavefronts then stay aligned in memory, which is worth more than its indices.
std::vector<Lane> deal_in_order(const Schedule& schedule, const Sweep& sweep,
                                const std::vector<Counter>& counters) {
    const bool only_mirrors = sweep.held.empty() && sweep.mirror && !counters.empty();
    return only_mirrors
               ? deal_columns(counters, schedule.threads, most_rounds(schedule, sweep, counters))
               : deal_threads(counters, schedule.threads);
}

/// The rounds that a lane's wavefronts have in all, if each of its threads stands for `faster`.
int64_t wave_rounds(const Lane& lane, int64_t faster) {
    return lane.items / lane.threads * ceil_div(lane.threads * faster, wave) +
           ceil_div(lane.items % lane.threads * faster, wave);
}

} // namespace

std::vector<Lane> deal_sweep(const Pass& pass, const Schedule& schedule, const Sweep& sweep) {
    std::vector<Counter> counters = counters_of(schedule, sweep);
    order_counters(pass, schedule, sweep, counters);
    if (!sweep.held.empty()) {
        const int dim = schedule.digits[sweep.held.front()].dim;
        return deal_threads(counters, schedule.threads, dim, threads_along(pass, dim));
    }
    const auto is_ragged = [&](const Port& port) {
        return !counters.empty() &&
               (sweep.mirrors(counters[0].dim) || reorders(port, counters[0].dim));
    };
    const bool moves_rows = (schedule.loads(sweep) && is_ragged(pass.load)) ||
                            (schedule.ends_with(sweep) && is_ragged(pass.store));
    return moves_rows && !twiddles_a_real_step(sweep)
               ? deal_rows(counters, schedule.threads, most_rounds(schedule, sweep, counters))
               : deal_in_order(schedule, sweep, counters);
}

void trim_to_rows(const Pass& pass, const Schedule& schedule, Sweep& sweep) {
    Lane& lane = sweep.lanes.back();
    const auto is_reordered = [&](const Counter& counter) {
        return (schedule.loads(sweep) && reorders(pass.load, counter.dim)) ||
               (schedule.ends_with(sweep) && reorders(pass.store, counter.dim));
    };
    // A copy in one lane would lose its alignment in memory.
    const bool is_plain_copy = sweep.held.empty() && sweep.lanes.size() == 1;
    if (is_plain_copy || has_given_lanes(sweep) || lane.rounds() == 1 || lane.is_lone_zigzag() ||
        std::ranges::none_of(lane.counters, is_reordered))
        return;
    const int64_t faster = sweep.lanes.size() > 1 ? sweep.lanes.front().threads : 1;
    const Lane full = lane;
    const auto is_little_more = [](int64_t some, int64_t least) { return some <= least * 21 / 20; };
    for (int64_t row = 1; const Counter& counter : full.counters) {
        if (row *= counter.n; row > full.threads) return;
        Lane trimmed = full;
        trimmed.threads -= full.threads % row;
        if (is_little_more(trimmed.rounds(), full.rounds()) &&
            is_little_more(wave_rounds(trimmed, faster), wave_rounds(full, faster)))
            lane = std::move(trimmed);
    }
}

/// Any dimension may lead, from its lowest digit or from its top. Other orders would scatter the
/// lookups of a radix step's twiddles.
std::vector<Deal> possible_deals(const Schedule& schedule, const Sweep& sweep) {
    std::vector<Deal> deals{{sweep.lanes}};
    if (!has_free_order(schedule, sweep)) return deals;
    const double price = price_of_other_order(schedule, sweep);
    for (int dim = 0; dim < std::ssize(schedule.widths); ++dim)
        for (const bool from_top : {false, true}) {
            std::vector<Counter> counters = counters_of(schedule, sweep);
            const auto others = std::ranges::stable_partition(
                counters, [&](const Counter& counter) { return counter.dim == dim; });
            if (from_top) std::reverse(counters.begin(), others.begin());
            std::vector<Lane> lanes = deal_in_order(schedule, sweep, counters);
            if (std::ranges::count(deals, lanes, &Deal::lanes) == 0)
                deals.push_back({std::move(lanes), price});
        }
    return deals;
}

} // namespace solfft
