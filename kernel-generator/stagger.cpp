#include "kernel-generator/stagger.h"

#include "kernel-generator/launch_traffic.h"
#include "kernel-generator/occupancy.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace solfft {
namespace {

bool has_a_unit_to_itself(const TunedPass& tuned) {
    return tuned.tuning.resident_blocks == 1 && !is_in_cluster(tuned.pass);
}

/// A block of the second turn must not wait again, and clusters cannot fill all the places.
int64_t blocks_in_first_turn(const TunedPass& tuned, const Target& target) {
    const int64_t places = int64_t{target.units} * tuned.tuning.resident_blocks;
    return is_in_cluster(tuned.pass) ? places * 7 / 8 : places / 2 * 2;
}

/// From the first start to the last. Half of the blocks' time is enough, unless each has a unit to
/// itself: over several turns they then fall back into step, which can cost a quarter.
double span_cycles(const LaunchWork& work, const Target& target) {
    constexpr int64_t several_turns = 3;
    const TunedPass& tightest = tightest_pass(work.passes);
    const auto& [pass, tuning] = tightest;
    const int64_t block_bytes = launch_bytes(work.passes) / work.blocks;
    const double bytes_per_cycle = target.memory_gb_per_s / target.clock_ghz / target.units;
    const double memory = static_cast<double>(block_bytes) / bytes_per_cycle;
    const int slowdown = pass.arithmetic() == Precision::f64 ? target.double_slowdown : 1;
    const int64_t waves = ceil_div(tuning.threads, target.wavefront);
    const auto issued = static_cast<double>(work.instructions * slowdown * waves);
    // A block that mostly computes has little to overlap, so it must not wait long.
    const double issue = std::min(issued / schedulers, 2 * memory);
    if (has_a_unit_to_itself(tightest) && work.blocks >= several_turns * target.units)
        return memory / 2 + 1.25 * issue;
    return tuning.resident_blocks * (memory + issue) / 2;
}

/// Steps of the golden ratio take neighbours as far apart as they can be.
int64_t scattering_step(int64_t count) {
    int64_t step = std::llround(static_cast<double>(count) * (2 - std::numbers::phi));
    while (std::gcd(step, count) > 1)
        ++step;
    return step;
}

} // namespace

std::string stagger_first_blocks(const LaunchWork& work, const Target& target, Code& entry,
                                 Unit& unit) {
    constexpr int most_staggered = 8; // on a unit; more fall out of step by themselves
    const TunedPass& tightest = tightest_pass(work.passes);
    const int64_t first = blocks_in_first_turn(tightest, target);
    if (target.dialect == Dialect::amd || first == 0 || work.blocks <= first ||
        tightest.tuning.resident_blocks > most_staggered || !waits_for_memory(work.passes, target))
        return "blockIdx.x";
    unit.need(Helper::pause);
    entry.line("int block = blockIdx.x;");
    entry.block(fmt::format("if (block < {})", first), [&] {
        // Neighbouring blocks get units that share a path to L2, and must not all load at once.
        // Pairs stay together, which timings favour.
        if (has_a_unit_to_itself(tightest))
            entry.line("block = block / 2 * {} % {} * 2 + block % 2;", scattering_step(first / 2),
                       first / 2);
        entry.line("pause_for(block * {});",
                   std::llround(span_cycles(work, target) / static_cast<double>(first)));
    });
    return "block";
}

} // namespace solfft
