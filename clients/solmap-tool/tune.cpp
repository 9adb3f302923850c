#include "command.h"
#include "common/command_line.h"
#include "common/function_options.h"
#include "contest.h"
#include "solution_map/edit.h"
#include "solution_map/read.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "solution_map/write.h"
#include "support/error.h"

#include <CLI/Validators.hpp>

#include <csignal>

namespace solfft {
namespace {

std::atomic<bool> interrupted = false;

struct TuneArguments {
    explicit TuneArguments(CLI::App& app)
        : problems(app, ProblemOptions::Kinds::all), functions(app) {}

    ProblemOptions problems;
    FunctionOptions functions;
    std::string specification, output, trials;
    double budget_seconds = TuneOptions().budget_seconds;
    bool again = false;
};

/// A problem that is in several sections is one job, so that it has one winner.
std::vector<Job> jobs_in(const Specification& specification) {
    std::vector<Job> jobs;
    std::map<Problem, size_t> places;
    for (const Section& section : specification.sections)
        for (const Problem& problem : fft_problems(section)) {
            const auto [place, is_new] = places.try_emplace(canonical(problem), jobs.size());
            if (is_new) jobs.push_back({minimal_token(problem), problem});
            auto& spaces = jobs[place->second].spaces;
            if (spaces.empty() || spaces.back() != &section.space) spaces.push_back(&section.space);
        }
    return jobs;
}

SolutionMap existing_or_new(const std::string& file) {
    return !file.empty() && std::filesystem::exists(file) ? read_map_file(file) : SolutionMap();
}

bool is_recipe(Place place) { return std::holds_alternative<RecipeNode>(place.node()); }

/// What `record` makes of a plan.
Entry entry_for(const std::string& arch, const Problem& problem, const Trial& trial) {
    SolutionMap one;
    record(one, arch, problem, trial.recipe, trial.us);
    return one.entries()[0];
}

/// The plan tuned at this batch, or else a version 3 tree, which does not say its batch.
std::optional<Recipe> earlier_plan(const SolutionMap& map, const std::string& arch,
                                   const Problem& problem) {
    if (const RecipeNode* node = recorded(map, arch, problem)) return node->recipe;
    const Place first{map.find(arch, entry_for(arch, problem, {}).token), 0};
    if (first.entry == nullptr || !is_root(first) || is_recipe(first)) return {};
    return translate(map, first).recipe;
}

/// Until now the file has had version 4, whose batches tell a later run what is left to do.
std::string save_in_oldest_version(const SolutionMap& map, const std::string& file) {
    SolutionMap trees;
    try {
        trees = as_version_3(pruned(map, is_recipe));
    } catch (const Error& error) {
        return fmt::format("{} has map version 4 ({})", file, error.what());
    }
    if (trees.entries().empty()) return fmt::format("{} is unchanged", file);
    save(merged(map, trees), file);
    return fmt::format("{} has map version 3", file);
}

int tune_all(const std::vector<Job>& jobs, const Settings& settings,
             const std::shared_ptr<Device>& device, const TuneArguments& arguments) {
    SolutionMap map = existing_or_new(arguments.output);
    SolutionMap trials = existing_or_new(arguments.trials);
    map.name = arguments.output;
    const std::string& arch = device->target().arch;
    const UserData user = arguments.functions.user_data();
    Workbench bench(device);
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, [](int) { interrupted = true; });

    Progress progress("tuning", jobs.size());
    progress.print(fmt::format("tuning for {} on {}", arch, device->name()));
    bool complete = true;
    for (const Job& job : jobs) {
        const auto report = [&](std::string_view outcome) {
            progress.print(
                fmt::format("{:<32} x {:<8} {}", job.token, batch(job.problem), outcome));
            progress.advance();
        };
        TuneOptions options{.budget_seconds = arguments.budget_seconds,
                            .interrupted = &interrupted};
        if (std::optional<Recipe> earlier = earlier_plan(map, arch, job.problem))
            options.known = {std::move(*earlier)};
        if (!options.known.empty() && !arguments.again) {
            report("is tuned already; --again searches on");
            continue;
        }
        Contest contest(job, settings, user, device, bench, progress);
        const Tuned tuned = contest.run(options);
        if (interrupted) break; // its search was cut short, so a later run should do it again
        if (!job.spaces.empty() && tuned.trials.empty()) {
            const std::string& why = contest.first_rejection();
            report(why.empty() ? "is not tuned: the budget ran out before any candidate began"
                               : "is not tuned: no candidate ran; the first was " + why);
            complete = false;
            continue;
        }
        record(map, arch, job.problem, tuned.winner.recipe, tuned.winner.us);
        save(map, arguments.output);
        for (const Trial& trial : tuned.trials) {
            const Entry entry = entry_for(arch, job.problem, trial);
            trials.options(arch, entry.token).push_back(entry.options[0]);
        }
        report(fmt::format("{:9.2f} us, {:.2f} times the planner's speed, best of {}",
                           tuned.winner.us, tuned.planner_us / tuned.winner.us,
                           tuned.trials.size()));
    }
    if (!arguments.trials.empty()) save(trials, arguments.trials);
    if (interrupted)
        progress.print("interrupted; the same command goes on from here");
    else if (complete)
        progress.print(save_in_oldest_version(map, arguments.output));
    return complete && !interrupted ? 0 : 1;
}

int tune_specification(const TuneArguments& arguments) {
    const Specification specification = read_specification_file(arguments.specification);
    const std::vector<Job> jobs = jobs_in(specification);
    for (const std::string& warning : specification.warnings)
        fmt::print(stderr, "warning: {}\n", warning);
    const Settings& settings = specification.settings;
    const std::string& option = arguments.problems.device();
    const std::shared_ptr<Device> device = open_device(option.empty() ? settings.device : option);
    if (!settings.skips(device->target().arch)) return tune_all(jobs, settings, device, arguments);
    fmt::print("{}: skipped, since it is marked skip-{}\n", arguments.specification,
               device->target().arch);
    return 0;
}

int tune_command_line(const TuneArguments& arguments) {
    std::vector<Job> jobs;
    for (const NamedProblem& named : arguments.functions.given_to(arguments.problems.problems()))
        jobs.push_back({named.token, named.problem});
    return tune_all(jobs, {}, open_device(arguments.problems.device()), arguments);
}

} // namespace

Action tune_command(Arguments arguments) {
    const auto values = std::make_shared<TuneArguments>(arguments.app());
    arguments.app()
        .add_option("SPECIFICATION", values->specification,
                    "A JSON or YAML file of problems and of the candidates to try on them")
        ->excludes("--length", "--token", "--suite", "--batch", "--load-function",
                   "--store-function");
    arguments.required("-o,--output", values->output, "The map to write, or to add to");
    arguments.app()
        .add_option("--budget", values->budget_seconds,
                    "Seconds of search for each problem (default: 6)")
        ->check(CLI::PositiveNumber);
    arguments.flag("--again", values->again,
                   "Search on from the plans that the map has, rather than skip their problems");
    arguments.optional("--trials", values->trials,
                       "Also keep every timed candidate in this map, to fit the cost model to");
    return [values] {
        return values->specification.empty() ? tune_command_line(*values)
                                             : tune_specification(*values);
    };
}

} // namespace solfft
