#pragma once

#include "kernel-generator/target.h"
#include "plan/problem.h"

namespace solfft {

/// For a canonical convolution by samples, the few ways to compute it in segments that are worth
/// planning. Short segments make fewer trips through memory, and a lone long one spares an awkward
/// length Bluestein's algorithm.
std::vector<Problem> likely_segmentations(const Problem& problem, const Target& target);

} // namespace solfft
