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

/// Whether the digits below a step's own fill a row of LDS banks badly, and those above it are
/// more. Threads then go from the top digit down, like the sweep that sorts, so one padding suits
/// both. With fewer than four digits, that adds conflicts as often as it removes them.
bool walks_across(const Schedule& schedule, const Sweep& sweep) {
    if (sweep.held.size() != 1 || sweep.mirrored_digit || schedule.starts_in_lds) return false;
    const int dim = schedule.digits[sweep.held[0]].dim;
    if (std::ranges::count(schedule.digits, dim, &Digit::dim) < 4) return false;
    int64_t below = 1;
    for (const int digit : schedule.lds_order) {
        if (schedule.digits[digit].dim != dim) return false;
        if (digit == sweep.held[0]) break;
        below *= schedule.digits[digit].n;
    }
    const int64_t above = schedule.widths[dim] / below / schedule.digits[sweep.held[0]].n;
    return below > 1 && below % bank_row != 0 && above > below;
}

/// Neighbouring threads touch neighbouring elements of global memory, of a table, or else of LDS.
void order_counters(const Pass& pass, const Schedule& schedule, const Sweep& sweep, int64_t threads,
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
    for (const Operation& operation : sweep.operations)
        if (const auto* filter = stage_if<Filter>(operation))
            return sort_by(filter->port, operation.before);
    for (const Operation& operation : sweep.operations)
        if (is_stage<Multiply>(operation) || is_stage<RaderProduct>(operation))
            return sort_by(pass.load, operation.before);
    // Fewer threads, like the lanes of a CPU's vector, have no banks to fill.
    if (threads <= bank_row || !walks_across(schedule, sweep)) return;
    const auto is_across = [&](const Counter& counter) { return counter.dim != counters[0].dim; };
    std::reverse(counters.begin(), std::ranges::find_if(counters, is_across));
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
    order_counters(pass, schedule, sweep, threads, counters);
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

} // namespace solfft
