#include "fft-bench/measure.h"

#include <chrono>

namespace solfft {
namespace {

/// An error ends one trial, and the suite goes on.
void attempt(BenchTrial& trial, const std::function<void()>& step) {
    try {
        if (trial.failure.empty()) step();
    } catch (const std::exception& error) {
        trial.failure = error.what();
    }
}

/// What the problem would cost with nothing fused into it. For a DCT or DST that is r2c.
Problem plain_problem(const Problem& fused) {
    Problem problem = without_functions(fused);
    if (problem.kind != Kind::r2r) return has_ranges(problem) ? without_ranges(problem) : problem;
    problem.kind = Kind::r2c;
    problem.orthogonal = false;
    for (Dim& axis : problem.axes)
        axis = {axis.n};
    return packed(problem);
}

Peer plan_own_peer(const Problem& problem, const std::shared_ptr<Device>& device,
                   const PlanOptions& options) {
    const auto executable = std::make_shared<const Executable>(
        choose_plan(problem, device->target(), options).plan, device, WorkOwner::caller);
    return {device, executable->plan().work_bytes,
            [executable](Workbench& bench) { return bench.runner(*executable); }};
}

void check(BenchTrial& trial, Workbench& bench, const Runner& peer, Workbench& peer_bench) {
    const Problem& problem = trial.named.problem;
    std::optional<Reference> reference(problem);
    trial.verdict = reference->check(*trial.executable, bench);
    if (!peer) return;
    // Other libraries promise nothing for a half spectrum that is not quite Hermitian.
    if (trial.peer_problem != problem || problem.kind == Kind::c2r ||
        problem.kind == Kind::real_convolution)
        reference.emplace(trial.peer_problem, InputOptions{.hermitian = true});
    trial.peer_error = reference->check(peer, peer_bench).error;
}

void time(BenchTrial& trial, Workbench& bench, const Runner& peer, Workbench& peer_bench,
          const UserData& user) {
    const Problem& problem = trial.named.problem;
    const Runner ours =
        UserBuffers(user, problem, bench.device()).given_to(bench.runner(*trial.executable));
    std::vector contenders = {bench.contender(problem, ours), bench.copy_contender(problem)};
    if (peer) contenders.push_back(peer_bench.contender(trial.peer_problem, peer));
    const std::vector<double> times = median_times_us(contenders);
    trial.time_us = times[0];
    trial.copy_us = times[1];
    if (peer) trial.peer_us = times[2];
}

} // namespace

BenchTrial prepare(const NamedProblem& named, const std::shared_ptr<Device>& device,
                   const BenchSettings& settings) {
    BenchTrial trial{.named = named};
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
        trial.peer_problem = named.problem;
        if (settings.peer == "plain") trial.peer_problem = plain_problem(named.problem);
        if (settings.peer == "bare") trial.peer_problem = without_functions(named.problem);
        if (settings.peer == "plain" || settings.peer == "bare")
            trial.peer = plan_own_peer(trial.peer_problem, device, settings.plan);
        if (settings.peer == "cufft") trial.peer = plan_cufft_peer(named.problem, device);
        if (settings.peer == "fftw") trial.peer = plan_fftw_peer(named.problem, settings.time);
    });
    return trial;
}

void measure(BenchTrial& trial, Workbench& bench, const BenchSettings& settings) {
    attempt(trial, [&] {
        std::optional<Workbench> elsewhere;
        if (trial.peer && trial.peer->device.get() != &bench.device())
            elsewhere.emplace(trial.peer->device);
        Workbench& peer_bench = elsewhere ? *elsewhere : bench;
        const Runner peer = trial.peer ? trial.peer->runner(peer_bench) : nullptr;
        if (settings.check) check(trial, bench, settings.check_peer ? peer : nullptr, peer_bench);
        if (settings.time) time(trial, bench, peer, peer_bench, settings.user);
    });
}

} // namespace solfft
