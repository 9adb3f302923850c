#include "common/command_line.h"
#include "fft-bench-mpi/measure.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <iostream>

namespace solfft::mpi {
namespace {

/// The most that is checked without being asked.
constexpr int64_t small_points = 1 << 21;

struct Options {
    Settings settings;
    std::optional<bool> check;
    bool explain = false, json = false;
};

void add_options(CLI::App& app, Options& options) {
    Settings& settings = options.settings;
    const auto add_choice = [&](const char* name, std::string& value,
                                const std::vector<std::string>& words, const char* help) {
        return app.add_option(name, value, help)->transform(CLI::IsMember(words, CLI::ignore_case));
    };
    add_choice("--boxes", settings.boxes, {"slabs", "pencils", "bricks"},
               "How both sides are divided. Default: slabs");
    app.add_flag("--transposed", settings.transposed,
                 "The spectrum has its first axis whole, which saves an exchange");
    add_choice("--transport", settings.transport, {"auto", "device", "staged"},
               "Give MPI device buffers, or copies on the host. Default: ask MPI");
    app.add_option("--slice-bytes", settings.slice_bytes, "The most that a rank handles at once")
        ->check(CLI::NonNegativeNumber);
    app.add_option("--threads", settings.threads,
                   "Threads for each rank, on the cpu device and in FFTW. Default: 1")
        ->envname("SOLFFT_THREADS")
        ->check(CLI::Range(1, 1024));
    auto* check = app.add_flag_callback(
        "--check", [&] { options.check = true; }, "Compare with FFTW, which rank 0 runs alone");
    app.add_flag_callback(
           "--no-check", [&] { options.check = false; }, "Do not check even one small problem")
        ->excludes(check);
    auto* compare =
        add_choice("--compare", settings.peer, {"fftw"}, "Time its MPI version too, in turns");
    app.add_flag_callback(
           "--no-time", [&] { settings.time = false; }, "Only plan and check")
        ->excludes(compare);
    app.add_flag("--explain", options.explain, "Print rank 0's phases");
    app.add_flag("--json", options.json, "Print one JSON object for each problem");
    app.footer("Example:\n  mpirun -n 2 fft-bench-mpi --length 256 256 256 --precision double "
               "--compare fftw");
}

std::string as_json(const NamedProblem& named, int ranks, const Options& options, const Result& r) {
    nlohmann::ordered_json line = {{"token", named.token},
                                   {"batch", batch(named.problem)},
                                   {"device", r.device},
                                   {"ranks", ranks},
                                   {"boxes", options.settings.boxes},
                                   {"transposed", options.settings.transposed},
                                   {"exchanges", r.exchanges},
                                   {"plan_ms", r.plan_ms},
                                   {"share_bytes", r.memory.share},
                                   {"array_bytes", r.memory.arrays},
                                   {"device_bytes", r.memory.device},
                                   {"staging_bytes", r.memory.staging}};
    if (!named.group.empty()) line["group"] = named.group;
    if (r.times) {
        line["time_us"] = r.times->total;
        line["compute_us"] = r.times->compute;
        line["exchange_us"] = r.times->exchange;
        if (r.times->peer) line["peer_us"] = *r.times->peer;
    }
    if (r.verdict) {
        line["error"] = r.verdict->error;
        line["passed"] = r.verdict->passed();
    }
    if (options.explain) line["explain"] = r.explanation;
    return line.dump() + "\n";
}

std::string as_text(const NamedProblem& named, int ranks, const Options& options, const Result& r) {
    std::string text;
    const auto add = [&](const char* label, const std::string& value) {
        text += fmt::format("{:<9}{}\n", label, value);
    };
    const auto mib = [](int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
    add("problem", fmt::format("{}, batch {}", named.token, batch(named.problem)));
    add("ranks", fmt::format("{} on {}, in {}{}", ranks, r.device, options.settings.boxes,
                             options.settings.transposed ? ", transposed" : ""));
    add("plan", fmt::format("{} exchange{}, made in {:.0f} ms", r.exchanges,
                            r.exchanges == 1 ? "" : "s", r.plan_ms));
    add("memory", fmt::format("{:.2f} shares of {:.4g} MiB: arrays {:.4g}, device buffers {:.4g}, "
                              "staging {:.4g}",
                              r.memory.shares(), mib(r.memory.share), mib(r.memory.arrays),
                              mib(r.memory.device), mib(r.memory.staging)));
    if (r.verdict)
        add("check", (r.verdict->passed() ? "passed, " : "FAILED, ") + describe(*r.verdict));
    if (r.times)
        add("time", fmt::format("{:.3f} ms: compute {:.3f}, exchange {:.3f}", r.times->total / 1e3,
                                r.times->compute / 1e3, r.times->exchange / 1e3));
    if (r.times && r.times->peer)
        add("fftw", fmt::format("{:.3f} ms, {:.2f} times ours", *r.times->peer / 1e3,
                                *r.times->peer / r.times->total));
    return options.explain ? text + r.explanation : text;
}

/// Every error reaches every rank, so they all take the same path through this.
int run(const Communicator& comm, const ProblemOptions& named, const Options& options) {
    if (!named.is_suite()) named.problems(); // bad usage has its own exit status
    std::vector<NamedProblem> problems;
    comm.together(Communicator::Task::own, [&] { problems = named.problems(); });
    Settings settings = options.settings;
    settings.device = named.device();
    setenv("SOLFFT_THREADS", std::to_string(settings.threads).c_str(), 1);
    bool passed = true;
    for (const NamedProblem& one : problems) {
        settings.check = options.check.value_or(
            !named.is_suite() && points(one.problem) * batch(one.problem) <= small_points);
        try {
            const Result result = measure(comm, one.problem, settings);
            passed &= !result.verdict || result.verdict->passed();
            std::cout << (options.json ? as_json : as_text)(one, comm.size(), options, result)
                      << (named.is_suite() && !options.json ? "\n" : "") << std::flush;
        } catch (const Error& error) {
            passed = false;
            std::cerr << fmt::format("fft-bench-mpi: {}: {}\n", one.token, error.what());
        }
    }
    return passed ? 0 : 1;
}

int parse_and_run(int argc, char** argv) {
    const Communicator comm(MPI_COMM_WORLD);
    if (comm.rank() != 0) { // rank 0 speaks for all
        std::cout.setstate(std::ios::failbit);
        std::cerr.setstate(std::ios::failbit);
    }
    CLI::App app("Times and checks an FFT that is spread over the ranks of MPI.", "fft-bench-mpi");
    ProblemOptions problems(app);
    Options options;
    add_options(app, options);
    return run_program(app, argc, argv, [&] {
        try {
            return run(comm, problems, options);
        } catch (const Error&) {
            if (comm.rank() == 0) throw;
            return 1;
        }
    });
}

} // namespace
} // namespace solfft::mpi

int main(int argc, char** argv) {
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    const int status = solfft::mpi::parse_and_run(argc, argv);
    MPI_Finalize();
    return status;
}
