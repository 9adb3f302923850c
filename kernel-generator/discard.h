#pragma once

#include "kernel-generator/generator.h"
#include "kernel-generator/round.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// Tells the cache that a block's input, which it has read, need never be written back to memory.
/// Writes nothing unless the tile is evenly spaced runs that no other block reads.
void discard_input(const TunedPass& tuned, const Schedule& schedule, const Geometry& geometry,
                   Code& code, Unit& unit);

} // namespace solfft
