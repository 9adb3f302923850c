#pragma once

#include "device/device.h"

#include <string>

namespace solfft {

struct CompiledKernel {
    std::string code; ///< an AMD code object, a cubin or a shared object
    KernelResources resources;
    int64_t lds_bytes = 0; ///< static and dynamic together
};

/// Compiles for a GPU that need not be present, through the cache on disk, where a device of that
/// architecture later finds the result. `target` comes from target_for_arch. Any thread may call.
CompiledKernel compile_for(const Kernel& kernel, const Target& target);

/// The same for a card that is present. Its architecture need not be in our table, but its code
/// must come from a release of ROCm or CUDA no newer than its driver's.
CompiledKernel compile_with(const Kernel& kernel, const Target& target, int newest_release);

} // namespace solfft
