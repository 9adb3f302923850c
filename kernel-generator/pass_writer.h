#pragma once

#include "kernel-generator/sweep_writer.h"

namespace solfft {

/// A pass as a function of (in, in_imag, out, out_imag, buffers, block).
struct PassFunction {
    std::string source;
    int64_t lds_bytes;
    Tiling tiling;

    int64_t blocks() const { return tiling.schedule.blocks(); }
};

/// The tuning must be the effective one.
PassFunction write_pass(const std::string& name, const TunedPass& tuned, const Target& target,
                        Unit& unit, Duties duties = {});

} // namespace solfft
