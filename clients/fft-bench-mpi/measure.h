#pragma once

#include "fft-bench-mpi/trial.h"

namespace solfft::mpi {

struct Settings {
    std::string boxes = "slabs", transport = "auto", peer, device;
    bool transposed = false, check = false, time = true;
    int threads = 1;
    int64_t slice_bytes = 0;
};

/// Medians, in microseconds. A run takes as long as its slowest rank; its parts are means.
struct Times {
    double total = 0, compute = 0, exchange = 0;
    std::optional<double> peer;
};

struct Result {
    std::string device, explanation; ///< rank 0's
    int exchanges = 0;
    double plan_ms = 0;
    Memory memory; ///< of the rank that needs the most for its share
    std::optional<Verdict> verdict;
    std::optional<Times> times;
};

/// Collective.
Result measure(const Communicator& comm, const Problem& problem, const Settings& settings);

} // namespace solfft::mpi
