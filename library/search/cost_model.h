#pragma once

#include "plan/chain.h"
#include "search/workload.h"

namespace solfft {

/// The model's constants. Times are in a unit's clock cycles unless they say otherwise.
struct CostConstants {
    double launch_us = 1.28;
    double least_launch_us = 2.96; ///< the host cannot launch faster
    double memory_efficiency = 0.995;
    double cache_speedup = 1.34; ///< of L2's bandwidth over memory's
    double cache_share = 0.712;  ///< of L2, that data can fill and stay there
    double cache_fade = 2.69;    ///< how quickly the share of hits falls past that
    double unit_bytes_per_cycle = 75.4;
    double short_load = 13.1; ///< bytes that each run costs beyond its own
    double short_store = 5.63;
    double split_sector_load = 0.211; ///< the cost of a 32-byte sector that is used only in part
    double split_sector_store = 0.8;
    double torn_sector = 1;      ///< more for a store, if another block has the rest of the sector
    double cached_sector = 2.67; ///< and if the data stays in L2
    double split_line_load = 0.0751; ///< and of a cache line that two blocks share
    double split_line_store = 0.156;
    double page_spread = 0.0384;
    double scattered_store = 3.4;  ///< more for a torn sector of a tile that spans many pages
    double scattered_wait = 0.045; ///< for each byte of L1 that such a tile's loads leave unused
    double crowded_l1 = 0.175;     ///< the loss of bandwidth where LDS leaves the least L1
    double crowded_wait = 0.153;   ///< and the rise in latency
    double issue = 0.892;
    double index_issue = 0.864;
    double lds = 0.928;
    double lookup = 0.624;
    double line = 1.61;      ///< for each cache line that a wavefront's access touches
    double first_wait = 256; ///< for memory
    double later_wait = 1640;
    double table_wait = 842; ///< for each sweep that multiplies by a table or a filter
    double sweep_latency = 36.3;
    double round_latency = 53.9;
    double thread_instruction = 0.822;
    double serial_overlap = 0.43;
    double tight_registers = 0.175; ///< the loss where a thread has none to spare
    double long_code = 0.0394;      ///< the loss at 4096 instructions, which overflow their cache
    double block_start = 9.49;
    double tail = 0.481;
    double sharpness = 3.98; ///< of the maximum that joins the limits; lower means less overlap
    double first_sharpness = 2.28; ///< in a launch of one turn
    double shared_filter = 0.103;  ///< what a filter that the batch shares still costs
    double long_table = 0.469;     ///< and a table that does not fit in L1
    double shared_traffic = 0.389; ///< and the array between passes of one launch
    double shared_spill = 0.781;   ///< and more, for each L2's worth that one transform has of it
    double spill_wait = 1.4;       ///< the rise in latency for the same
    double shared_latency = 0.821; ///< blocks of different passes hide one another better
    double shared_fetch = 0.499;   ///< for each instruction, where the passes have 4096 in all
    double ring = 0.0438;          ///< the loss where the last pass does not overwrite its input
    double short_ring = 0.5;       ///< and for each lag's worth of blocks too many in flight
    double ticket_latency = 2020;
    double leader_wait = 4530;      ///< more for a block of the first pass, whose data is not in L2
    double window_traffic = 0.0739; ///< of a load function's own array, which comes from L2
    double window_latency = 0.00722;    ///< for each of its bytes
    double window_wait = 742;           ///< for loads that are held back for want of registers
    double window_round = 555;          ///< for each round of its calls
    double conflict = 0.489;            ///< the share of the counted bank conflicts that costs time
    double sent_line = 3.37;            ///< for each row of LDS that a wavefront sends to
    double sent_round = 161;            ///< for each round of the sweep that sends
    double exchange_wait = 106;         ///< for the other blocks of a cluster
    double exchange_issue = 105;        ///< for each wavefront
    double cluster_latency = 0.99;      ///< the share of its passes' latency that a cluster has
    double cluster_skew = 0.094;        ///< and more, for each doubling of its blocks
    double cluster_idle = 0.025;        ///< a unit's idle time, by a cluster's blocks over its own
    double cluster_piece = 4.07;        ///< for each run that a wavefront sends or stores
    double cluster_spill = 0.453;       ///< the loss where a butterfly is short of registers
    double held_spill = 4.33;           ///< and where the tile that is to be sent fills them
    double relay_issue = 0.71;          ///< the rise in issue where a pass both receives and sends
    double paired_butterflies = 0.0287; ///< what a joined mirror loses beyond the counts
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

    /// For one pass, or for several that share a launch or a cluster.
    double launch_us(std::span<const LaunchedLoad> passes, const Pipeline& pipeline = {}) const;

    const Target& target() const { return target_; }

private:
    /// Cycles that one block takes of each of a unit's resources, and from its start to its end.
    struct Demand {
        double issue = 0, lds = 0, memory = 0, serial = 0;
        double code_length = 0; ///< in instructions
    };
    /// How a pass fares among the others of its launch.
    struct Setting {
        double scarcity;                ///< of L1
        double load_share, store_share; ///< of the cost of memory
    };
    Demand demand(const LaunchedLoad& pass, const Setting& setting) const;
    void add_memory(const Workload& work, const Setting& setting, Demand& demand) const;
    void add_scattering(const Workload& work, const Setting& setting, Demand& demand) const;
    void add_waits(const LaunchedLoad& pass, const Setting& setting, Demand& demand) const;
    void add_exchange(const LaunchedLoad& pass, double registers, Demand& demand) const;
    double cycles_of(const Demand& total, double blocks, int resident) const;
    bool finds_tile_in_l2(const LaunchedLoad& pass) const;
    double bytes_per_cycle() const;
    double cached_share() const;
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
