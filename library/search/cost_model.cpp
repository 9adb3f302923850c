#include "search/cost_model.h"

#include "kernel-generator/code_length.h"
#include "kernel-generator/occupancy.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace solfft {
namespace {

constexpr int max_thread_registers = 255;
constexpr int max_unit_blocks = 32;
constexpr int cluster_domain = 16;        ///< units in a group, which no cluster leaves
constexpr double usual_code = 4096;       ///< instructions
constexpr double window_in_l1 = 48 << 10; ///< bytes; of a longer one, nothing stays there

/// The bytes moved for each one wanted, if memory comes in aligned `grain`s.
double overfetch(double run, double alignment, double grain) {
    return (run + grain - std::min(alignment, grain)) / run;
}

/// What a wavefront moves in one run, on average.
struct Piece {
    double bytes, alignment;
};

/// Unless a wavefront's width and the runs divide one another, it straddles runs and cuts them, so
/// its pieces are shorter and less aligned than they are.
Piece wave_piece(const Traffic& traffic, int wavefront) {
    const double access = traffic.element_bytes * wavefront;
    const auto common = static_cast<double>(
        std::gcd(static_cast<int64_t>(access), static_cast<int64_t>(traffic.wave_run)));
    return {access * traffic.wave_run / (access + traffic.wave_run - common),
            traffic.is_ragged ? traffic.element_bytes : std::min(traffic.alignment, common)};
}

double wave_overfetch(const Traffic& traffic, int wavefront, double grain) {
    const Piece piece = wave_piece(traffic, wavefront);
    return overfetch(piece.bytes, piece.alignment, grain);
}

/// Of the cache lines that the wavefronts touch. Runs that are close together share them.
double touched_bytes(const Traffic& traffic, int wavefront) {
    const double if_close =
        traffic.wave_pitch / traffic.wave_run + line_bytes / (traffic.element_bytes * wavefront);
    return traffic.bytes * std::min(wave_overfetch(traffic, wavefront, line_bytes), if_close);
}

/// A cluster asks for its tiles as one run.
Traffic prefetched(Traffic load) {
    load.run = load.wave_run = load.wave_pitch = load.bytes;
    load.alignment = line_bytes;
    load.takes_half_sectors = load.is_ragged = false;
    load.pages = 1;
    return load;
}

/// The points that a thread has in registers while it waits to send them.
int64_t held_points(const Workload& workload, int threads) {
    if (workload.sent.bytes == 0 || workload.lds_bytes == 0) return 0;
    const SweepLoad& last = workload.sweeps.back();
    return ceil_div(last.items, threads) * last.points;
}

/// Those that hold a thread's part of a filter's spectrum, while it transforms the input.
int64_t kept_registers(const Workload& workload, int threads) {
    const SweepLoad& kept = workload.kept;
    return round_up(ceil_div(kept.items, threads) * kept.points * workload.point_bytes / 4, 8);
}

/// Those that are left for its work.
int64_t free_registers(const LaunchedLoad& pass, const Target& target) {
    return thread_registers(pass.threads, pass.resident_blocks, target) -
           kept_registers(*pass.workload, pass.threads);
}

/// Fewer than elsewhere, since a cluster needs several blocks on a unit to hide its barriers.
/// A pass that sends holds its whole tile in registers, unless that comes straight from memory.
/// A twiddle beside that tile takes more.
int64_t least_registers(const Workload& workload, int threads) {
    if (workload.cluster == 1) return workload.registers;
    int64_t points = std::ranges::max(workload.sweeps, {}, &SweepLoad::points).points;
    points = std::max(points, held_points(workload, threads));
    points += workload.sweeps.back().multiplies ? 14 : 8;
    return round_up(std::max<int64_t>(points, 20) * workload.point_bytes / 4, 8);
}

/// The share of the places for blocks that whole clusters can fill.
double cluster_packing(int64_t cluster, int resident) {
    const int64_t places = int64_t{cluster_domain} * resident;
    return 1 - static_cast<double>(places % cluster) / static_cast<double>(places);
}

/// The share of passes that pair their butterflies. A block with a unit to itself feels it twice.
double pairing(std::span<const LaunchedLoad> passes, int resident) {
    const auto count = std::ranges::count_if(
        passes, [](const LaunchedLoad& pass) { return pass.workload->pairs_butterflies; });
    return (resident == 1 ? 2 : 1) * static_cast<double>(count) /
           static_cast<double>(passes.size());
}

/// How many lags' worth of blocks a launch has in flight beyond those that its ring has room for.
/// They only wait, since neither pass can run ahead of the other.
double lags_too_many(std::span<const LaunchedLoad> passes, int64_t lag, int resident,
                     const Target& target) {
    constexpr double lags_at_work = 1.5;
    const Workload& leader = *passes[0].workload;
    const double groups =
        static_cast<double>(leader.blocks) * leader.store.bytes / leader.group_bytes;
    double lagged = 0;
    for (const LaunchedLoad& pass : passes)
        lagged += static_cast<double>(lag * pass.workload->blocks) / groups;
    return std::max(0.0, resident * target.units / lagged - lags_at_work);
}

} // namespace

