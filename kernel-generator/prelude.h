#pragma once

#include "kernel-generator/unit.h"

#include <string_view>

namespace solfft {

/// KernelArguments, as the type `Buffers`.
std::string_view arguments_prelude();

/// The types `real` and `cplx`, and complex arithmetic.
std::string arithmetic_prelude(Precision arithmetic);

/// A helper as a dialect spells it. This is the only place where kernels differ between vendors.
std::string helper_prelude(Helper helper, Dialect dialect);

} // namespace solfft
