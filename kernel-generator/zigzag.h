#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// In a DCT's order, the two ends of an axis share their sectors. So the sweeps that load or store
/// such an axis work from both its ends at once, where that pays. If tiles share the axis out,
/// they then take their columns from both ends too.
void add_zigzags(const Pass& pass, Schedule& schedule);

/// Whether a tile has only one end of such an axis, and leaves the rest of its sectors to another.
bool takes_half_sectors(const Port& port, const Schedule& schedule);

} // namespace solfft
