#include "kernel-generator/input_prefetch.h"

namespace solfft {
namespace {

constexpr int64_t large_tile = 16 << 10; ///< bytes

/// How many of the blocks that run at once are still in their first sweep, from timings.
int64_t in_first_sweep(int64_t at_once, const Pass& pass, const Schedule& schedule) {
    if (!pass.store.in_cluster) return at_once / (std::ssize(schedule.sweeps) + 1);
    return at_once / (pass.load.function && is_real_array(pass.load) ? 4 : 6);
}

/// The bytes from the start of a tile to its end, if that is one run of memory. The tiles of a
/// cluster may be columns, but together they are whole transforms.
std::optional<int64_t> run_bytes(const Pass& pass, const Schedule& schedule) {
    const Port& port = pass.load;
    const bool for_cluster = pass.store.in_cluster;
    if (!port.bounds.empty() || port.fold) return std::nullopt;
    std::vector<int64_t> tile = pass.lengths;
    for (int dim = 0; dim < std::ssize(tile); ++dim) {
        if (for_cluster ? !pass.is_group_loop(dim) : schedule.transformed[dim]) continue;
        tile[dim] = schedule.widths[dim];
        for (const Window& window : port.windows) // it, and not the strides, says where tiles start
            if (window.index[dim] != 0) return std::nullopt;
    }
    const int64_t bytes = span_bytes(port, tile);
    return bytes <= moved_bytes(port, tile) * 9 / 8 ? std::optional(bytes) : std::nullopt;
}

/// Of one request, for a tile or for all those of a cluster. 0 if there is none to make.
int64_t requested_bytes(const Pass& pass, const Schedule& schedule) {
    // Passes that share a launch are bound by L2, so more requests only slow them.
    if (pass.load.in_cluster || pass.has_groups() != pass.store.in_cluster) return 0;
    const int64_t bytes = in_users_bytes(run_bytes(pass, schedule).value_or(0), pass.load);
    return bytes < line_bytes ? 0 : bytes;
}

/// Whether a block can ask once its first loads are in.
bool can_wait(const Tuning& tuning, const Schedule& schedule) {
    return tuning.resident_blocks > 0 && schedule.sweeps.size() > 1 && !tuning.half_lds;
}

/// The blocks from one that has had its first sweep to one that will soon start.
int64_t distance_ahead(const TunedPass& tuned, const Schedule& schedule, const Target& target,
                       int64_t tile_bytes) {
    const int64_t at_once = int64_t{tuned.tuning.resident_blocks} * target.units;
    const int64_t lead = target.l2_bytes / 12 / tile_bytes; // for the latency of a busy memory
    return in_first_sweep(at_once, tuned.pass, schedule) + lead;
}

} // namespace

int64_t prefetchable_bytes(const Pass& pass, const Schedule& schedule) {
    return requested_bytes(pass, schedule) > 0 ? bytes_loaded_by(pass) : 0;
}

InputPrefetch::InputPrefetch(const TunedPass& tuned, const Schedule& schedule,
                             const BlockOrder& order, const Target& target, bool is_from_memory,
                             Code& code, Unit& unit)
    : schedule_(schedule), order_(order), code_(code), unit_(unit) {
    const Pass& pass = tuned.pass;
    const int64_t bytes = requested_bytes(pass, schedule);
    if (bytes == 0) {
        if (is_from_memory) choose_slab(tuned, target);
        return;
    }
    byte_strides_ = byte_strides_of(pass.load);
    if (pass.store.in_cluster) cluster_ = schedule.blocks() / groups_of(pass);
    share_ = bytes / cluster_;
    choose_asker(tuned, target, is_from_memory);
}

void InputPrefetch::choose_slab(const TunedPass& tuned, const Target& target) {
    // Blocks that start with what the last launch has left in L2 find much of their input there.
    const int64_t cached = order_.starts_at_end() ? target.l2_bytes * 3 / 2 : target.l2_bytes;
    if (bytes_loaded_by(tuned.pass) < cached || is_in_cluster(tuned.pass) ||
        !can_wait(tuned.tuning, schedule_))
        return;
    slab_ = slab_of(tuned.pass, schedule_);
    if (!slab_) return;
    asker_ = &schedule_.sweeps[1];
    ahead_ = distance_ahead(tuned, schedule_, target, slab_->tile_bytes()) + slab_->tiles / 2;
}

void InputPrefetch::choose_asker(const TunedPass& tuned, const Target& target,
                                 bool is_from_memory) {
    const auto& [pass, tuning] = tuned;
    const bool for_cluster = pass.store.in_cluster;
    const int64_t at_once = int64_t{tuning.resident_blocks} * target.units;

    // Blocks that share a unit hide one another's delays. If their tiles also fill much of L2, a
    // request that comes too early costs them more than one that holds up their loads. A function's
    // loads take too long for that.
    const bool is_crowded = !for_cluster && tuning.resident_blocks > 1 && !pass.load.function &&
                            at_once * share_ > target.l2_bytes / 4 && share_ >= large_tile;
    if (is_from_memory && can_wait(tuning, schedule_) && !is_crowded) {
        asker_ = &schedule_.sweeps[1];
        ahead_ = distance_ahead(tuned, schedule_, target, share_);
    } else if (pass.load.function && !for_cluster) {
        asker_ = &schedule_.sweeps.front(); // its loads take so long that a lead would be a loss
    } else if (is_from_memory && share_ >= large_tile) {
        asker_ = &schedule_.sweeps.front();
        ahead_ = target.l2_bytes / 32 / share_;
    }
}

void InputPrefetch::write(const Sweep& sweep) {
    if (asker_ != &sweep) return;
    const int64_t blocks = schedule_.blocks();
    if (ahead_ >= blocks) return;
    const Index block = order_.tile(ahead_);
    if (slab_)
        return code_.block(fmt::format("if ({} < gridDim.x)", code_.text(block)), [&] {
            prefetch_rows(*slab_, schedule_, block.within(0, blocks - 1), code_, unit_);
        });
    const Geometry geometry(schedule_, block.within(0, blocks - 1) / cluster_ * cluster_, {});
    // A partial tile would reach past the array.
    const Condition is_whole = geometry.is_within_array();
    if (is_whole.never()) return;
    const std::string tile = code_.text(
        geometry.sum(byte_strides_, geometry.corner(), sweep.before) + block % cluster_ * share_);
    unit_.need(Helper::prefetch);
    code_.line("{}prefetch_tile({}, (const char*)in + {}, {});", code_.prefix(is_whole),
               code_.text(block), tile, share_);
}

} // namespace solfft
