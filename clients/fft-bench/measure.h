#pragma once

#include "common/reference.h"
#include "common/suite.h"
#include "common/user_data.h"
#include "fft-bench/peer.h"
#include "runtime/choose_plan.h"

#include <optional>

namespace solfft {

/// What to find out about each problem.
struct BenchSettings {
    PlanOptions plan;
    std::string peer; ///< cufft, fftw, plain, bare or empty
    bool check = false;
    bool check_peer = true; ///< if there is a check and a peer
    bool time = true;
    UserData user;
};

/// One problem's plans, and all that is known of them so far.
struct BenchTrial {
    NamedProblem named;
    std::string failure; ///< the error that cut it short

    std::optional<Executable> executable;
    Origin origin = Origin::planner;
    std::string reason;
    double plan_ms = 0;
    std::optional<Peer> peer;
    Problem peer_problem;                     ///< ours, unless the peer is plain or bare
    std::shared_ptr<const LoadedKernel> copy; ///< only keeps it compiled

    std::optional<Verdict> verdict;
    std::optional<double> peer_error, time_us, copy_us, peer_us;

    bool passed() const { return failure.empty() && (!verdict || verdict->passed()); }
};

/// Plans and compiles. It needs no bench, so any number of threads can do it at once.
BenchTrial prepare(const NamedProblem& named, const std::shared_ptr<Device>& device,
                   const BenchSettings& settings);

/// Checks and times a prepared trial.
void measure(BenchTrial& trial, Workbench& bench, const BenchSettings& settings);

} // namespace solfft
