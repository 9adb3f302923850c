#pragma once

#include "kernel-generator/generator.h"

namespace solfft {

/// A CPU kernel's entry point. It runs the blocks from `first` up to `end`, with Kernel::lds_bytes
/// of scratch that are aligned to a cache line.
using VectorEntry = void(const KernelArguments* arguments, void* scratch, int first, int end);

/// effective_tuning for a CPU. There `threads` counts a vector's lanes, and `streaming` prefetches.
Tuning vector_tuning(Tuning tuning, Precision arithmetic, const Target& target);

/// The bytes that one group spans in a pass's output.
int64_t group_bytes(const Pass& pass);

/// C++ for a launch. Kernel::threads is the most threads that its blocks are worth sharing among.
/// If there are several passes, a block takes one group through all of them, and keeps the array
/// between them in its scratch.
Kernel generate_vector(std::span<const TunedPass> passes, const Target& target);

} // namespace solfft
