#include "fft-bench/measure.h"

#include <chrono>

namespace solfft {
namespace {

/// An error ends one trial, and the suite goes on.
void attempt(Trial& trial, const std::function<void()>& step) {
    try {
        if (trial.failure.empty()) step();
    } catch (const std::exception& error) {
        trial.failure = error.what();
    }
}

void check(Trial& trial, Workbench& bench, const Runner& peer, Workbench& peer_bench) {
    const Problem& problem = trial.named.problem;
    std::optional<Reference> reference(problem);
    trial.verdict = reference->check(*trial.executable, bench);
    if (!peer) return;
    // Other libraries promise nothing for input that is not quite Hermitian.
    if (problem.kind == Kind::c2r) reference.emplace(problem, InputOptions{.hermitian = true});
    trial.peer_error = reference->check(peer, peer_bench).error;
}

void time(Trial& trial, Workbench& bench, const Runner& peer, Workbench& peer_bench) {
    const Problem& problem = trial.named.problem;
    std::vector contenders = {bench.contender(problem, bench.runner(*trial.executable)),
                              bench.copy_contender(problem)};
    if (peer) contenders.push_back(peer_bench.contender(problem, peer));
    const std::vector<double> times = median_times_us(contenders);
    trial.time_us = times[0];
    trial.copy_us = times[1];
    if (peer) trial.peer_us = times[2];
}

} // namespace

Trial prepare(const NamedProblem& named, const std::shared_ptr<Device>& device,
              const Settings& settings) {
    Trial trial{.named = named};
    attempt(trial, [&] {
        const auto start = std::chrono::steady_clock::now();
        ChosenPlan chosen = choose_plan(named.problem, device->target(), settings.plan);
        trial.executable.emplace(std::move(chosen.plan), device, WorkOwner::caller);
        const auto elapsed = std::chrono::steady_clock::now() - start;
        trial.plan_ms = std::chrono::duration<double, std::milli>(elapsed).count();
        trial.origin = chosen.origin;
        trial.reason = chosen.reason;

        if (settings.time)
            trial.copy = device->load(generate_copy(copy_bytes(named.problem), device->target()));
        if (batch(named.problem) == 0) return; // the peers refuse to do nothing
        if (settings.peer == "cufft") trial.peer = plan_cufft_peer(named.problem, device);
        if (settings.peer == "fftw") trial.peer = plan_fftw_peer(named.problem, settings.time);
    });
    return trial;
}

void measure(Trial& trial, Workbench& bench, const Settings& settings) {
    attempt(trial, [&] {
        std::optional<Workbench> elsewhere;
        if (trial.peer && trial.peer->device.get() != &bench.device())
            elsewhere.emplace(trial.peer->device);
        Workbench& peer_bench = elsewhere ? *elsewhere : bench;
        const Runner peer = trial.peer ? trial.peer->runner(peer_bench) : nullptr;
        if (settings.check) check(trial, bench, settings.check_peer ? peer : nullptr, peer_bench);
        if (settings.time) time(trial, bench, peer, peer_bench);
    });
}

} // namespace solfft
