#include "command.h"
#include "common/command_line.h"
#include "common/progress.h"
#include "common/reference.h"
#include "solution_map/edit.h"
#include "solution_map/read.h"
#include "solution_map/write.h"
#include "support/error.h"
#include "tuner/tuner.h"

#include <CLI/Validators.hpp>

#include <csignal>
#include <future>

namespace solfft {
namespace {

std::atomic<bool> interrupted = false;

struct TuneArguments {
    explicit TuneArguments(CLI::App& app) : problems(app) {}

    ProblemOptions problems;
    std::string output, trials;
    double budget_seconds = TuneOptions().budget_seconds;
    bool again = false;
};

SolutionMap existing_or_new(const std::string& file) {
    return !file.empty() && std::filesystem::exists(file) ? read_map_file(file) : SolutionMap();
}

Tuned tune_problem(const Problem& problem, const std::shared_ptr<Device>& device, Workbench& bench,
                   TuneOptions options) {
    constexpr TimingOptions glance{.samples = 3, .sample_us = 400};
    constexpr double as_good_as_a_copy = 1.012;
    const std::shared_future<Reference> reference =
        std::async(std::launch::async, [&] { return Reference(problem); });
    options.enough_us =
        as_good_as_a_copy * median_times_us({bench.copy_contender(problem)}, glance)[0];

    const auto time = [&](std::span<const Executable* const> executables, bool careful) {
        if (careful) reference.wait(); // it takes all the cores
        std::vector<Contender> contenders;
        for (const Executable* executable : executables)
            contenders.push_back(bench.contender(*executable));
        return median_times_us(contenders, careful ? TimingOptions{} : glance);
    };
    const auto fault = [&](const Executable& executable) {
        const Verdict verdict = reference.get().check(executable, bench);
        return verdict.passed() ? std::string() : describe(verdict);
    };
    return tune(problem, device, {time, fault}, options);
}

/// Adds every timed candidate as a further option of the problem's entry.
void keep_trials(SolutionMap& map, const std::string& arch, const Problem& problem,
                 const std::vector<Trial>& trials) {
    for (const Trial& trial : trials) {
        SolutionMap one;
        record(one, arch, problem, trial.recipe, trial.us);
        map.options(arch, one.entries()[0].token).push_back(one.entries()[0].options[0]);
    }
}

int tune_all(const TuneArguments& arguments) {
    const std::vector<NamedProblem> problems = arguments.problems.problems();
    SolutionMap map = existing_or_new(arguments.output);
    SolutionMap trials = existing_or_new(arguments.trials);
    const std::shared_ptr<Device> device = open_device(arguments.problems.device());
    const std::string& arch = device->target().arch;
    Workbench bench(device);
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, [](int) { interrupted = true; });

    Progress progress("tuning", problems.size());
    progress.print(fmt::format("tuning for {} on {}", arch, device->name()));
    for (const auto& [group, token, problem] : problems) {
        TuneOptions options{.budget_seconds = arguments.budget_seconds,
                            .interrupted = &interrupted};
        if (const RecipeNode* earlier = recorded(map, arch, problem))
            options.known = {earlier->recipe};
        if (!options.known.empty() && !arguments.again) {
            progress.print(fmt::format("{:<32} x {:<8} is tuned already", token, batch(problem)));
            progress.advance();
            continue;
        }
        const Tuned tuned = tune_problem(problem, device, bench, options);
        if (interrupted) break; // its search was cut short, so a later run should do it again

        record(map, arch, problem, tuned.winner.recipe, tuned.winner.us);
        save(map, arguments.output);
        keep_trials(trials, arch, problem, tuned.trials);
        progress.print(
            fmt::format("{:<32} x {:<8} {:9.2f} us, {:.2f} times the planner's speed, best of {}",
                        token, batch(problem), tuned.winner.us, tuned.planner_us / tuned.winner.us,
                        tuned.trials.size()));
        progress.advance();
    }
    if (!arguments.trials.empty()) save(trials, arguments.trials);
    if (interrupted) progress.print("interrupted; the same command goes on from here");
    return interrupted ? 1 : 0;
}

} // namespace

Action tune_command(Arguments arguments) {
    const auto values = std::make_shared<TuneArguments>(arguments.app());
    arguments.required("--output", values->output, "The map to write, or to add to");
    arguments.app()
        .add_option("--budget", values->budget_seconds,
                    "Seconds of search for each problem (default: 6)")
        ->check(CLI::PositiveNumber);
    arguments.flag("--again", values->again,
                   "Search on from the plans that the map has, rather than skip their problems");
    arguments.optional("--trials", values->trials,
                       "Also keep every timed candidate in this map, to fit the cost model to");
    return [values] { return tune_all(*values); };
}

} // namespace solfft
