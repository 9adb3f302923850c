#include "command.h"
#include "common/command_line.h"
#include "common/progress.h"
#include "common/reference.h"
#include "solution_map/edit.h"
#include "solution_map/read.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "solution_map/write.h"
#include "specification/candidates.h"
#include "specification/specification.h"
#include "support/error.h"
#include "tuner/tuner.h"

#include <CLI/Validators.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <cmath>
#include <csignal>
#include <future>
#include <list>

namespace solfft {
namespace {

std::atomic<bool> interrupted = false;

struct TuneArguments {
    explicit TuneArguments(CLI::App& app) : problems(app, ProblemOptions::Kinds::all) {}

    ProblemOptions problems;
    std::string specification, output, trials;
    double budget_seconds = TuneOptions().budget_seconds;
    bool again = false;
};

struct Job {
    std::string token;
    Problem problem;
    std::vector<const SearchSpace*> spaces; ///< none if the tuner chooses the candidates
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

std::string on_one_line(const Recipe& recipe) {
    std::string text = boost::trim_copy(describe(recipe));
    boost::replace_all(text, "  ", "");
    return boost::replace_all_copy(text, "\n", "; ");
}

/// The search for one problem's plan, run and reported as the settings ask.
class Contest {
public:
    Contest(const Job& job, const Settings& settings, std::shared_ptr<Device> device,
            Workbench& bench, Progress& progress)
        : job_(job), settings_(settings), device_(std::move(device)), bench_(bench),
          progress_(progress),
          reference_(std::async(std::launch::async, [&job] { return Reference(job.problem); })) {}

    Tuned run(TuneOptions options) {
        constexpr double as_good_as_a_copy = 1.012;
        options.max_work_bytes = settings_.max_work_bytes.value_or(any_work_size);
        options.on_rejection = [this](const Recipe& recipe, std::string_view why) {
            reject(on_one_line(recipe), why);
        };
        options.on_trial = [this](const Trial& trial) {
            if (!settings_.print_winners_only && trial.us != disqualified)
                progress_.print(
                    fmt::format("  {:9.2f} us  {}", trial.us, on_one_line(trial.recipe)));
        };
        if (job_.spaces.empty())
            options.enough_us = as_good_as_a_copy *
                                median_times_us({bench_.copy_contender(job_.problem)}, glance)[0];
        else
            options.candidates = candidates(options);

        const Judge judge{std::bind_front(&Contest::times_us, this),
                          std::bind_front(&Contest::fault, this)};
        Tuned tuned = tune(job_.problem, device_, judge, options);
        std::erase_if(tuned.trials, [](const Trial& trial) { return trial.us == disqualified; });
        return tuned;
    }

    /// A candidate and why it was dropped, or nothing.
    const std::string& first_rejection() const { return first_rejection_; }

private:
    static constexpr TimingOptions glance{.samples = 3, .sample_us = 400};
    static constexpr double disqualified = INFINITY;

    /// The job's spaces take turns.
    std::function<std::optional<Recipe>()> candidates(const TuneOptions& options) {
        for (const SearchSpace* space : job_.spaces)
            sources_.emplace_back(
                *space, RecipeMaker(job_.problem, device_->target(), options.max_work_bytes),
                [this](const Candidate& candidate, std::string_view why) {
                    reject(describe(candidate), why);
                });
        const auto end = std::chrono::steady_clock::now() +
                         std::chrono::duration<double>(options.budget_seconds);
        return [this, end]() -> std::optional<Recipe> {
            const auto give_up = [&] {
                return interrupted || std::chrono::steady_clock::now() > end;
            };
            for (; !sources_.empty(); sources_.pop_front())
                if (std::optional<Recipe> recipe = sources_.front().next(give_up)) {
                    sources_.splice(sources_.end(), sources_, sources_.begin());
                    return recipe;
                }
            return {};
        };
    }

    void reject(std::string_view candidate, std::string_view why) {
        const std::string text = fmt::format("{}: {}", candidate, why);
        std::call_once(rejected_, [&] { first_rejection_ = text; });
        if (settings_.print_rejections) progress_.print("  rejected " + text);
    }

    std::string fault(const Executable& executable) {
        const Verdict verdict = reference_.get().check(executable, bench_);
        return verdict.passed() ? std::string() : describe(verdict);
    }

    std::vector<double> times_us(std::span<const Executable* const> executables, bool careful) {
        if (careful) {
            reference_.wait(); // it takes all the cores
        } else if (settings_.check_results || settings_.check_bounds) {
            if (const std::string why = fault(*executables[0]); !why.empty()) {
                reject(on_one_line(executables[0]->plan().recipe), why);
                return {disqualified};
            }
        }
        TimingOptions timing = careful ? TimingOptions{} : glance;
        timing.samples = settings_.samples.value_or(timing.samples);
        if (settings_.launches_per_sample) timing.sample_us = 0; // a sample is then one `enqueue`
        const int runs = settings_.launches_per_sample.value_or(1);

        std::vector<Contender> contenders;
        for (const Executable* executable : executables) {
            Contender& contender = contenders.emplace_back(bench_.contender(*executable));
            contender.enqueue = [runs, once = contender.enqueue] {
                for (int run = 0; run < runs; ++run)
                    once();
            };
        }
        std::vector<double> times = median_times_us(contenders, timing);
        for (double& time : times)
            time /= runs;
        return times;
    }

    const Job& job_;
    const Settings& settings_;
    std::shared_ptr<Device> device_;
    Workbench& bench_;
    Progress& progress_;
    std::shared_future<Reference> reference_;
    std::list<CandidateSource> sources_;
    std::once_flag rejected_;
    std::string first_rejection_;
};

int tune_all(const std::vector<Job>& jobs, const Settings& settings,
             const std::shared_ptr<Device>& device, const TuneArguments& arguments) {
    SolutionMap map = existing_or_new(arguments.output);
    SolutionMap trials = existing_or_new(arguments.trials);
    map.name = arguments.output;
    const std::string& arch = device->target().arch;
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
        Contest contest(job, settings, device, bench, progress);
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
    for (const NamedProblem& named : arguments.problems.problems())
        jobs.push_back({named.token, named.problem});
    return tune_all(jobs, {}, open_device(arguments.problems.device()), arguments);
}

} // namespace

Action tune_command(Arguments arguments) {
    const auto values = std::make_shared<TuneArguments>(arguments.app());
    arguments.app()
        .add_option("SPECIFICATION", values->specification,
                    "A JSON or YAML file of problems and of the candidates to try on them")
        ->excludes("--length", "--token", "--suite", "--batch");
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