int resident_blocks(const Workload& workload, int threads, bool roomy, const Target& target) {
    const int64_t least = least_registers(workload, threads);
    const int64_t kept = kept_registers(workload, threads);
    if (workload.lds_bytes + 16 > target.max_lds || threads > target.max_threads ||
        least + kept > max_thread_registers)
        return 0;
    const SweepLoad& first = workload.sweeps.front();
    const int64_t loaded =
        std::min(ceil_div(first.items, threads) * first.points * workload.point_bytes / 4,
                 most_registers_in_flight);
    const int64_t plenty = std::max<int64_t>(least, workload.registers) + 8;
    const int64_t registers =
        kept + (roomy ? round_up(std::max(plenty, loaded + other_registers), 8) : least);
    const int64_t waves = ceil_div(threads, target.wavefront);
    const int64_t by_registers =
        target.unit_registers / schedulers / (registers * target.wavefront) * schedulers / waves;
    const int64_t by_lds =
        std::max<int64_t>(1, target.unit_lds / (workload.padded_lds_bytes + reserved_lds));
    return static_cast<int>(
        std::min({by_registers, by_lds, target.unit_threads / (waves * target.wavefront),
                  int64_t{max_unit_blocks}}));
}

/// A unit's share of the memory's bandwidth.
double CostModel::bytes_per_cycle() const {
    return constants_.memory_efficiency * target_.memory_gb_per_s / target_.clock_ghz /
           target_.units;
}

/// Of the plan's accesses, those that L2 serves.
double CostModel::cached_share() const {
    const double room = constants_.cache_share * static_cast<double>(target_.l2_bytes);
    return footprint_ <= room ? 1 : std::pow(footprint_ / room, -constants_.cache_fade);
}

double CostModel::memory_cycles(const Traffic& traffic, bool is_store) const {
    if (traffic.bytes == 0) return 0;
    const CostConstants& c = constants_;
    const double cached = cached_share();
    const double of_memory = (is_store ? c.short_store : c.short_load) / traffic.run +
                             c.page_spread * std::log2(std::max(1.0, traffic.pages / 32));
    // Runs that are close together share their sectors.
    const double sectors = std::min(wave_overfetch(traffic, target_.wavefront, sector_bytes),
                                    traffic.wave_pitch / traffic.wave_run) -
                           1 + (traffic.takes_half_sectors ? 1 : 0);
    const double lines = overfetch(traffic.run, traffic.alignment, line_bytes) -
                         overfetch(traffic.run, traffic.run, line_bytes);
    double waste = (1 - cached) * of_memory +
                   sectors * (is_store ? c.split_sector_store : c.split_sector_load) +
                   lines * (is_store ? c.split_line_store : c.split_line_load);
    if (is_store)
        waste += c.torn_sector * (overfetch(traffic.run, traffic.alignment, sector_bytes) - 1) +
                 c.cached_sector * cached * sectors;
    return traffic.bytes * (1 + waste) / bytes_per_cycle() *
           (1 - cached + cached / c.cache_speedup);
}

/// Whether a unit's only tile was prefetched, from an input larger than L2. Blocks that share a
/// unit gain little from that.
bool CostModel::finds_tile_in_l2(const LaunchedLoad& pass) const {
    const Workload& work = *pass.workload;
    return pass.resident_blocks == 1 && work.cluster == 1 &&
           work.prefetchable_bytes > target_.l2_bytes;
}

void CostModel::add_memory(const Workload& work, const Setting& setting, Demand& demand) const {
    const CostConstants& c = constants_;
    const double load = memory_cycles(work.cluster > 1 ? prefetched(work.load) : work.load, false);
    const double store = memory_cycles(work.store, true);
    // A cluster's barriers empty L1 anyway.
    const double crowding = work.cluster > 1 ? 0 : setting.scarcity * setting.scarcity;
    demand.memory += work.fill * (1 + c.crowded_l1 * crowding) *
                     (setting.load_share * load + setting.store_share * store);
    if (work.filter.bytes > 0) // what it reads again comes from a cache
        demand.memory += work.fill * std::max(work.fresh_filter, c.shared_filter) *
                         memory_cycles(work.filter, false);
    demand.memory += work.fill * c.long_table * work.table_bytes / bytes_per_cycle();
}

