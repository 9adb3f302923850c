#pragma once

#include "plan/chain.h"
#include "search/workload.h"

namespace solfft {

/// The model's constants. Times are in a unit's clock cycles unless they say otherwise.
struct CostConstants {
    double launch_us = 1.2;
    double least_launch_us = 2.5; ///< the host cannot launch faster
    double memory_efficiency = 0.9;
    double cache_speedup = 1.7; ///< of L2's bandwidth over memory's
    double cache_share = 0.6;   ///< of L2, that data can fill and stay there
    double unit_bytes_per_cycle = 50;
    double short_load = 12; ///< bytes that each run costs beyond its own
    double short_store = 16;
    double ragged_load = 0.3; ///< the cost of a sector that is touched and not used
    double ragged_store = 0.8;
    double page_spread = 0.1;
    double issue = 1.25;
    double index_issue = 1;
    double lds = 1.2;
    double lookup = 0.8;
    double line = 1; ///< for each cache line that a wavefront's access touches
    double memory_latency = 900;
    double sweep_latency = 120;
    double thread_instruction = 1.5;
    double serial_overlap = 0.7;
    double block_start = 30;
    double tail = 0.5;
    double sharpness = 4;        ///< of the maximum that joins the limits; lower means less overlap
    double shared_traffic = 0.3; ///< what the array between two passes of one launch still costs
    double ticket_latency = 1500;
};

/// A pass with the launch that the cost depends on.
struct LaunchedLoad {
    const Workload* workload;
    int threads;
    int resident_blocks; ///< Tuning::resident_blocks
};

/// The blocks that fit on one unit. 0 if not even one does.
int resident_blocks(const Workload& workload, int threads, const Target& target);

/// Estimates how long launches take, from the device's limits and counts of their work.
class CostModel {
public:
    /// `footprint` is the bytes that the whole plan touches, which decides what stays in L2.
    CostModel(const Target& target, double footprint, const CostConstants& constants = {})
        : target_(target), footprint_(footprint), constants_(constants) {}

    /// For one pass, or for two that share a launch.
    double launch_us(std::span<const LaunchedLoad> passes) const;

    const Target& target() const { return target_; }

private:
    /// Cycles that one block takes of each of a unit's resources, and from its start to its end.
    struct Demand {
        double issue = 0, lds = 0, memory = 0, serial = 0;
    };
    Demand demand(const LaunchedLoad& pass, double load_share, double store_share) const;
    double memory_cycles(const Traffic& traffic, double per_run, double per_sector) const;

    const Target& target_;
    double footprint_;
    CostConstants constants_;
};

/// The bytes that a plan touches.
double footprint(const Problem& problem, int64_t work_bytes);

/// The expected time of each launch of a chain.
std::vector<double> launch_times_us(const Problem& problem, const Chain& chain,
                                    const Target& target);

} // namespace solfft
