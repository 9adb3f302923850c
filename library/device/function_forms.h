#pragma once

#include "kernel-generator/kernel.h"

#include <functional>

namespace solfft {

/// The instructions of a kernel's probe, and any constant, if it is compiled with these options.
using ProbeLength = std::function<int64_t(const std::vector<std::string>& options)>;

/// The compiler's options that keep a kernel's functions within the instruction cache. On an H100,
/// a copy of `cosf` for each of a thread's points can make the kernel take five times as long.
std::vector<std::string> function_forms(const Kernel& kernel, const ProbeLength& probe_length);

} // namespace solfft
