#include "kernel-generator/schedule.h"

#include "kernel-generator/dealing.h"
#include "kernel-generator/zigzag.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

namespace solfft {
namespace {

/// Spends the tile's `width` on the loops that make runs of contiguous memory longer.
void widen_tile(const Pass& pass, int64_t width, Schedule& schedule) {
    const auto spend = [&](const std::vector<int>& dims, int64_t allowance) {
        for (const int dim : dims) {
            if (schedule.transformed[dim] || pass.is_group_loop(dim)) continue;
            const int64_t had = schedule.widths[dim];
            schedule.widths[dim] = std::min(schedule.ranges[dim], had * allowance);
            const int64_t spent = ceil_div(schedule.widths[dim], had);
            allowance /= spent;
            width /= spent;
        }
    };
    const std::vector<int> loaded = dims_by_stride(pass, pass.load);
    const std::vector<int> stored = dims_by_stride(pass, pass.store);
    if (loaded.empty()) return;
    const bool loads_columns = !schedule.transformed[loaded[0]];
    const bool stores_columns = !schedule.transformed[stored[0]];
    if (loads_columns && stores_columns && loaded[0] != stored[0])
        spend({loaded[0]}, static_cast<int64_t>(std::sqrt(width)));
    spend(stores_columns ? stored : loaded, width);
}

/// Gives the tile its digits, and returns their weights in the input.
std::vector<int64_t> shape_tile(const Pass& pass, int64_t width, Schedule& schedule) {
    std::vector<int64_t> weights;
    schedule.transformed = transformed_dims(pass);
    schedule.widths.assign(pass.lengths.size(), 1);
    schedule.ranges = pass.lengths;
    for (const Stage& stage : pass.stages) {
        if (const auto* mirror = std::get_if<Mirror>(&stage);
            mirror && !schedule.transformed[mirror->dim])
            schedule.ranges[mirror->dim] = mirror->n / 2 + 1;
        const auto* transform = std::get_if<Transform>(&stage);
        if (transform == nullptr || schedule.widths[transform->dim] > 1) continue;
        int64_t weight = product(transform->factors);
        schedule.widths[transform->dim] = schedule.ranges[transform->dim] = weight;
        for (const int radix : transform->factors) {
            schedule.digits.push_back({transform->dim, radix});
            weights.push_back(weight /= radix);
        }
    }
    widen_tile(pass, width, schedule);
    for (int dim = 0; dim < std::ssize(pass.lengths); ++dim)
        if (!schedule.transformed[dim] && schedule.widths[dim] > 1) {
            schedule.digits.push_back({dim, schedule.widths[dim]});
            weights.push_back(1);
        }
    return weights;
}

/// Cuts a pass's stages into sweeps.
class SweepCutter {
public:
    SweepCutter(Schedule& schedule, const Tuning& tuning, TileState start)
        : schedule_(schedule), tuning_(tuning), state_(std::move(start)) {
        open_sweep();
    }

    void add(const Stage& stage) {
        if (const auto* transform = std::get_if<Transform>(&stage)) return add_steps(*transform);
        if (const auto* permute = std::get_if<Permute>(&stage)) {
            if (permute->order.of_output) open_sweep();
            sweep().order = *permute;
            closed_ = !permute->order.of_output;
            return;
        }
        if (const auto* mirror = std::get_if<Mirror>(&stage)) make_room(*mirror);
        // New zeros exist only in the registers of the step that takes them, so wait for that step.
        const auto* resize = std::get_if<Resize>(&stage);
        if (!waiting_.empty() ||
            (resize != nullptr && resize->length > state_.lengths[resize->dim]))
            waiting_.push_back(stage);
        else
            append(stage);
    }

    void finish() {
        // A sweep without radix steps already stages the data, so another would gain nothing.
        const bool only_moves = schedule_.sweeps.size() == 1 && sweep().points == 1;
        if (only_moves ? !tuning_.direct_load : !tuning_.direct_store && !sweep().held.empty())
            open_sweep();
        sweep().after = state_;
    }

private:
    Sweep& sweep() { return schedule_.sweeps.back(); }

    void open_sweep() {
        if (!schedule_.sweeps.empty()) sweep().after = state_;
        schedule_.sweeps.push_back({.before = state_});
        closed_ = false;
    }

    void append(const Stage& stage) {
        sweep().operations.push_back({stage, state_});
        if (const auto* filter = std::get_if<Filter>(&stage))
            sweep().has_kept_filter = filter->has_samples;
        update_lengths(state_.lengths, stage);
    }

    /// Lets threads hold `points` elements along `dim`: in this sweep if it can take them.
    void make_room(int dim, int64_t points) {
        const bool busy = sweep().mirrors(dim) || std::ranges::any_of(sweep().held, [&](int digit) {
                              return schedule_.digits[digit].dim == dim;
                          });
        const bool fits = sweep().points == 1 || (sweep().points * points <= tuning_.joined_points);
        if (closed_ || busy || !fits) open_sweep();
        sweep().points *= points;
    }

