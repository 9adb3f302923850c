#include "search/tunings.h"

#include "kernel-generator/schedule.h"
#include "plan/real_to_real.h"
#include "plan/single_pass.h"
#include "search/cuts.h"
#include "search/factors.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <set>

namespace solfft {
namespace {

/// Whether a DCT's window gathers the input. L1 serves that well enough to make staging a loss.
bool gathers(const Task& task) {
    const Port& port = task.in.port;
    // A function's pairs have a window too, though they are in order.
    return is_interleaved(port) ||
           (!port.function && !std::ranges::all_of(port.windows, &Window::is_range));
}

/// That a thread can hold beside a mirror.
int most_joined_points(const Task& task) { return task.arithmetic() == Precision::f64 ? 20 : 42; }

std::vector<int> radix_caps(const Task& task, Effort effort) {
    const bool wide = task.arithmetic() == Precision::f64;
    const int largest = largest_usual_radix(task);
    if (effort == Effort::glance) return wide ? std::vector{largest} : std::vector{20, largest};
    if (effort == Effort::plan) {
        std::vector caps = wide ? std::vector{10, 16, 21} : std::vector{10, 16, 21, largest};
        // A short row would be one such radix, and lose more by its staging than the model knows.
        if (transform_bytes(task) > 1024) caps.push_back(wide ? 28 : 42);
        return caps;
    }
    return wide ? std::vector{6, 8, 10, 12, 16, 21, 28}
                : std::vector{8, 10, 12, 16, 21, 28, 32, 42};
}

/// Factors for every axis, and the points that steps on different axes may join up to.
std::vector<Tuning> factor_choices(const Task& task, const Target& target, Effort effort) {
    const int64_t max_points = target.max_lds / (2 * scalar_bytes(task.arithmetic()));
    std::vector<std::vector<int64_t>> lengths;
    size_t variants = 1;
    for (size_t position = 0; position < task.axes.size(); ++position) {
        const int64_t n = transformed_length(task, position);
        if (n > max_points + 1) return {};
        lengths.push_back(working_lengths(n, is_lone_dft(task) && !task.is_in_cluster()));
        variants = std::max(variants, lengths.back().size());
    }

    std::set<std::vector<AxisTuning>> seen;
    std::vector<Tuning> choices;
    for (size_t variant = 0; variant < variants; ++variant)
        for (const int cap : radix_caps(task, effort))
            for (const bool reversed : {false, true}) {
                // A small first radix gives the gather of a short row longer runs.
                const bool is_short = !lengths.empty() && gathers(task) &&
                                      position_of_rows(task) == 0U &&
                                      lengths[0][0] < int64_t{target.wavefront / 2} * cap;
                if (reversed && effort == Effort::glance && !is_short) continue;
                Tuning tuning{.derived_twiddles = true,
                              .joined_points = task.axes.size() > 1 ? cap : 0};
                int64_t points = 1;
                for (const std::vector<int64_t>& options : lengths) {
                    const int64_t length = options[std::min(variant, options.size() - 1)];
                    points = std::min(points * length, max_points + 1);
                    std::vector<int> factors = balanced_factors(length, cap);
                    // Put the small radices where two axes meet, since there they may be joined.
                    const bool runs_later = tuning.axes.empty() == (task.kind == Kind::c2r);
                    if ((runs_later && lengths.size() > 1) != reversed)
                        std::ranges::reverse(factors);
                    tuning.axes.push_back({std::move(factors)});
                }
                if (points <= max_points &&
                    (seen.insert(tuning.axes).second || task.axes.size() > 1))
                    choices.push_back(std::move(tuning));
            }
    return choices;
}

/// Joins an axis's mirror to its smallest radix, if it has a mirror and a thread has room.
/// With several radices it gains too little to decide between shapes, except in a DCT's cluster.
/// A short axis that `stretches` takes one radix whatever the cap, which needs no room at all.
void join_mirror(const Task& task, size_t position, Effort effort, bool stretches,
                 AxisTuning& axis) {
    const int dim = task.axes[position];
    const int64_t n = transformed_length(task, position);
    const bool has_real_step = n != task.lengths[dim];
    if ((!has_real_step && !task.is_flanked(dim)) || n == 1 || product(axis.factors) != n) return;
    if (stretches && n <= most_joined_points(task)) axis.factors = {static_cast<int>(n)};
    const bool decides = task.has_flanks() && task.is_in_cluster();
    if (axis.factors.size() > 1 && ((effort == Effort::glance && !decides) ||
                                    2 * std::ranges::min(axis.factors) > most_joined_points(task)))
        return;
    const bool comes_last =
        has_real_step ? task.kind != Kind::c2r : flanks_of(task, dim).after.has_value();
    std::ranges::iter_swap(std::ranges::min_element(axis.factors),
                           comes_last ? axis.factors.end() - 1 : axis.factors.begin());
    axis.joined_mirror = true;
}

/// Each choice also with its mirrors joined: all of them, and all but the first axis's, which can
/// share a sweep with the second axis instead.
std::vector<Tuning> with_joined_mirrors(std::vector<Tuning> choices, const Task& task,
                                        Effort effort) {
    for (size_t i = 0, count = choices.size(); i < count; ++i)
        for (const bool stretches : std::set{false, task.has_flanks()}) {
            Tuning tuning = choices[i];
            for (size_t position = tuning.axes.size(); position-- > 0;) {
                join_mirror(task, position, effort, stretches, tuning.axes[position]);
                if (position <= 1 && std::ranges::count(choices, tuning) == 0)
                    choices.push_back(tuning);
            }
        }
    return choices;
}

/// Widths that share out the loops among a cluster: evenly, or in whole cache lines or sectors.
/// Loops that could not be joined are shared out in whole rows of the fastest.
std::vector<int> cluster_tiles(const Pass& pass, int64_t loops, int64_t bytes,
                               const Target& target) {
    const int64_t groups = groups_of(pass);
    const int fastest = dims_by_stride(pass, pass.store)[0];
    const bool has_rows = !transformed_dims(pass)[fastest] && pass.lengths[fastest] < loops &&
                          is_real_array(pass.store);
    const int64_t row = has_rows ? pass.lengths[fastest] : 1;
    const int64_t least_tile = target.unit_lds / 10; // smaller ones spend their time on barriers
    std::set<int> widths;
    for (int blocks = 2; blocks <= target.max_cluster; ++blocks)
        for (const int64_t multiple : std::array<int64_t, 4>{1, 4, 16, row}) {
            const int64_t width = round_up(ceil_div(loops, blocks), multiple);
            if (ceil_div(loops, width) == blocks && 5 * width * blocks <= 6 * loops &&
                width * bytes <= target.max_lds &&
                (width * bytes >= least_tile || groups * blocks <= target.units))
                widths.insert(static_cast<int>(width));
        }
    return {widths.begin(), widths.end()};
}

/// Widths from the least that keeps a block busy to the most that helps.
std::vector<int> tile_choices(const Pass& pass, const Tuning& tuning, const Target& target,
                              Effort effort) {
    const std::vector<bool> transformed = transformed_dims(pass);
    int64_t loops = 1;
    for (int dim = 0; dim < std::ssize(pass.lengths); ++dim)
        if (!transformed[dim] && !pass.is_group_loop(dim)) loops *= pass.lengths[dim];
    const int64_t point_bytes = 2 * scalar_bytes(pass.arithmetic());
    int64_t bytes = point_bytes;
    for (const AxisTuning& axis : tuning.axes)
        bytes *= product(axis.factors);
    if (is_in_cluster(pass)) return cluster_tiles(pass, loops, bytes, target);
    int64_t columns = 1; // the length of a loop that is contiguous in memory, if there is one
    for (const Port* port : {&pass.load, &pass.store})
        if (const auto dims = dims_by_stride(pass, *port); !dims.empty() && !transformed[dims[0]])
            columns = std::max(columns, pass.lengths[dims[0]]);

    const int64_t to_fill_units = std::max<int64_t>(1, loops / (int64_t{2} * target.units));
    const int64_t wanted = std::max((40 << 10) / bytes, columns > 1 ? 256 / point_bytes : 1);
    const int64_t most = std::max<int64_t>(1, std::min({loops, target.max_lds / bytes, wanted}));
    const int64_t least =
        std::min({most, std::max(ceil_div(4 << 10, bytes), columns > 1 ? 32 / point_bytes : 1),
                  std::max<int64_t>(to_fill_units, columns > 1 ? 2 : 1)});

    std::set<int64_t> widths;
    for (int64_t power = 1; power <= most; power *= 2) {
        widths.insert(power);
        if (effort == Effort::glance) continue;
        // A gather of columns is much the worse for wavefronts that straddle two rows, unless the
        // rows all but fill them.
        if (effort == Effort::plan && columns > 1 && power < target.wavefront &&
            is_interleaved(pass.load)) {
            if (power >= 8) widths.insert(power * 7 / 4);
            continue;
        }
        widths.insert(power * 3 / 2);
        if (effort == Effort::tune) widths.insert({power * 5 / 4, power * 7 / 4});
        if (columns > power)
            widths.insert(ceil_div(columns, ceil_div(columns, power))); // no tile nearly empty
    }
    if (most == loops) widths.insert(most);
    std::vector<int> chosen;
    for (const int64_t width : widths)
        if (width <= most && (width >= least || 2 * width > most))
            chosen.push_back(static_cast<int>(width));
    return chosen;
}

/// Numbers of threads that give the sweep with the largest butterflies a whole number of rounds.
std::set<int> thread_choices(const Workload& workload, const Task& task, const Target& target) {
    if (!task.group_loops.empty() || workload.cluster > 1)
        return {128, 192, 256, 320, 384, 448, 512, 640};
    std::set<int> choices;
    int64_t items = INT64_MAX;
    for (const SweepLoad& sweep : workload.sweeps)
        items = std::min(items, sweep.items);
    const auto offer = [&](int64_t threads) {
        choices.insert(static_cast<int>(
            std::min<int64_t>(round_up(threads, target.wavefront), target.max_threads)));
    };
    for (const int rounds : {1, 2, 3, 4, 6})
        offer(ceil_div(items, rounds));
    for (const SweepLoad& sweep : workload.sweeps)
        offer(std::min(sweep.items, 2 * items));
    return choices;
}

void rate(const Pass& pass, Tuning tuning, const Task& task, const CostModel& model,
          std::vector<RatedTuning>& rated) {
    // For each thread. Compile time grows with them, and with a filter's transform beside the two
    // others, more would outgrow the instruction cache and double the time.
    const int64_t max_points = task.has_samples() ? 48 : 64;
    tuning.threads = model.target().wavefront;
    const auto workload = std::make_shared<const Workload>(workload_of(pass, tuning));
    const SweepLoad& first = workload->sweeps.front();
    if (workload->cluster > model.target().max_cluster) return;
    for (const int threads : thread_choices(*workload, task, model.target())) {
        tuning.threads = threads;
        if (ceil_div(first.items, threads) * first.points > max_points) continue;
        for (const int resident :
             std::set{resident_blocks(*workload, threads, false, model.target()),
                      resident_blocks(*workload, threads, true, model.target())}) {
            if (resident == 0) continue;
            tuning.resident_blocks = resident;
            RatedTuning& entry = rated.emplace_back(RatedTuning{tuning, workload});
            entry.us = model.launch_us(std::array{entry.launched()});
        }
    }

    // Where neighbouring threads would be far apart in memory, try going through LDS.
    const auto scatters = [](const Traffic& traffic) {
        return traffic.wave_run < 64 && traffic.run >= 2 * traffic.wave_run;
    };
    if (tuning.axes.empty() || !tuning.direct_load || !tuning.direct_store) return;
    // A DCT's own order is served well enough without, unless each thread has a whole row or moves
    // the parts of an element apart.
    const bool stages_any_order =
        tuning.axes[position_of_rows(task).value_or(0)].factors.size() == 1 ||
        (position_of_rows(task) == 0U &&
         std::ranges::any_of(pass.store.windows, has_opposed_parts));
    const bool may_stage_load =
        !workload->receives && scatters(workload->load) && (!gathers(task) || stages_any_order);
    const bool may_stage_store = workload->store.bytes > 0 && scatters(workload->store) &&
                                 (!is_interleaved(pass.store) || stages_any_order);
    for (const auto& [stages_load, stages_store] :
         {std::pair{true, false}, {false, true}, {true, true}})
        if ((!stages_load || may_stage_load) && (!stages_store || may_stage_store)) {
            tuning.direct_load = !stages_load;
            tuning.direct_store = !stages_store;
            rate(pass, tuning, task, model, rated);
        }
}

} // namespace

std::vector<RatedTuning> rated_tunings(const Task& task, const CostModel& model, Effort effort) {
    std::vector<RatedTuning> rated;
    if (task.kind == Kind::r2r)
        return may_share_a_pass(task) ? rated_tunings(as_dft(task), model, effort) : rated;
    for (Tuning& tuning :
         with_joined_mirrors(factor_choices(task, model.target(), effort), task, effort)) {
        const Pass pass = single_pass(task, tuning.axes);
        for (const int tile : tile_choices(pass, tuning, model.target(), effort)) {
            tuning.tile = tile;
            rate(pass, effective_tuning(pass, tuning, model.target()), task, model, rated);
        }
    }
    std::ranges::stable_sort(rated, {}, &RatedTuning::us);
    return rated;
}

} // namespace solfft
