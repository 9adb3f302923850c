#pragma once

#include "kernel-generator/generator.h"

#include <span>

namespace solfft {

/// The cycles that a CPU spends on each vector of a tile to transform it with these radices.
double transform_cycles(std::span<const int> factors, const Target& target);

/// The expected time on a CPU of one pass, or of two that share a launch, in a plan that touches
/// `footprint` bytes. Infinite if they do not fit in a thread's scratch.
double vector_launch_us(std::span<const TunedPass> passes, double footprint, const Target& target);

} // namespace solfft