/// The narrow tiles of a transform that is too long to share a launch. Each short run takes a whole
/// line of what LDS leaves of L1, and the rest of a torn sector comes too late to join it in L2.
void CostModel::add_scattering(const Workload& work, const Setting& setting, Demand& demand) const {
    constexpr double few_pages = 5;
    if (work.group_bytes > 0 || work.cluster > 1) return;
    const auto wasted = [&](const Traffic& traffic, double alignment, double grain) {
        if (traffic.pages <= few_pages) return 0.0;
        return traffic.bytes * (overfetch(traffic.run, alignment, grain) - 1) *
               (1 - few_pages / traffic.pages) * (1 - cached_share());
    };
    demand.serial += constants_.scattered_wait * setting.scarcity *
                     wasted(work.load, work.load.alignment, line_bytes);
    demand.memory += work.fill * constants_.scattered_store *
                     wasted(work.store, work.store.forward_alignment, sector_bytes) /
                     bytes_per_cycle();
}

/// For the tile, and for a window beside it.
void CostModel::add_waits(const LaunchedLoad& pass, const Setting& setting, Demand& demand) const {
    const Workload& work = *pass.workload;
    const CostConstants& c = constants_;
    const SweepLoad& first = work.sweeps.front();
    const Traffic& window = work.window;
    const int64_t registers = free_registers(pass, target_);
    const int64_t rounds = ceil_div(first.items, pass.threads);
    const int64_t in_flight = points_in_flight(registers, work.point_bytes, window.bytes > 0);
    const int64_t rounds_at_once = std::clamp<int64_t>(in_flight / first.points, 1, rounds);
    const auto waits = static_cast<double>(ceil_div(rounds, rounds_at_once));
    demand.serial += work.receives ? c.exchange_wait : c.first_wait;
    if (!finds_tile_in_l2(pass)) demand.serial += work.load.bytes / c.unit_bytes_per_cycle;
    // Timings show no later waits in a cluster, nor in a shared launch without a window.
    if (work.cluster == 1 && (work.group_bytes == 0 || window.bytes > 0))
        demand.serial += c.later_wait * (waits - 1);
    if (window.bytes == 0) return;

    const double fetched = touched_bytes(window, target_.wavefront) *
                           (window.takes_half_sectors ? 2 : 1) *
                           std::min(1.0, work.window_bytes / window_in_l1);
    const double filled = std::min(1.0, (work.load.bytes + window.bytes) / 4 * rounds_at_once /
                                            (first.items * registers));
    demand.memory += work.fill * c.window_traffic * fetched / bytes_per_cycle();
    demand.serial +=
        c.window_latency * fetched * setting.scarcity + waits * c.window_wait * std::pow(filled, 4);
    if (first.points > 1) demand.serial += c.window_round * static_cast<double>(rounds);
}

void CostModel::add_exchange(const LaunchedLoad& pass, double registers, Demand& demand) const {
    const Workload& work = *pass.workload;
    const CostConstants& c = constants_;
    const Traffic& out = work.sent.bytes > 0 ? work.sent : work.store;
    demand.serial += c.cluster_piece * out.bytes / wave_piece(out, target_.wavefront).bytes;
    demand.serial *= 1 + c.cluster_spill * std::max(0.0, work.registers / registers - 1);
    if (work.sent.bytes == 0) return;
    const double touched = touched_bytes(work.sent, target_.wavefront);
    demand.issue +=
        c.exchange_issue * static_cast<double>(ceil_div(pass.threads, target_.wavefront));
    demand.lds += c.sent_line * touched / line_bytes;
    const SweepLoad& last = work.sweeps.back();
    demand.serial += c.sent_round * static_cast<double>(ceil_div(last.items, pass.threads));
    if (work.receives) demand.issue *= 1 + c.relay_issue;

    // With its least registers a thread only just runs. Not to spill, it needs room beside what it
    // holds for its addresses and a third of a step's twiddles.
    const auto held = static_cast<double>(held_points(work, pass.threads));
    const double twiddles = last.lookups > 0 ? static_cast<double>(last.points) / 3 : 0;
    const double needed = (held + twiddles + 10) * static_cast<double>(work.point_bytes) / 4;
    demand.serial *= 1 + c.held_spill * std::pow(std::max(0.0, 1.1 - registers / needed), 2);
}

