#pragma once

#include "device/device.h"

namespace solfft {

struct EmulatorOptions {
    /// Runs blocks, and the threads between two barriers, from last to first. A kernel that lacks
    /// a barrier, or half of a cluster's, goes wrong in at least one of the two orders.
    bool reversed = false;
    /// Compiles kernels with AddressSanitizer, so that an access outside LDS or an allocation ends
    /// the process with a report. The program need not be instrumented, but it must hold the
    /// sanitizer's runtime: link it with the CMake target solfft_asan_runtime.
    bool address_sanitizer = false;
    /// The limits to present. Its dialect is ignored: the emulator's is always portable.
    Target target = {.arch = "emulator"};
};

/// A new device that runs a kernel's HIP text on the CPU, with one fiber for each GPU thread. Its
/// memory is host memory, and work is complete when the call that enqueues it returns.
std::shared_ptr<Device> open_emulator(const EmulatorOptions& options = {});

} // namespace solfft
