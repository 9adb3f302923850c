#include "kernel-generator/discard.h"

namespace solfft {
namespace {

/// A tile in memory, in scalars.
struct Runs {
    int64_t length, count = 1, pitch = 0;
    std::optional<int> tiled; ///< the dimension whose end cuts the runs of its last tile short
};

/// Whether a tile covers the places that its start and its widths would give it. One that is
/// two-ended does only if the array has its columns in turn from either end.
bool keeps_tiles_in_place(const Port& port, const Schedule& schedule) {
    if (port.windows.empty()) return !schedule.two_ended;
    const Window& window = port.windows.front();
    const std::optional<int> dim = whole_dim(window);
    return port.windows.size() == 1 && is_interleaved(window) && dim &&
           (schedule.two_ended ? dim == schedule.two_ended : schedule.transformed[*dim]);
}

std::optional<Runs> runs_of(const Pass& pass, const Schedule& schedule) {
    const Port& port = pass.load;
    if (!port.bounds.empty() || port.fold || !holds_pairs(port, pass.lengths) ||
        !keeps_tiles_in_place(port, schedule))
        return std::nullopt;
    Runs runs{2};
    for (const int dim : dims_by_stride(pass, port)) {
        const int64_t stride = port.strides[dim];
        const int64_t width = schedule.transformed[dim] ? pass.lengths[dim] : schedule.widths[dim];
        const bool is_even = pass.lengths[dim] % width == 0;
        if (width == 1) continue;
        if (stride == runs.length && runs.count == 1) {
            runs.length *= width;
            if (!is_even) runs.tiled = dim;
        } else if (is_even && (runs.count == 1 || stride == runs.count * runs.pitch)) {
            if (runs.count == 1) runs.pitch = stride;
            runs.count *= width;
        } else {
            return std::nullopt;
        }
    }
    return runs;
}

} // namespace

void discard_input(const TunedPass& tuned, const Schedule& schedule, const Geometry& geometry,
                   Code& code, Unit& unit) {
    const Pass& pass = tuned.pass;
    const std::optional<Runs> runs = runs_of(pass, schedule);
    if (!runs) return;
    const Element corner = geometry.corner();
    const TileState& state = schedule.sweeps.front().before;
    std::string length = std::to_string(runs->length);
    if (const auto dim = runs->tiled) {
        const int64_t last_width = pass.lengths[*dim] % schedule.widths[*dim];
        const Index start = geometry.coordinate(corner, *dim, state);
        length = fmt::format("{} < {} ? {} : {}", code.text(start), pass.lengths[*dim] - last_width,
                             length, last_width * pass.load.strides[*dim]);
    }
    unit.need(Helper::discard);
    code.line("discard(in + {}, {}, {}, {}, {});",
              code.text(geometry.sum(pass.load.strides, corner, state)), length, runs->count,
              runs->pitch, tuned.tuning.threads);
}

} // namespace solfft
