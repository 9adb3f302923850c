#pragma once

#include "common/workbench.h"

namespace solfft {

/// Another way to do a problem, to be timed beside ours.
struct Peer {
    std::shared_ptr<Device> device; ///< whose memory it works in and whose clock times it
    int64_t work_bytes = 0;
    /// Readies it to run on a bench of that device.
    std::function<Runner(Workbench&)> runner;
};

/// Loads cuFFT on first use. Throws Status::unsupported where it cannot do the problem.
Peer plan_cufft_peer(const Problem& problem, const std::shared_ptr<Device>& device);

/// FFTW in the problem's own precision, on as many threads as the cpu device has.
Peer plan_fftw_peer(const Problem& problem, bool measure);

/// Plans one of a library's own transforms: no convolution, and no ranges.
using PlanTransform = std::function<Peer(const Problem&)>;

/// What a user of that library would write: its transforms, with plain kernels on `device` that
/// pad, multiply and crop.
Peer plan_unfused(const Problem& problem, const std::shared_ptr<Device>& device,
                  const PlanTransform& transform);

} // namespace solfft
