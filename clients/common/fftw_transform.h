#pragma once

#include "plan/problem.h"

#include <functional>

namespace solfft {

/// A function that runs FFTW from one host array to another, on any thread. `problem` is
/// interleaved, unscaled and stored as `Real`. Planning without `measure` touches neither array.
/// A c2r transform overwrites its input.
template <class Real>
std::function<void(void*, void*)> plan_fftw(const Problem& problem, void* input, void* output,
                                            int threads = 1, bool measure = false);

/// Transforms `data` in place on all cores. It is laid out as packed() gives it in place. Whatever
/// a Hermitian spectrum cannot hold is dropped as NumPy drops it.
template <class Real>
void transform_packed(const Problem& problem, Real* data);

} // namespace solfft
