#pragma once

#include "kernel-generator/unit.h"
#include "kernel-generator/vector/prefetch.h"
#include "kernel-generator/vector/vector_schedule.h"

namespace solfft {

/// What a tile's loops prefetch. The tile is number `part` of the `parts` that share the task.
struct Lookahead {
    std::vector<Prefetch> boxes;
    Index part;
    int64_t parts = 1;
};

/// The input, the output and any samples of the tile after `block`.
std::vector<Prefetch> next_tile(const VectorSchedule& plan, const Index& block);

/// Writes the loops of one tile, in terms of in, in_imag, out, out_imag, filter, tables,
/// scratch and the arguments b.
void write_tile(const VectorSchedule& plan, const Index& block, const Lookahead& lookahead,
                Code& code, Unit& unit);

} // namespace solfft
