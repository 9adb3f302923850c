#pragma once

#include "plan/problem.h"
#include "solution_map/solution_map.h"

namespace solfft {

/// A small problem that runs one kernel by itself, whether or not a root reaches it.
struct Exercise {
    Problem problem; ///< laid out as the kernel's scheme says, and ending in a partial tile
    Recipe recipe;   ///< its first pass is the kernel
};

/// `kernel` must have passed its checks and have a known scheme.
Exercise exercise_for(const KernelNode& kernel);

/// The kernels that have a known scheme, in the file's order.
std::vector<Place> kernels_of(const SolutionMap& map);

/// The first of `kernels` of each kind: scheme, fused step, and each flag that changes the code.
std::vector<Place> one_of_each_kind(const std::vector<Place>& kernels);

} // namespace solfft
