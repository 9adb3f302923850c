#pragma once

#include "kernel-generator/cluster_writer.h"
#include "kernel-generator/generator.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// A pass as a function of (in, in_imag, out, out_imag, buffers, block).
struct PassFunction {
    std::string source;
    int64_t lds_bytes;
    Tiling tiling;

    int64_t blocks() const { return tiling.schedule.blocks(); }
};

/// What a pass owes to the rest of its launch.
struct Duties {
    /// It takes a counter as well, and adds one to it as soon as its tile may be overwritten.
    bool frees_input = false;
    const Tiling* receiver = nullptr; ///< the next pass, if the array between is in a cluster
    /// Its input is too large for L2, so it prefetches for later blocks and minds their order.
    bool is_from_memory = false;
};

/// The tuning must be the effective one.
PassFunction write_pass(const std::string& name, const TunedPass& tuned, const Target& target,
                        Unit& unit, Duties duties = {});

} // namespace solfft
