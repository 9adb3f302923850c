#include "search/vector_cost.h"

#include "kernel-generator/butterfly.h"
#include "kernel-generator/vector/vector_kernel.h"
#include "kernel-generator/vector/vector_schedule.h"
#include "support/arithmetic.h"
#include "support/overloaded.h"

#include <algorithm>
#include <cmath>

namespace solfft {
namespace {

// In cycles of one core, as measured on a Xeon of the Skylake generation.
constexpr double instruction = 0.55;
constexpr double sweep_vector = 0.9; ///< to load and store it, beside the arithmetic
constexpr double spilled_vector = 2.5;
constexpr double loop_start = 6;
constexpr double launch = 60;
constexpr double l2_line = 4;
constexpr double memory_line = 14;
constexpr double run_start = 2; ///< for each contiguous run in memory
constexpr double thread_start = 6000;

constexpr double l1_bytes = 32 << 10;
/// Cores that fill the memory's bandwidth.
constexpr double memory_cores = 8;

/// The share of `bytes` that a cache of `capacity` misses.
double missed(double bytes, double capacity) {
    return std::clamp(bytes / capacity - 0.6, 0.0, 1.0);
}

double stage_cycles(const Stage& stage, const Target& target) {
    return std::visit(Overloaded{
                          [&](const Transform& t) { return transform_cycles(t.factors, target); },
                          [](const Mirror&) { return 4.0; },
                          [](const Twiddle&) { return 2.5; },
                          [](const Multiply&) { return 2.0; },
                          [](const Filter&) { return 2.0; },
                          [](const RaderProduct&) { return 2.0; },
                          [](const Permute&) { return 2.0; },
                          [](const auto&) { return 0.0; },
                      },
                      stage);
}

double array_bytes(const Port& port, const std::vector<int64_t>& lengths) {
    const int64_t parts = port.imaginary == Imaginary::absent ? 1 : 2;
    return static_cast<double>(product(lengths) * parts * scalar_bytes(port.precision)) /
           (port.bounds.empty() ? 1 : 2);
}

/// The cycles that a pass takes if its arrays are in L1.
double core_cycles(const VectorSchedule& plan, const Target& target) {
    double per_vector = instruction * plan.lanes.moves + sweep_vector;
    for (const Stage& stage : plan.vectors.stages)
        per_vector += stage_cycles(stage, target);
    // Narrower vectors leave the clock and a third port free.
    if (plan.vector_bytes() < target.vector_bytes) per_vector *= 0.85;

    const auto loops = static_cast<double>(plan.loops());
    const auto tile = static_cast<double>(plan.scratch_bytes());
    per_vector += (loops - 1) * static_cast<double>(plan.vector_bytes()) / cpu_line_bytes *
                  (l2_line * missed(tile, l1_bytes) +
                   memory_line * missed(1.5 * tile, static_cast<double>(target.l2_bytes)));
    return per_vector * static_cast<double>(product(plan.schedule.ranges)) +
           loop_start * loops * static_cast<double>(plan.schedule.blocks());
}

/// The cycles to move one side of a pass from or to memory, in the runs that its tiles have.
double memory_cycles(const VectorSchedule& plan, bool stores, bool in_groups) {
    const Pass& pass = plan.tuned.pass;
    const Port& port = stores ? pass.store : pass.load;
    std::vector<int64_t> box = plan.extents(stores);
    box[plan.lanes.dim] *= plan.lanes.count;
    int64_t run = has_adjacent_parts(port) ? 2 : 1;
    for (const int dim : dims_by_stride(pass, port))
        if (port.strides[dim] <= 2 * run) run *= box[dim];
    const auto run_bytes = static_cast<double>(run * scalar_bytes(port.precision));
    return array_bytes(port, stores ? stored_lengths(pass) : pass.lengths) *
           (in_groups ? memory_line / cpu_line_bytes
                      : memory_line / std::min<double>(run_bytes, cpu_line_bytes) +
                            run_start / run_bytes);
}

} // namespace

double transform_cycles(std::span<const int> factors, const Target& target) {
    double cycles = 0;
    for (const int& radix : factors) {
        // Interleaved parts halve the count, and each rotation adds a shuffle.
        const auto [instructions, rotations] = butterfly_cost(radix);
        const double arithmetic = 0.56 * (instructions + 2 * rotations) / radix;
        const double twiddles = &radix == factors.data() ? 0 : 3.0 * (radix - 1) / radix;
        const double live = radix * (largest_prime_factor(radix) > 7 ? 1.3 : 1) + 5;
        cycles += sweep_vector + instruction * (arithmetic + twiddles) +
                  spilled_vector * std::max(0.0, live - target.unit_registers) / radix;
    }
    return cycles;
}

double vector_launch_us(std::span<const TunedPass> passes, double footprint, const Target& target) {
    const bool shared = passes.size() > 1;
    const Pass& first = passes.front().pass;
    const auto l2_bytes = static_cast<double>(target.l2_bytes);
    const double group = shared ? static_cast<double>(group_bytes(first)) : 0;
    const bool group_fits = shared && 3 * group <= l2_bytes;

    double core = 0;
    double memory = 0;
    int64_t blocks = 0;
    for (const TunedPass& pass : passes) {
        const VectorSchedule plan(pass);
        if (static_cast<double>(plan.scratch_bytes()) + 2 * group >
            static_cast<double>(target.max_lds))
            return INFINITY;
        const double lines = array_bytes(pass.pass.load, pass.pass.lengths) / cpu_line_bytes;
        core +=
            core_cycles(plan, target) + l2_line * lines * missed(footprint, l1_bytes) *
                                            (shared ? 0.5 + 0.5 * missed(3 * group, l1_bytes) : 1);
        for (const bool stores : {false, true}) {
            const bool is_between = &pass != (stores ? &passes.back() : &passes.front());
            memory += memory_cycles(plan, stores, group_fits) *
                      (is_between ? 0.7 * missed(2 * group, l2_bytes)
                                  : missed(footprint, l2_bytes * target.units));
        }
        blocks = shared ? groups_of(first) : plan.schedule.blocks();
    }

    const auto turns = static_cast<double>(ceil_div(blocks, target.units));
    const double cores = static_cast<double>(blocks) / turns;
    const auto overlapped = [](double a, double b) {
        return std::max(a, b) + 0.4 * std::min(a, b);
    };
    const double together =
        thread_start + overlapped(core / cores, memory / std::min(cores, memory_cores));
    return (launch + std::min(overlapped(core, memory), together)) / (target.clock_ghz * 1e3);
}

} // namespace solfft
