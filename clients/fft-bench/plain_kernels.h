#pragma once

#include "kernel-generator/kernel.h"
#include "kernel-generator/target.h"
#include "plan/problem.h"

namespace solfft {

// The kernels that a user writes round a library's transforms, with a thread for each element. All
// their arrays are packed.

/// Multiplies the spectra in `out` by `filter`, and by the scale over the number of points.
Kernel multiply_kernel(const Problem& convolution, const Target& target);

/// From the input's ranges in `in` to whole axes in `out`, with zeros.
Kernel pad_kernel(const Problem& problem, const Target& target);

/// From whole axes in `in` to the output's ranges in `out`.
Kernel crop_kernel(const Problem& problem, const Target& target);

} // namespace solfft
