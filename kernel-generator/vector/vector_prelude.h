#pragma once

#include "kernel-generator/precision.h"

#include <span>
#include <string>

namespace solfft {

/// The type `cplx` as a vector of `lanes` complex numbers, its arithmetic, and its loads and stores
/// for the `stored` formats.
std::string vector_prelude(Precision arithmetic, int lanes, std::span<const Precision> stored);

} // namespace solfft
