#pragma once

#include "plan/problem.h"

#include <functional>

namespace solfft {

/// A function that runs FFTW from one host array to another, on any thread. `problem` is
/// one that FFTW has, interleaved, unscaled and stored as `Real`. Planning without `measure`
/// touches neither array. A c2r transform overwrites its input.
template <class Real>
std::function<void(void*, void*)> plan_fftw(const Problem& problem, void* input, void* output,
                                            int threads = 1, bool measure = false);

/// The scalars from one row to the next in the arrays of the functions below, which are dense, hold
/// whole axes, and have room in each row for its transform.
int64_t row_pitch(const Problem& problem);

/// Transforms `data` in place on all cores. Whatever a Hermitian spectrum cannot hold is dropped as
/// NumPy drops it.
template <class Real>
void transform_packed(const Problem& problem, Real* data);

/// The same for a convolution. `spectra` has a complex one for each filter.
template <class Real>
void convolve_packed(const Problem& problem, Real* data, const Real* spectra);

} // namespace solfft