CostModel::Demand CostModel::demand(const LaunchedLoad& pass, const Setting& setting) const {
    const Workload& work = *pass.workload;
    const CostConstants& c = constants_;
    const double wavefront = target_.wavefront;
    const double slowdown = work.point_bytes == 16 ? target_.double_slowdown : 1;
    const double lds_turns = static_cast<double>(work.point_bytes) * wavefront / line_bytes;
    const bool is_pair = ceil_div(pass.threads, target_.wavefront) == 2;

    Demand demand{.issue = c.block_start};
    double per_thread = 0;
    for (const SweepLoad& sweep : work.sweeps) {
        const auto waves = static_cast<double>(ceil_div(sweep.items, target_.wavefront));
        const double others =
            c.index_issue * sweep.indexing + 2 * static_cast<double>(sweep.points) + sweep.lookups;
        const double instructions =
            std::max(sweep.arithmetic * slowdown, sweep.arithmetic + others);
        // Blocks of two wavefronts all have their idle one on the same schedulers.
        const double issued = is_pair ? 2 * std::ceil(waves / 2) : waves;
        demand.issue += c.issue * issued * instructions * wavefront / (32 * schedulers);
        demand.lds += waves * lds_turns *
                      (c.lds * (1 + c.conflict * (work.conflicts - 1)) * sweep.lds_accesses +
                       c.lookup * sweep.lookups);
        const auto rounds = static_cast<double>(ceil_div(sweep.items, pass.threads));
        per_thread += rounds * (c.round_latency + c.thread_instruction * instructions);
        if (sweep.multiplies) per_thread += c.table_wait;
        demand.code_length += rounds * (sweep.arithmetic + others);
    }
    demand.code_length = std::min<double>(demand.code_length, cached_instructions); // or it loops
    for (const Traffic* traffic : {&work.load, &work.store, &work.filter})
        if (traffic->bytes > 0)
            demand.lds += c.line * touched_bytes(*traffic, target_.wavefront) / line_bytes;
    demand.serial = c.sweep_latency * static_cast<double>(work.sweeps.size()) + per_thread +
                    c.serial_overlap * (demand.issue + demand.lds) +
                    (work.store.bytes + work.sent.bytes) / c.unit_bytes_per_cycle;
    add_memory(work, setting, demand);
    add_scattering(work, setting, demand);
    add_waits(pass, setting, demand);

    const auto registers = static_cast<double>(free_registers(pass, target_));
    const double tightness = std::pow(std::min(1.0, work.registers / registers), 4);
    demand.serial *= 1 + c.tight_registers * tightness;
    if (work.cluster > 1) add_exchange(pass, registers, demand);
    // A tile that comes from L2 needs fewer loads in flight.
    if (!finds_tile_in_l2(pass))
        demand.serial *= 1 + c.crowded_wait * setting.scarcity * setting.scarcity;
    return demand;
}

/// The busiest unit sets the time, except that memory is shared by all of them.
double CostModel::cycles_of(const Demand& total, double blocks, int resident) const {
    const CostConstants& c = constants_;
    const double busiest = std::ceil(blocks / target_.units);
    const double turns = std::max(1.0, (busiest / resident + std::ceil(busiest / resident)) / 2);
    // The first blocks are in step, and so want the same resource at the same time.
    const double sharpness = std::lerp(c.sharpness, c.first_sharpness, 1 / turns);
    double sum = 0;
    for (const double cycles : {total.issue / blocks * busiest, total.lds / blocks * busiest,
                                total.memory / target_.units, total.serial / blocks * turns})
        sum += std::pow(cycles, sharpness);
    return std::pow(sum, 1 / sharpness) + c.tail * total.serial / blocks * (1 - 1 / turns);
}

