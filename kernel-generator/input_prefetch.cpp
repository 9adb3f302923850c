#include "kernel-generator/input_prefetch.h"

#include "support/arithmetic.h"

namespace solfft {

InputPrefetch::InputPrefetch(const TunedPass& tuned, const Schedule& schedule, const Target& target,
                             Code& code, Unit& unit)
    : schedule_(schedule), code_(code), unit_(unit), threads_(tuned.tuning.threads) {
    const Pass& pass = tuned.pass;
    const Port& port = pass.load;
    // Passes that share a launch are bound by L2, so more requests only slow them.
    if (pass.outermost || !(port.function || is_interleaved(port))) return;

    std::vector<int64_t> tile = pass.lengths;
    for (size_t dim = 0; dim < tile.size(); ++dim)
        if (!schedule.transformed[dim]) tile[dim] = schedule.widths[dim];
    const int64_t scalar = scalar_bytes(port.precision);
    const int64_t point_bytes = port.imaginary == Imaginary::absent ? scalar : 2 * scalar;
    if (span_bytes(port, tile) > product(tile) * point_bytes * 9 / 8) return;

    // A function's array has elements of its own size.
    const int64_t element = is_real_array(port) ? scalar : 2 * scalar;
    const int64_t stored = port.function ? port.function->element_bytes : element;
    for (const int64_t stride : port.strides)
        byte_strides_.push_back(stride * scalar / element * stored);
    array_bytes_ = span_bytes(port, pass.lengths) / element * stored;
    const int64_t tile_bytes = span_bytes(port, tile) / element * stored;

    // Nothing hides the loads of a block that has a unit to itself, so the one before starts them.
    // These limits are from timings: past them, data leaves L2 again before it is used.
    int64_t head = 0;
    if (tuned.tuning.resident_blocks == 1 && !tuned.tuning.half_lds && schedule.sweeps.size() > 2) {
        head = std::min(tile_bytes, target.l2_bytes / 6 / target.units);
        requests_.push_back({&schedule.sweeps.back() - 1, target.units, 0, head});
    }
    if (port.function && 3 * tile_bytes <= 2 * target.unit_lds)
        requests_.push_back({&schedule.sweeps.front(), 0, head, tile_bytes});
}

void InputPrefetch::write(const Sweep& sweep) {
    const Index thread = Index::named("thread", threads_ - 1);
    for (const auto& [when, ahead, from, to] : requests_) {
        if (when != &sweep) continue;
        unit_.need(Helper::prefetch);
        const Index block = Index::named("block", schedule_.blocks() - 1) + ahead;
        const Geometry geometry(schedule_, block.within(0, schedule_.blocks() - 1), thread);
        for (int64_t first = from; first < to; first += threads_ * line_bytes) {
            const Index in_tile = thread * line_bytes + first;
            const Index offset = geometry.tile_offset(byte_strides_) + in_tile;
            code_.when(Condition()
                           .below(block, schedule_.blocks())
                           .below(in_tile, to)
                           .below(offset, array_bytes_),
                       [&] { code_.line("prefetch((const char*)in + {});", code_.text(offset)); });
        }
    }
}

} // namespace solfft
