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

/// The tuning must be the effective one. A pass that `frees_input` takes a counter as well, and
/// adds one to it as soon as its tile may be overwritten.
PassFunction write_pass(const std::string& name, const TunedPass& tuned, const Target& target,
                        Unit& unit, bool frees_input = false);

} // namespace solfft
