#pragma once

// The three ways in which a GPU kernel deals its passes to blocks. Tunings must be effective.

#include "kernel-generator/generator.h"

namespace solfft {

/// A block for each tile.
Kernel lone_launch(const TunedPass& tuned, const Target& target);

/// The blocks of a cluster take one group through all the passes, and keep it in their LDS.
Kernel cluster_launch(std::span<const TunedPass> passes, const Target& target);

/// A block for each tile of each pass, which finds its input in L2.
Kernel shared_launch(std::span<const TunedPass> passes, Pipeline pipeline, const Target& target);

} // namespace solfft
