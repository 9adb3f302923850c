#pragma once

#include "kernel-generator/generator.h"
#include "kernel-generator/lds_layout.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// A pass as a function of (in, in_imag, out, out_imag, buffers, block).
struct PassFunction {
    std::string source;
    int64_t blocks;
    int64_t lds_bytes;
};

/// The tuning must be the effective one.
PassFunction write_pass(const std::string& name, const TunedPass& tuned, const Target& target,
                        Unit& unit);

} // namespace solfft
