#pragma once

#include "kernel-generator/precision.h"

#include <functional>
#include <string>

namespace solfft {

/// The definition of a function `name` that replaces its `radix` arguments by their DFT.
/// `smaller` gives the name of the function for a smaller radix.
std::string derive_butterfly(const std::string& name, int radix, Sign sign,
                             const std::function<std::string(int)>& smaller);

/// The instructions in that function, with a multiplication and an addition fused into one.
int butterfly_instructions(int radix);

} // namespace solfft
