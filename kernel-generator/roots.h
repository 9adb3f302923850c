#pragma once

#include "kernel-generator/precision.h"

#include <complex>
#include <vector>

namespace solfft {

using Complex = std::complex<double>;
using LongComplex = std::complex<long double>;

/// exp(sign 2 pi i k / n), correctly rounded or very nearly, and exact on the axes.
Complex root(int64_t k, int64_t n, Sign sign);

/// The same before it is rounded, for constants that are computed from it.
LongComplex long_root(int64_t k, int64_t n, Sign sign);

/// The forward DFT on the host, for the spectra that kernels read. Meant for smooth lengths.
std::vector<Complex> host_dft(std::vector<Complex> data);

} // namespace solfft
