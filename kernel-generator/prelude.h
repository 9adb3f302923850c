#pragma once

#include "kernel-generator/unit.h"

#include <string_view>

namespace solfft {

/// The types `real`, `cplx` and `Buffers`, and complex arithmetic.
std::string arithmetic_prelude(Precision arithmetic);

/// A helper as a dialect spells it. This is the only place where kernels differ between vendors.
std::string_view helper_prelude(Helper helper, Dialect dialect);

} // namespace solfft
