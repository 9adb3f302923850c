#pragma once

#include "kernel-generator/block_order.h"
#include "kernel-generator/cluster_writer.h"
#include "kernel-generator/generator.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// What a pass owes to the rest of its launch.
struct Duties {
    /// It takes a counter as well, and adds one to it as soon as its tile may be overwritten.
    bool frees_input = false;
    const Tiling* receiver = nullptr; ///< the next pass, if the array between is in a cluster
    /// Its input is too large for L2, so it prefetches for later blocks and minds their order.
    bool is_from_memory = false;
};

/// Writes the sweeps of a pass, and the exchanges through LDS between them.
void write_sweeps(const TunedPass& tuned, const Schedule& schedule, const LdsLayout& layout,
                  const BlockOrder& order, const Target& target, Duties duties, Code& code,
                  Unit& unit);

} // namespace solfft