double CostModel::launch_us(std::span<const LaunchedLoad> passes, const Pipeline& pipeline) const {
    const int64_t cluster = passes[0].workload->cluster;
    const bool shared = passes.size() > 1 && cluster == 1;
    int resident = max_unit_blocks;
    int64_t lds_bytes = 0;
    for (const LaunchedLoad& pass : passes) {
        const int fit = std::max(1, resident_blocks(*pass.workload, pass.threads, false, target_));
        resident = std::min({resident, fit, pass.resident_blocks > 0 ? pass.resident_blocks : fit});
        lds_bytes = std::max(lds_bytes, pass.workload->padded_lds_bytes);
    }
    const Workload& leader = *passes[0].workload;
    const double scarcity = l1_scarcity(lds_bytes, resident, target_);
    const double share_of_l2 = leader.group_bytes / static_cast<double>(target_.l2_bytes);
    const double between = constants_.shared_traffic + constants_.shared_spill * share_of_l2;

    Demand total;
    double blocks = 0;
    double fetched_code = 0;
    for (size_t i = 0; i < passes.size(); ++i) {
        LaunchedLoad pass = passes[i];
        pass.resident_blocks = resident;
        const Demand one =
            demand(pass, {scarcity, i > 0 ? between : 1, i + 1 < passes.size() ? between : 1});
        const auto count = static_cast<double>(pass.workload->blocks);
        total.issue += count * one.issue;
        total.lds += count * one.lds;
        total.memory += count * one.memory;
        total.serial += count * one.serial;
        total.code_length += one.code_length;
        fetched_code += count * one.code_length;
        blocks += count;
    }
    if (cluster > 1) blocks = static_cast<double>(leader.blocks); // each runs all the passes
    const bool fills_units = blocks > target_.units;
    // The passes push one another's code out of its cache, which small blocks feel the most.
    if (passes.size() > 1 && fills_units)
        total.issue += constants_.shared_fetch * fetched_code * total.code_length / usual_code;
    if (shared)
        total.serial =
            (constants_.shared_latency * total.serial + constants_.ticket_latency * blocks +
             constants_.leader_wait * static_cast<double>(leader.blocks)) *
            (1 + constants_.spill_wait * share_of_l2);
    if (cluster > 1)
        total.serial *=
            (constants_.cluster_latency + constants_.cluster_skew * std::log2(cluster)) /
            cluster_packing(cluster, resident);
    if (cluster > 1 && fills_units) {
        // At each barrier a block waits for the slowest, and only its neighbours keep a unit busy.
        const double idle = constants_.cluster_idle * static_cast<double>(cluster) / resident;
        total.issue *= 1 + idle;
        total.lds *= 1 + idle;
    }
    double us = constants_.launch_us * static_cast<double>(shared ? passes.size() : 1) +
                cycles_of(total, blocks, resident) / (target_.clock_ghz * 1e3);
    us *= 1 + constants_.paired_butterflies * pairing(passes, resident);
    if (pipeline.ring > 0)
        us *= 1 + constants_.ring +
              constants_.short_ring * lags_too_many(passes, pipeline.lag, resident, target_);
    // Timings show no such loss in a cluster, nor where a shared launch has a block to a unit.
    if (fills_units && (passes.size() == 1 || (shared && resident > 1)))
        us *= 1 + constants_.long_code * std::pow(total.code_length / usual_code, 2);
    // Not a plain maximum, so that the less work still wins among launches at the floor.
    return std::max(us, 0.9 * constants_.least_launch_us + 0.1 * us);
}

double footprint(const Problem& problem, int64_t work_bytes) {
    const auto bytes = [&](Side side) {
        const bool planar = side == Side::input ? problem.planar_input : problem.planar_output;
        return static_cast<double>(span_bytes(problem, side)) * (planar ? 2 : 1);
    };
    return (problem.in_place ? 0 : bytes(Side::input)) + bytes(Side::output) +
           static_cast<double>(filter_bytes(problem) + work_bytes);
}

PlanLoad load_of(const Problem& problem, const Chain& chain, const Target& target) {
    PlanLoad load{.footprint = footprint(problem, chain.route.total_bytes())};
    for (const Link& link : chain.links) {
        const Tuning tuning = effective_tuning(link.tuned.pass, link.tuned.tuning, target);
        load.steps.push_back({exact_workload_of({link.tuned.pass, tuning}, target), tuning.threads,
                              tuning.resident_blocks, link.pipeline});
    }
    return load;
}

double expected_us(const PlanLoad& load, const Target& target, const CostConstants& constants) {
    const CostModel model(target, load.footprint, constants);
    std::vector<LaunchedLoad> launch;
    double us = 0;
    Pipeline pipeline;
    for (const PlanLoad::Step& step : load.steps) {
        if (launch.empty()) pipeline = step.pipeline;
        launch.push_back({&step.workload, step.threads, step.resident_blocks});
        if (step.pipeline.lag > 0 || step.workload.sent.bytes > 0) continue;
        us += model.launch_us(launch, pipeline);
        launch.clear();
    }
    return us;
}

} // namespace solfft
