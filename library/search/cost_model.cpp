#include "search/cost_model.h"

#include "support/arithmetic.h"

#include <algorithm>
#include <cmath>

namespace solfft {
namespace {

constexpr int max_thread_registers = 255;
constexpr int max_unit_blocks = 32;
constexpr int schedulers = 4; ///< in a unit; each has a quarter of its registers

/// The bytes moved for each one wanted, if memory comes in aligned `grain`s.
double overfetch(double run, double alignment, double grain) {
    return (run + grain - std::min(alignment, grain)) / run;
}

} // namespace

int resident_blocks(const Workload& workload, int threads, const Target& target) {
    constexpr int64_t reserved_lds = 1040;
    if (workload.lds_bytes + 16 > target.max_lds || threads > target.max_threads ||
        workload.registers > max_thread_registers)
        return 0;
    const int64_t waves = ceil_div(threads, target.wavefront);
    const int64_t by_registers = target.unit_registers / schedulers /
                                 (workload.registers * target.wavefront) * schedulers / waves;
    // Leave some room for padding.
    const int64_t by_lds =
        std::max<int64_t>(1, target.unit_lds / (workload.lds_bytes * 33 / 32 + reserved_lds));
    return static_cast<int>(
        std::min({by_registers, by_lds, target.unit_threads / (waves * target.wavefront),
                  int64_t{max_unit_blocks}}));
}

double CostModel::memory_cycles(const Traffic& traffic, double per_run, double per_sector) const {
    constexpr double sector_bytes = 32;
    const double cached = std::clamp(
        2 - footprint_ / (constants_.cache_share * static_cast<double>(target_.l2_bytes)), 0.0,
        1.0);
    const double bytes_per_cycle =
        constants_.memory_efficiency * target_.memory_gb_per_s / target_.clock_ghz / target_.units;
    const double waste =
        (1 - cached) * (per_run / traffic.run +
                        constants_.page_spread * std::log2(std::max(1.0, traffic.pages / 32))) +
        per_sector * (overfetch(traffic.wave_run, std::min(traffic.alignment, traffic.wave_run),
                                sector_bytes) -
                      1);
    return traffic.bytes * (1 + waste) / bytes_per_cycle *
           (1 - cached + cached / constants_.cache_speedup);
}

CostModel::Demand CostModel::demand(const LaunchedLoad& pass, double load_share,
                                    double store_share) const {
    constexpr double line_bytes = 128;
    const Workload& work = *pass.workload;
    const CostConstants& c = constants_;
    const double wavefront = target_.wavefront;
    const double slowdown = work.point_bytes == 16 ? target_.double_slowdown : 1;
    const double lds_turns = static_cast<double>(work.point_bytes) * wavefront / line_bytes;

    Demand demand{.issue = c.block_start};
    double per_thread = 0;
    for (const SweepLoad& sweep : work.sweeps) {
        const auto waves = static_cast<double>(ceil_div(sweep.items, target_.wavefront));
        const double others =
            c.index_issue * sweep.indexing + 2 * static_cast<double>(sweep.points) + sweep.lookups;
        const double instructions =
            std::max(sweep.arithmetic * slowdown, sweep.arithmetic + others);
        demand.issue += c.issue * waves * instructions * wavefront / (32 * schedulers);
        demand.lds += waves * lds_turns * (c.lds * sweep.lds_accesses + c.lookup * sweep.lookups);
        per_thread += static_cast<double>(ceil_div(sweep.items, pass.threads)) * instructions;
    }
    for (const Traffic* traffic : {&work.load, &work.store}) {
        const double run = std::min(traffic->wave_run, traffic->element_bytes * wavefront);
        demand.lds += c.line * traffic->bytes / line_bytes *
                      overfetch(run, std::min(traffic->alignment, run), line_bytes);
    }
    demand.memory =
        work.fill * (load_share * memory_cycles(work.load, c.short_load, c.ragged_load) +
                     store_share * memory_cycles(work.store, c.short_store, c.ragged_store));

    const SweepLoad& first = work.sweeps.front();
    const int64_t registers =
        target_.unit_registers / (pass.threads * std::max(1, pass.resident_blocks));
    const int64_t rounds_at_once = std::max<int64_t>(1, std::min<int64_t>(registers - 24, 64) * 4 /
                                                            work.point_bytes / first.points);
    const auto waits =
        static_cast<double>(ceil_div(ceil_div(first.items, pass.threads), rounds_at_once));
    demand.serial =
        c.memory_latency * waits + c.sweep_latency * static_cast<double>(work.sweeps.size()) +
        c.thread_instruction * per_thread + c.serial_overlap * (demand.issue + demand.lds) +
        (work.load.bytes + work.store.bytes) / c.unit_bytes_per_cycle;
    return demand;
}

double CostModel::launch_us(std::span<const LaunchedLoad> passes) const {
    const bool shared = passes.size() > 1;
    Demand total;
    double blocks = 0;
    int resident = max_unit_blocks;
    for (const LaunchedLoad& pass : passes) {
        const bool leads = &pass == &passes.front();
        const Demand one = demand(pass, shared && !leads ? constants_.shared_traffic : 1,
                                  shared && leads ? constants_.shared_traffic : 1);
        const auto count = static_cast<double>(pass.workload->blocks);
        total.issue += count * one.issue;
        total.lds += count * one.lds;
        total.memory += count * one.memory;
        total.serial += count * (one.serial + (shared ? constants_.ticket_latency : 0));
        blocks += count;
        const int fit = std::max(1, resident_blocks(*pass.workload, pass.threads, target_));
        resident = std::min({resident, fit, pass.resident_blocks > 0 ? pass.resident_blocks : fit});
    }
    // The busiest unit sets the time, except that memory is shared by all of them.
    const double busiest = std::ceil(blocks / target_.units);
    const double turns = std::max(1.0, (busiest / resident + std::ceil(busiest / resident)) / 2);
    double sum = 0;
    for (const double cycles : {total.issue / blocks * busiest, total.lds / blocks * busiest,
                                total.memory / target_.units, total.serial / blocks * turns})
        sum += std::pow(cycles, constants_.sharpness);
    const double cycles = std::pow(sum, 1 / constants_.sharpness) +
                          constants_.tail * total.serial / blocks * (1 - 1 / turns);
    const double us = constants_.launch_us * static_cast<double>(passes.size()) +
                      cycles / (target_.clock_ghz * 1e3);
    // Not a plain maximum, so that the less work still wins among launches at the floor.
    return std::max(us, 0.9 * constants_.least_launch_us + 0.1 * us);
}

double footprint(const Problem& problem, int64_t work_bytes) {
    const auto bytes = [&](Side side) {
        const bool planar = side == Side::input ? problem.planar_input : problem.planar_output;
        return static_cast<double>(span_bytes(problem, side)) * (planar ? 2 : 1);
    };
    return (problem.in_place ? 0 : bytes(Side::input)) + bytes(Side::output) +
           static_cast<double>(work_bytes);
}

std::vector<double> launch_times_us(const Problem& problem, const Chain& chain,
                                    const Target& target) {
    const CostModel model(target, footprint(problem, chain.route.total_bytes()));
    std::vector<Workload> workloads;
    workloads.reserve(chain.links.size());
    std::vector<LaunchedLoad> launch;
    std::vector<double> times;
    for (const Link& link : chain.links) {
        const Tuning tuning = effective_tuning(link.tuned.pass, link.tuned.tuning, target);
        launch.push_back({&workloads.emplace_back(workload_of(link.tuned.pass, tuning)),
                          tuning.threads, tuning.resident_blocks});
        if (link.pipeline.lag > 0) continue;
        times.push_back(model.launch_us(launch));
        launch.clear();
    }
    return times;
}

} // namespace solfft
