#pragma once

#include "device/device.h"

namespace solfft {

struct CpuOptions {
    int threads = 0; ///< 0 takes SOLFFT_THREADS, and then all the cores that the process may use
    /// For tests of narrower machines than this one: the compiler's name for one, and its vectors.
    std::string march = "native";
    int vector_bytes = 0;
};

/// A new device that runs vector code on the host's cores. Its memory is host memory, and work is
/// complete when the call that enqueues it returns.
std::shared_ptr<Device> open_cpu(const CpuOptions& options = {});

} // namespace solfft
