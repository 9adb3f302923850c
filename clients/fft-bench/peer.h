#pragma once

#include "common/workbench.h"

namespace solfft {

/// Another library's plan for a problem.
struct Peer {
    std::shared_ptr<Device> device; ///< whose memory it works in and whose clock times it
    int64_t work_bytes = 0;
    /// Readies it to run on a bench of that device.
    std::function<Runner(Workbench&)> runner;
};

/// Loads cuFFT on first use. Throws Status::unsupported where it cannot do the problem.
Peer plan_cufft_peer(const Problem& problem, std::shared_ptr<Device> device);

/// FFTW in the problem's own precision, on as many threads as the cpu device has.
Peer plan_fftw_peer(const Problem& problem, bool measure);

} // namespace solfft
