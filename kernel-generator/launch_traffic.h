#pragma once

#include "kernel-generator/generator.h"

namespace solfft {

/// What the first pass of a launch loads, with any samples of a filter, and the last one stores.
int64_t launch_bytes(std::span<const TunedPass> passes);

/// Whether a launch has more data than stays in L2. Only then is it worth prefetching its input or
/// staggering its blocks.
bool waits_for_memory(std::span<const TunedPass> passes, const Target& target);

} // namespace solfft
