#include "search/workload.h"

#include "kernel-generator/butterfly.h"
#include "kernel-generator/input_prefetch.h"
#include "kernel-generator/occupancy.h"
#include "support/arithmetic.h"
#include "support/overloaded.h"

#include <algorithm>
#include <array>

namespace solfft {
namespace {

constexpr double complex_product = 4; ///< instructions
/// Twiddles are derived in pairs, and a butterfly fuses half of them with its first additions.
constexpr double shared_product = 3.2;
constexpr double usual_conflicts = 1.3;

int cached_butterfly_instructions(int64_t radix) {
    static const auto counts = [] {
        std::array<int, 129> all{};
        for (int r = 1; r < std::ssize(all); ++r)
            all[r] = butterfly_cost(r).instructions;
        return all;
    }();
    return counts.at(radix);
}

void add_operation(SweepLoad& load, const Operation& operation, const Sweep& sweep,
                   const Schedule& schedule, const Tuning& tuning) {
    const auto points = static_cast<double>(load.points);
    if (const auto* step = std::get_if<RadixStep>(&operation.work)) {
        const int64_t radix = schedule.digits[step->digit].n;
        const double butterflies = points / static_cast<double>(radix);
        // A prime's butterfly keeps real and imaginary parts apart until its last additions.
        const bool is_half = (sweep.takes_reals || sweep.gives_reals) && is_prime(sweep.points);
        load.arithmetic += butterflies * cached_butterfly_instructions(radix) / (is_half ? 2 : 1);
        if (step->earlier.empty()) return;
        const auto twiddles = static_cast<double>(radix - 1);
        const double looked_up = tuning.derived_twiddles ? std::min(2.0, twiddles) : twiddles;
        const double sets = step->digit == sweep.mirrored_digit ? 2 : 1;
        load.arithmetic +=
            shared_product * (butterflies * twiddles + sets * (twiddles - looked_up));
        load.lookups += sets * looked_up;
        return;
    }
    const auto add = [&](double products, double lookups) {
        load.arithmetic += complex_product * products;
        load.lookups += lookups;
    };
    std::visit(Overloaded{
                   [&](const Mirror& mirror) {
                       if (mirror.kind == Mirror::Kind::unfold) return;
                       add(2 * points, 1);
                       // Each pair of a joined butterfly has a phase of its own.
                       if (sweep.mirrored_digit && sweep.mirrors(mirror.dim)) add(points / 2, 0);
                   },
                   [&](const Twiddle& twiddle) {
                       if (twiddle.n <= 256) return add(points, points / 2);
                       // A real step's rounds share their lookups.
                       if (twiddles_a_real_step(sweep) && tuning.derived_twiddles)
                           return add(2 * points, 2);
                       add(2.2 * points + 3, twiddle.n <= 65536 ? 12 : 18);
                       load.indexing += 20;
                   },
                   [&](const Multiply&) { add(points, points); },
                   [&](const Filter&) { add(points, 0); },
                   [&](const RaderProduct&) { add(points + 1, points); },
                   [](const auto&) {},
               },
               std::get<Stage>(operation.work));
}

void add_filter(Workload& workload, const Port& port, const Schedule& schedule, const Sweep& sweep,
                const TileState& state) {
    workload.filter = traffic_of(port, schedule, sweep, state, true);
    workload.fresh_filter = 1;
    for (size_t dim = 0; dim < state.lengths.size(); ++dim)
        if (port.strides[dim] == 0)
            workload.fresh_filter /= static_cast<double>(state.lengths[dim]);
}

void add_window(Workload& workload, const Pass& pass) {
    const auto scalar = static_cast<double>(scalar_bytes(pass.arithmetic()));
    Traffic& window = workload.window = workload.load;
    if (!is_real_array(pass.load))
        for (double* bytes : {&window.bytes, &window.run, &window.wave_run, &window.wave_pitch,
                              &window.alignment, &window.element_bytes})
            *bytes /= 2;
    workload.window_bytes =
        scalar * static_cast<double>(last_index(pass.load.function.value().index, pass.lengths));
}

/// Whether each block reads a part of its own, as in a long Bluestein transform, so that L1 is no
/// help.
bool is_long_table(const Multiply& multiply, const Schedule& schedule) {
    return multiply.is_listed() && std::ranges::any_of(schedule.block_order, [&](int dim) {
               return multiply.index[dim] != 0 && schedule.tiles(dim) > 1;
           });
}

/// Whether a joined mirror takes longer than its counts say. In the cluster of a DCT it does not.
bool pays_for_pairs(const Pass& pass, const Sweep& sweep) {
    if (!sweep.mirrored_digit) return false;
    const bool is_of_cosines = sweep.mirror.value().is_of_cosines() || is_interleaved(pass.load) ||
                               is_interleaved(pass.store);
    return !is_of_cosines || !is_in_cluster(pass);
}

void add_sweeps(Workload& workload, const Pass& pass, const Schedule& schedule,
                const Tuning& tuning) {
    int64_t live_points = 0;
    for (const Sweep& sweep : schedule.sweeps) {
        SweepLoad load{.items = 1, .points = sweep.points};
        for (const Lane& lane : sweep.lanes) {
            load.items *= lane.items;
            for (const Counter& counter : lane.counters)
                load.indexing += counter.digit ? 3 : 6;
        }
        for (const Operation& operation : sweep.operations) {
            add_operation(load, operation, sweep, schedule, tuning);
            if (const auto* filter = stage_if<Filter>(operation); filter && !filter->has_samples)
                add_filter(workload, filter->port, schedule, sweep, operation.before);
            if (const auto* multiply = stage_if<Multiply>(operation);
                multiply && is_long_table(*multiply, schedule))
                workload.table_bytes +=
                    static_cast<double>(load.items * sweep.points * workload.point_bytes);
        }
        const auto points = static_cast<double>(sweep.points);
        load.lds_accesses = points * schedule.lds_accesses(sweep);
        if (sweep.order) { // scattered, so about three threads meet in a bank
            load.lds_accesses *= 2.5;
            load.lookups += points / 2;
            load.indexing += 8 * points;
        }
        if ((&sweep == &schedule.sweeps.front() && pass.load.fold) ||
            (schedule.ends_with(sweep) && pass.store.fold))
            load.indexing += 8 * points;
        // A large prime's butterfly keeps its inputs until its last output is made.
        const bool has_large_prime = largest_prime_factor(sweep.points) > 7;
        load.multiplies = std::ranges::any_of(sweep.operations, [](const Operation& operation) {
            return is_stage<Twiddle>(operation) || is_stage<Multiply>(operation) ||
                   is_stage<RaderProduct>(operation) || is_stage<Filter>(operation);
        });
        live_points =
            std::max(live_points, sweep.points + (has_large_prime ? sweep.points / 4 : 0) +
                                      (load.multiplies ? 7 : 4));
        workload.sweeps.push_back(load);
        workload.pairs_butterflies = workload.pairs_butterflies || pays_for_pairs(pass, sweep);
    }
    workload.registers = static_cast<int>(round_up(live_points * workload.point_bytes / 4 + 18, 8));
}

} // namespace

Workload workload_of(const Pass& pass, const Tuning& tuning) {
    const Schedule schedule = make_schedule(pass, tuning);
    const Sweep& first = schedule.sweeps.front();
    const Sweep& last = schedule.sweeps.back();
    Workload workload{.load = traffic_of(pass.load, schedule, first, first.before),
                      .store = traffic_of(pass.store, schedule, last, last.after),
                      .prefetchable_bytes = prefetchable_bytes(pass, schedule),
                      .blocks = schedule.blocks(),
                      .point_bytes = 2 * scalar_bytes(pass.arithmetic())};
    workload.lds_bytes =
        dense_layout(schedule).size * workload.point_bytes / (tuning.half_lds ? 2 : 1);
    workload.padded_lds_bytes = workload.lds_bytes * 33 / 32;
    workload.conflicts = usual_conflicts;
    if (pass.load.function) add_window(workload, pass);
    const int64_t group_blocks = workload.blocks / groups_of(pass);
    if (pass.has_groups())
        workload.group_bytes = workload.store.bytes * static_cast<double>(group_blocks);
    if (is_in_cluster(pass)) workload.cluster = group_blocks;
    if (pass.store.in_cluster) std::swap(workload.store, workload.sent);
    workload.receives = pass.load.in_cluster;
    if (workload.receives) workload.load = {};
    for (const int dim : schedule.block_order)
        workload.fill *= static_cast<double>(schedule.ranges[dim]) /
                         static_cast<double>(schedule.tiles(dim) * schedule.widths[dim]);

    if (const auto filter = filter_pass_of(pass, schedule)) {
        const Sweep& loading = filter->schedule.sweeps.front();
        add_filter(workload, filter->pass.load, filter->schedule, loading, loading.before);
        add_sweeps(workload, filter->pass, filter->schedule, tuning);
        workload.kept = workload.sweeps.back();
    }
    add_sweeps(workload, pass, schedule, tuning);
    return workload;
}

Workload exact_workload_of(const TunedPass& tuned, const Target& target) {
    Workload workload = workload_of(tuned.pass, tuned.tuning);
    const int64_t element_bytes = workload.point_bytes / (tuned.tuning.half_lds ? 2 : 1);
    const LdsLayout layout = fitted_layout(make_schedule(tuned.pass, tuned.tuning), element_bytes,
                                           0, tuned.tuning.resident_blocks, target);
    workload.padded_lds_bytes = layout.size * element_bytes;
    workload.conflicts = layout.conflicts;
    return workload;
}

} // namespace solfft
