#pragma once

#include "kernel-generator/kernel.h"

#include <cstddef>

namespace solfft {

/// Where a GPU thread is. The emulator's prelude declares the same layout.
struct ThreadPosition {
    unsigned thread = 0;
    unsigned block = 0;
    unsigned blocks = 0; ///< of the launch
    void* lds = nullptr;
    void* const* cluster_lds = nullptr; ///< of each block in its cluster
};

struct FiberLaunch {
    void (*entry)(KernelArguments) = nullptr;
    int threads = 0;
    int cluster = 1;
    int64_t lds_bytes = 0;
    bool reversed = false;
};

/// No function of a kernel may need more stack than this.
constexpr size_t largest_fiber_frame = 256 << 10;

/// Runs each block with one fiber for each thread. A long launch uses all cores. If a thread has
/// called fiber_misalignment, it throws Status::device_failed once all have ended.
void run_on_fibers(const FiberLaunch& launch, int64_t blocks, const KernelArguments& arguments);

/// For the kernel that is running to call.
const ThreadPosition* fiber_position();
void fiber_barrier();
/// The two halves of a cluster's barrier. Threads meet at the second, or at the first if the launch
/// is reversed, so that either shows if it is out of place.
void fiber_cluster_arrive();
void fiber_cluster_wait();
void fiber_misalignment();

} // namespace solfft