    /// A convolution turns round on its mirror and its last digit, without leaving the registers.
    void make_room(const Mirror& mirror) {
        const std::vector<int> digits = digits_from_top(mirror.dim);
        const bool joins = mirror.joined && !tuning_.half_lds;
        if (joins && digits.size() == 1) {
            hold(digits[0], 1);
            if (!mirror.is_of_cosines()) sweep().long_digit = digits[0];
            return;
        }
        if (sweep().mirrors(mirror.dim)) return;
        if (sweep().mirror) open_sweep();
        if (!joins)
            make_room(mirror.dim, 2);
        else if (contains(sweep().held, digits[0]))
            sweep().points *= 2;
        else
            hold(digits[0], 2);
        sweep().mirror = mirror;
        if (joins) sweep().mirrored_digit = digits[0];
    }

    void hold(int digit, int64_t butterflies) {
        if (contains(sweep().held, digit)) return;
        if (!tuning_.direct_load && schedule_.sweeps.size() == 1 && sweep().points == 1)
            closed_ = true;
        make_room(schedule_.digits[digit].dim, butterflies * schedule_.digits[digit].n);
        sweep().held.push_back(digit);
    }

    std::vector<int> digits_from_top(int dim) const {
        std::vector<int> digits;
        for (int digit = 0; digit < std::ssize(schedule_.digits); ++digit)
            if (schedule_.digits[digit].dim == dim) digits.push_back(digit);
        std::ranges::sort(digits, std::greater{}, [&](int digit) { return state_.weights[digit]; });
        return digits;
    }

    void add_steps(const Transform& transform) {
        RadixStep step{.sign = transform.sign};
        int64_t done = 1;
        for (const int digit : digits_from_top(transform.dim)) {
            hold(digit, 1);
            for (const Stage& stage : std::exchange(waiting_, {}))
                append(stage);
            step.digit = digit;
            sweep().operations.push_back({step, state_});
            step.earlier.push_back(digit);
            state_.weights[digit] = done;
            done *= schedule_.digits[digit].n;
        }
    }

