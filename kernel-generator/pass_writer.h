#pragma once

#include "kernel-generator/generator.h"
#include "kernel-generator/lds_layout.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// A pass as a function of (in, in_imag, out, out_imag, tables, block).
struct PassFunction {
    std::string source;
    int64_t blocks;
    int64_t lds_bytes;
};

/// The LDS that a tile may grow to by padding without costing a unit more than a few of its blocks.
int64_t lds_allowance(int64_t dense_bytes, const Tuning& tuning, const Target& target);

/// The tuning must be the effective one.
PassFunction write_pass(const std::string& name, const TunedPass& pass, const Target& target,
                        Unit& unit);

} // namespace solfft
