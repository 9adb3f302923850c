#include "kernel-generator/input_prefetch.h"

#include "kernel-generator/occupancy.h"

namespace solfft {

InputPrefetch::InputPrefetch(const TunedPass& tuned, const Schedule& schedule, const Target& target,
                             Code& code, Unit& unit)
    : schedule_(schedule), code_(code), unit_(unit), threads_(tuned.tuning.threads) {
    const Pass& pass = tuned.pass;
    const Port& port = pass.load;
    // Passes that share a launch are bound by L2, so more requests only slow them.
    if (pass.outermost || port.bound || !(port.function || is_interleaved(port))) return;

    std::vector<int64_t> tile = pass.lengths;
    for (size_t dim = 0; dim < tile.size(); ++dim)
        if (!schedule.transformed[dim]) tile[dim] = schedule.widths[dim];
    const int64_t scalar = scalar_bytes(port.precision);
    if (span_bytes(port, tile) > moved_bytes(port, tile) * 9 / 8) return;

    // A function's array has elements of its own size.
    const int64_t element = is_real_array(port) ? scalar : 2 * scalar;
    const int64_t stored = port.function ? port.function->element_bytes : element;
    for (const int64_t stride : port.strides)
        byte_strides_.push_back(stride * scalar / element * stored);
    const int64_t tile_bytes = span_bytes(port, tile) / element * stored;

    // Little hides the loads of a unit with few blocks or threads, so those before start them. The
    // limits are from timings: past them, data leaves L2 again before it is used.
    const int64_t resident = tuned.tuning.resident_blocks;
    const auto sweeps = std::ssize(schedule.sweeps);
    const bool has_few_blocks = resident <= (port.function ? 4 : 1) && sweeps > 2;
    const bool has_few_threads =
        port.function && resident * threads_ <= target.unit_threads / 4 && sweeps > 1;
    const bool are_few =
        resident > 0 && !tuned.tuning.half_lds && (has_few_blocks || has_few_threads);
    const int64_t share_of_l2 = target.l2_bytes / target.units;
    const bool fits_whole =
        resident * tile_bytes <= (resident == 1 ? 3 * share_of_l2 / 10 : 2 * share_of_l2 / 9);
    // Otherwise a block asks for its own tile, unless that would come too late to help: then the
    // one before asks for a part.
    const bool is_huge = 3 * tile_bytes > 2 * target.unit_lds;
    const bool lacks_registers = thread_registers(threads_, 1, target) < 128;
    if (are_few && (fits_whole || (resident == 1 && (is_huge || lacks_registers))))
        request_ = {&schedule.sweeps[std::max<int64_t>(1, sweeps - 3)], resident * target.units,
                    fits_whole ? tile_bytes : share_of_l2 / 6};
    else if (port.function && !is_huge)
        request_ = {&schedule.sweeps.front(), 0, tile_bytes};
}

void InputPrefetch::write(const Sweep& sweep) {
    if (request_.sweep != &sweep) return;
    unit_.need(Helper::prefetch);
    const int64_t blocks = schedule_.blocks();
    const Index thread = Index::named("thread", threads_ - 1);
    const Index block = Index::named("block", blocks - 1) + request_.ahead;
    if (block.low() >= blocks) return;
    const Geometry geometry(schedule_, block.within(0, blocks - 1), thread);
    const Index tile = geometry.sum(byte_strides_, geometry.corner(), sweep.before);
    // The last tile may be partial, and reach past the array.
    code_.block(fmt::format("if (is_before_last({}))", code_.text(block)), [&] {
        for (int64_t first = 0; first < request_.bytes; first += threads_ * line_bytes) {
            const Index in_tile = thread * line_bytes + first;
            const std::string at = code_.text(tile + in_tile);
            code_.line("{}prefetch((const char*)in + {});",
                       code_.prefix(Condition().below(in_tile, request_.bytes)), at);
        }
    });
}

} // namespace solfft
