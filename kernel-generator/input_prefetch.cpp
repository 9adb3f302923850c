#include "kernel-generator/input_prefetch.h"

#include "kernel-generator/occupancy.h"

namespace solfft {
namespace {

constexpr int64_t least_plain_tile = 16 << 10; ///< bytes; smaller ones hide one another

/// A function's other loads take registers, and an interleaved row takes twice its share of L1.
bool loads_slowly(const Port& port) { return port.function || is_interleaved(port); }

/// Whether a window, and not the strides alone, says where a tile starts.
bool moves_tiles(const Window& window, const Schedule& schedule) {
    for (size_t dim = 0; dim < window.index.size(); ++dim)
        if (window.index[dim] != 0 && !schedule.transformed[dim]) return true;
    return false;
}

/// Little hides the slow loads of a unit with few blocks or threads, so the blocks before them had
/// better ask. The limits are from timings: past them, data leaves L2 again before it is used.
bool asks_ahead(const TunedPass& tuned, int64_t sweeps, int64_t tile_bytes, const Target& target) {
    const Port& port = tuned.pass.load;
    const int64_t resident = tuned.tuning.resident_blocks;
    const int64_t share_of_l2 = target.l2_bytes / target.units;
    if (!loads_slowly(port) || resident == 0 || tuned.tuning.half_lds) return false;
    if (resident == 1)
        return sweeps > 2 && is_real_array(port) && tile_bytes <= 3 * share_of_l2 / 10;
    const bool has_few_blocks = resident <= 4 && sweeps > 2;
    const bool has_few_threads =
        resident * tuned.tuning.threads <= target.unit_threads / 4 && sweeps > 1;
    return port.function && (has_few_blocks || has_few_threads) &&
           resident * tile_bytes <= 2 * share_of_l2 / 9;
}

} // namespace

InputPrefetch::InputPrefetch(const TunedPass& tuned, const Schedule& schedule, int64_t lds_bytes,
                             const Target& target, Code& code, Unit& unit)
    : schedule_(schedule), code_(code), unit_(unit) {
    const Pass& pass = tuned.pass;
    const Port& port = pass.load;
    // Passes that share a launch are bound by L2, so more requests only slow them. They also slow
    // a tile that takes all the LDS.
    const bool for_cluster = pass.store.in_cluster;
    if ((pass.outermost && !for_cluster) || port.in_cluster || port.bound || port.fold ||
        l1_scarcity(lds_bytes, 1, target) == 1)
        return;

    // The tiles of a cluster may be columns, but together they are whole transforms.
    std::vector<int64_t> tile = pass.lengths;
    for (int dim = 0; dim < std::ssize(tile); ++dim)
        if (for_cluster ? dim == pass.outermost : !schedule.transformed[dim])
            tile[dim] = schedule.widths[dim];
    for (const Window& window : port.windows)
        if (!for_cluster && moves_tiles(window, schedule)) return;
    if (span_bytes(port, tile) > moved_bytes(port, tile) * 9 / 8) return;

    // A function's array has elements of its own size.
    const int64_t scalar = scalar_bytes(port.precision);
    const int64_t element = is_real_array(port) ? scalar : 2 * scalar;
    const int64_t stored = port.function ? port.function->element_bytes : element;
    for (const int64_t stride : port.strides)
        byte_strides_.push_back(stride * scalar / element * stored);
    tile_bytes_ = span_bytes(port, tile) / element * stored;

    const auto sweeps = std::ssize(schedule.sweeps);
    const bool is_from_memory = moved_bytes(port, pass.lengths) > target.l2_bytes;
    if (tile_bytes_ < line_bytes) return;
    // Memory's latency is hidden by a lead that is far too short for data to leave L2 again.
    const int64_t lead_bytes = target.l2_bytes / 32;
    if (for_cluster) {
        if (!is_from_memory || !pass.outermost) return;
        asker_ = &schedule.sweeps.front();
        cluster_ = schedule.blocks() / groups_of(pass);
        ahead_ = lead_bytes * cluster_ / tile_bytes_;
    } else if (asks_ahead(tuned, sweeps, tile_bytes_, target)) {
        asker_ = &schedule.sweeps[std::max<int64_t>(1, sweeps - 3)];
        ahead_ = int64_t{tuned.tuning.resident_blocks} * target.units;
    } else if (port.function) {
        asker_ = &schedule.sweeps.front(); // its loads take so long that a lead would be a loss
    } else if (is_from_memory && tile_bytes_ >= least_plain_tile) {
        asker_ = &schedule.sweeps.front();
        ahead_ = lead_bytes / tile_bytes_;
    }
}

void InputPrefetch::write(const Sweep& sweep) {
    if (asker_ != &sweep) return;
    const int64_t blocks = schedule_.blocks();
    const Index block = Index::named("block", blocks - 1) + ahead_;
    if (block.low() >= blocks) return;
    const Geometry geometry(schedule_, block.within(0, blocks - 1) / cluster_ * cluster_, {});
    // A partial tile would reach past the array.
    const Condition is_whole = geometry.is_within_array();
    if (is_whole.never()) return;
    const int64_t share = tile_bytes_ / cluster_;
    const std::string tile = code_.text(
        geometry.sum(byte_strides_, geometry.corner(), sweep.before) + block % cluster_ * share);
    unit_.need(Helper::prefetch);
    code_.line("{}prefetch_tile({}, (const char*)in + {}, {});", code_.prefix(is_whole),
               code_.text(block), tile, share);
}

} // namespace solfft