    Schedule& schedule_;
    const Tuning& tuning_;
    TileState state_;
    std::vector<Stage> waiting_;
    bool closed_ = false;
};

/// Dimensions lie in LDS as they do in the input. One that is later walked by its coordinate,
/// because its length no longer fills its digits, has them in that coordinate's order. A mirror
/// alone does not reorder the rows that another block sends, or each element would go by itself.
void order_lds(const Pass& pass, Schedule& schedule) {
    const auto sent = schedule.starts_in_lds ? dims_by_stride(pass, pass.load) : std::vector<int>();
    const int sent_rows = sent.empty() ? -1 : sent[0];
    std::vector<int64_t> weights = schedule.sweeps.front().before.weights;
    for (size_t s = 1; s < schedule.sweeps.size(); ++s) {
        const Sweep& sweep = schedule.sweeps[s];
        for (size_t digit = 0; digit < weights.size(); ++digit) {
            const int dim = schedule.digits[digit].dim;
            if (sweep.before.lengths[dim] != schedule.widths[dim] ||
                (sweep.mirrors(dim) && !sweep.mirrored_digit && dim != sent_rows))
                weights[digit] = sweep.before.weights[digit];
        }
    }
    // Rader's length never fills its digits, but its spare element belongs to the input's order.
    if (schedule.sweeps.front().order) weights = schedule.sweeps.front().before.weights;

    schedule.lds_order.resize(weights.size());
    std::iota(schedule.lds_order.begin(), schedule.lds_order.end(), 0);
    std::ranges::sort(schedule.lds_order, {}, [&](int digit) {
        const int dim = schedule.digits[digit].dim;
        return std::tuple(stride_rank(pass.load, dim), dim, weights[digit]);
    });
}

/// Gives a port's ranges to each sweep from that end, up to the first that works along their axis.
void mark_live_rows(const Port& port, const std::vector<Digit>& digits, auto&& sweeps) {
    for (const Window& window : port.windows) {
        if (!window.is_range || window.is_turned || port.fold) continue;
        const auto is_along = [&](int digit) { return window.index[digits[digit].dim] != 0; };
        for (Sweep& sweep : sweeps) {
            if (std::ranges::any_of(sweep.held, is_along) ||
                (sweep.mirror && window.index[sweep.mirror->dim] != 0))
                break;
            if (sweep.points > 1) sweep.live.push_back(window);
        }
    }
}

/// Values are as real as a port's array, from that end up to the first sweep that works on them.
void mark_reals(const Port& port, bool Sweep::* flag, auto&& sweeps) {
    if (port.imaginary != Imaginary::absent) return;
    for (Sweep& sweep : sweeps) {
        sweep.*flag = true;
        if (!sweep.operations.empty()) break;
    }
}

} // namespace

std::vector<int> dims_by_stride(const Pass& pass, const Port& port) {
    std::vector<int> dims;
    for (int dim = 0; dim < std::ssize(pass.lengths); ++dim)
        if (pass.lengths[dim] > 1) dims.push_back(dim);
    std::ranges::stable_sort(dims, {}, [&](int dim) { return stride_rank(port, dim); });
    return dims;
}

int64_t rounds_of(const std::vector<Lane>& lanes) {
    int64_t count = 1;
    for (const Lane& lane : lanes)
        count *= lane.rounds();
    return count;
}

bool twiddles_a_real_step(const Sweep& sweep) {
    return sweep.mirror && sweep.held.empty() &&
           std::ranges::any_of(sweep.operations, is_stage<Twiddle>);
}

int64_t Schedule::blocks() const {
    int64_t count = 1;
    for (const int dim : block_order)
        count *= tiles(dim);
    return count;
}

int64_t Schedule::most_points() const {
    int64_t most = 1;
    for (const Sweep& sweep : sweeps)
        most = std::max(most, sweep.points * sweep.rounds());
    return most;
}

int Schedule::lds_accesses(const Sweep& sweep) const {
    return (loads(sweep) ? 0 : 1) + (ends_with(sweep) ? 0 : 1);
}

int64_t Schedule::held_values(const Sweep& sweep, int digit) const {
    return digits[digit].n + (digit == sweep.long_digit ? 1 : 0);
}

int64_t Schedule::elements_in(const Sweep& sweep) const {
    int64_t count = sweep.mirror ? 2 : 1;
    for (const int digit : sweep.held)
        count *= held_values(sweep, digit);
    return count;
}

int64_t Schedule::mirror_sum(const Sweep& sweep) const {
    const Mirror& mirror = sweep.mirror.value();
    if (!sweep.mirrored_digit) return mirror.n;
    const int64_t length = widths[mirror.dim];
    return length / digits[*sweep.mirrored_digit].n - (length - mirror.n);
}

Schedule make_schedule(const Pass& pass, const Tuning& tuning) {
    Schedule schedule{.threads = tuning.threads,
                      .exchanges_parts = tuning.half_lds,
                      .starts_in_lds = pass.load.in_cluster,
                      .sends_tile = pass.store.in_cluster};
    SweepCutter cutter(schedule, tuning, {pass.lengths, shape_tile(pass, tuning.tile, schedule)});
    for (const Stage& stage : pass.stages)
        cutter.add(stage);
    cutter.finish();
    order_lds(pass, schedule);
    mark_live_rows(pass.load, schedule.digits, schedule.sweeps);
    mark_live_rows(pass.store, schedule.digits, std::views::reverse(schedule.sweeps));
    mark_reals(pass.load, &Sweep::takes_reals, schedule.sweeps);
    mark_reals(pass.store, &Sweep::gives_reals, std::views::reverse(schedule.sweeps));

    schedule.block_order = dims_by_stride(pass, pass.load);
    std::erase_if(schedule.block_order, [&](int dim) { return pass.is_group_loop(dim); });
    std::ranges::copy(pass.group_loops, std::back_inserter(schedule.block_order));
    for (Sweep& sweep : schedule.sweeps)
        sweep.lanes = deal_sweep(pass, schedule, sweep);
    add_zigzags(pass, schedule);
    for (Sweep& sweep : schedule.sweeps)
        trim_to_rows(pass, schedule, sweep);
    return schedule;
}

std::optional<FilterPass> filter_pass_of(const Pass& pass, const Schedule& schedule) {
    const Port* samples = samples_of(pass);
    if (samples == nullptr) return std::nullopt;
    const auto product = std::ranges::find_if(
        pass.stages, [](const Stage& stage) { return std::holds_alternative<Filter>(stage); });
    FilterPass own{{.lengths = pass.lengths,
                    .load = *samples,
                    .store = {.strides = Linear(pass.lengths.size()), .read_soon = true},
                    .stages = {pass.stages.begin(), product}},
                   schedule};
    own.schedule.keeps_tile = true;

    std::vector<Sweep>& sweeps = own.schedule.sweeps;
    sweeps.erase(std::ranges::find_if(sweeps, &Sweep::has_kept_filter) + 1, sweeps.end());
    std::vector<Operation>& operations = sweeps.back().operations;
    const auto rest = std::ranges::find_if(operations, is_stage<Filter>);
    sweeps.back().after = rest->before;
    operations.erase(rest, operations.end());

    // The samples have their own padding and strides.
    for (Sweep& sweep : sweeps)
        sweep.live.clear();
    mark_live_rows(*samples, schedule.digits, sweeps);
    if (sweeps.size() > 1) sweeps[0].lanes = deal_sweep(own.pass, own.schedule, sweeps[0]);
    return own;
}

} // namespace solfft
