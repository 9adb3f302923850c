#pragma once

#include "kernel-generator/kernel.h"
#include "kernel-generator/target.h"

#include <string_view>

namespace solfft {

struct Architecture {
    Target target; ///< of its best-known card
    /// The major releases of ROCm or CUDA whose compilers know it.
    int first_release = 0;
    int last_release = 99;
};

/// Null if the table has no such name.
const Architecture* find_architecture(std::string_view name);

/// Throws Status::unsupported if a block of the kernel needs more than the target has.
void check_limits(const Kernel& kernel, const Target& target);

} // namespace solfft
