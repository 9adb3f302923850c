#include "command.h"
#include "common/progress.h"
#include "common/reference.h"
#include "selection.h"
#include "solution_map/exercise.h"
#include "solution_map/token.h"
#include "support/error.h"
#include "support/parallel.h"

#include <algorithm>
#include <atomic>

namespace solfft {
namespace {

struct VerifyOptions {
    std::string file, arch, device;
    std::vector<std::string> tokens;
    int64_t max_points = INT64_MAX;
    int64_t batch = 0;
    bool kernels = false, sample = false;
};

/// A root or a kernel on its way through the two phases.
struct Trial {
    Place place;
    std::vector<Problem> problems; ///< one for each direction that it serves
    std::vector<std::unique_ptr<Executable>> executables;
    std::string failure;
};

Trial trial_of(Place place, int64_t batch) {
    Trial trial{place, {problem_to_run(place, batch)}};
    if (Problem inverse = trial.problems[0];
        is_root(place) && inverse.kind == Kind::c2c && !is_full_token(place.entry->token)) {
        inverse.sign = Sign::backward;
        trial.problems.push_back(inverse);
    }
    return trial;
}

void compile_all(const SolutionMap& map, std::vector<Trial>& trials,
                 const std::shared_ptr<Device>& device) {
    Progress progress("compiling", trials.size());
    parallel_for(trials.size(), [&](size_t i) {
        Trial& trial = trials[i];
        try {
            for (const Problem& problem : trial.problems)
                trial.executables.push_back(std::make_unique<Executable>(
                    plan_at(map, trial.place, problem, device->target()), device,
                    WorkOwner::caller));
        } catch (const Error& error) {
            trial.failure = error.what();
        }
        progress.advance();
    });
}

/// References are computed side by side, and then take turns on the device. Returns the failures.
size_t check_all(std::vector<Trial>& trials, const std::shared_ptr<Device>& device) {
    Workbench bench(device);
    std::mutex bench_mutex;
    std::atomic<size_t> failed = 0;
    Progress progress("checking", trials.size());
    parallel_for(trials.size(), [&](size_t i) {
        Trial& trial = trials[i];
        bool passed = trial.failure.empty();
        std::string details = trial.failure;
        for (size_t run = 0; trial.failure.empty() && run < trial.problems.size(); ++run) {
            const Reference reference(trial.problems[run]);
            const std::scoped_lock lock(bench_mutex);
            const Verdict verdict = reference.check(*trial.executables[run], bench);
            passed = passed && verdict.passed();
            details += (run == 0 ? "" : "; inverse ") + describe(verdict);
        }
        if (!passed) ++failed;
        progress.print(
            fmt::format("{} {:<40} {}", passed ? "ok  " : "FAIL", label_of(trial.place), details));
        progress.advance();
    });
    return failed;
}

int verify(const VerifyOptions& options) {
    const auto map = open_and_warn(options.file);
    const auto device = open_device(options.device);
    const std::string arch = choose_arch(*map, options.arch, device->target().arch);
    const bool kernels = options.kernels || options.sample;
    std::vector<Place> places =
        selected(*map, arch, options.tokens, kernels ? kernels_of(*map) : map->roots());
    if (options.sample && options.tokens.empty()) places = one_of_each_kind(places);
    fmt::print("{} for {}, on {}\n", map->name, arch, device->name());

    std::vector<Trial> trials;
    for (const Place place : places) {
        Trial trial = trial_of(place, options.batch);
        if (const int64_t size = points(trial.problems[0]); size > options.max_points)
            fmt::print("skip {:<40} {} points, over --max-points\n", label_of(place), size);
        else
            trials.push_back(std::move(trial));
    }
    compile_all(*map, trials, device);
    const size_t failed = check_all(trials, device);
    fmt::print("{} passed, {} failed, {} skipped\n", trials.size() - failed, failed,
               places.size() - trials.size());
    return failed == 0 ? 0 : 1;
}

} // namespace

Action verify_command(Arguments arguments) {
    const auto options = std::make_shared<VerifyOptions>();
    arguments.map_file(options->file);
    arguments.optional("TOKEN", options->tokens, "Only these roots or kernels");
    arguments.optional("--device", options->device,
                       "auto, hip, cuda, cpu or emulator, with an optional :INDEX");
    arguments.optional("--arch", options->arch, "Whose entries, if the map has several archs");
    arguments.optional("--max-points", options->max_points,
                       "Skip transforms of more points than this");
    arguments.optional("--batch", options->batch,
                       "The batch for minimal tokens (default: as tuned, or 1)");
    arguments.flag("--kernels", options->kernels,
                   "Run each kernel by itself on a small problem, instead of the roots");
    arguments.flag("--sample", options->sample, "As --kernels, but only one of each kind");
    return [options] { return verify(*options); };
}

} // namespace solfft
