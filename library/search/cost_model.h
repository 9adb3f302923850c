#pragma once

#include "plan/chain.h"
#include "search/workload.h"

namespace solfft {

/// The model's constants. Times are in a unit's clock cycles unless they say otherwise.
struct CostConstants {
    double launch_us = 1.6;
    double least_launch_us = 2.96; ///< the host cannot launch faster
    double memory_efficiency = 0.921;
    double cache_speedup = 1.44; ///< of L2's bandwidth over memory's
    double cache_share = 0.513;  ///< of L2, that data can fill and stay there
    double cache_fade = 1.38;    ///< how quickly the share of hits falls past that
    double unit_bytes_per_cycle = 126;
    double short_load = 11.7; ///< bytes that each run costs beyond its own
    double short_store = 4.55;
    double split_sector_load = 2.02; ///< the cost of a 32-byte sector that is used only in part
    double split_sector_store = 1.47;
    double split_line_load = 0.0899; ///< and of a cache line that two blocks share
    double split_line_store = 0.343;
    double page_spread = 0.0357;
    double crowded_l1 = 0.271; ///< LDS is taken from L1, which loads in flight need
    double issue = 0.733;
    double index_issue = 2.12;
    double lds = 0.769;
    double lookup = 0.735;
    double line = 2.57;      ///< for each cache line that a wavefront's access touches
    double first_wait = 264; ///< for memory
    double later_wait = 3470;
    double sweep_latency = 36;
    double round_latency = 41.3;
    double thread_instruction = 1.18;
    double serial_overlap = 0.51;
    double tight_registers = 0.171; ///< the loss where a thread has none to spare
    double long_code = 0.101;       ///< the loss at 4096 instructions, which overflow their cache
    double block_start = 9.37;
    double tail = 0.351;
    double sharpness = 3.68;    ///< of the maximum that joins the limits; lower means less overlap
    double shared_filter = 0.1; ///< what a filter that the batch shares still costs
    double long_table = 0.8;    ///< and a table that does not fit in L1
    double shared_traffic = 0.225;  ///< and the array between passes of one launch
    double shared_spill = 0.151;    ///< and more, for each L2's worth that is under way at once
    double shared_latency = 0.733;  ///< blocks of different passes hide one another better
    double shared_crowding = 0.506; ///< but lose more by a small L1
    double shared_fetch = 0.549;    ///< for each instruction, where the passes have 4096 in all
    double ticket_latency = 4360;
    double window_traffic = 0.05;   ///< of a load function's own array, which comes from L2
    double window_latency = 0.0131; ///< for each of its bytes
    double window_wait = 500;       ///< for loads that are held back for want of registers
    double conflict = 0.553;        ///< the share of the counted bank conflicts that costs time
};

/// A pass with the launch that the cost depends on.
struct LaunchedLoad {
    const Workload* workload;
    int threads;
    int resident_blocks; ///< Tuning::resident_blocks
};

/// The blocks that fit on one unit, 0 if not even one does. If `roomy`, threads get the registers
/// to have all their loads in flight at once.
int resident_blocks(const Workload& workload, int threads, bool roomy, const Target& target);

/// Estimates how long launches take, from the device's limits and counts of their work.
class CostModel {
public:
    /// `footprint` is the bytes that the whole plan touches, which decides what stays in L2.
    CostModel(const Target& target, double footprint, const CostConstants& constants = {})
        : target_(target), footprint_(footprint), constants_(constants) {}

    /// For one pass, or for several that share a launch.
    double launch_us(std::span<const LaunchedLoad> passes) const;

    const Target& target() const { return target_; }

private:
    /// Cycles that one block takes of each of a unit's resources, and from its start to its end.
    struct Demand {
        double issue = 0, lds = 0, memory = 0, serial = 0;
        double code_length = 0; ///< in instructions
        double crowding = 0;    ///< near 1 if LDS leaves hardly any L1
    };
    Demand demand(const LaunchedLoad& pass, double load_share, double store_share) const;
    double bytes_per_cycle() const;
    double memory_cycles(const Traffic& traffic, bool is_store) const;

    const Target& target_;
    double footprint_;
    CostConstants constants_;
};

/// The bytes that a plan touches.
double footprint(const Problem& problem, int64_t work_bytes);

/// What a whole plan asks of a device.
struct PlanLoad {
    struct Step {
        Workload workload;
        int threads, resident_blocks;
        Pipeline pipeline;
    };
    std::vector<Step> steps;
    double footprint;
};

PlanLoad load_of(const Problem& problem, const Chain& chain, const Target& target);

double expected_us(const PlanLoad& load, const Target& target, const CostConstants& constants = {});

} // namespace solfft
