#include "contest.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <cmath>

namespace solfft {
namespace {

constexpr TimingOptions glance{.samples = 3, .sample_us = 400};
constexpr double disqualified = INFINITY;

std::string on_one_line(const Recipe& recipe) {
    std::string text = boost::trim_copy(describe(recipe));
    boost::replace_all(text, "  ", "");
    return boost::replace_all_copy(text, "\n", "; ");
}

} // namespace

Contest::Contest(const Job& job, const Settings& settings, const UserData& user,
                 std::shared_ptr<Device> device, Workbench& bench, Progress& progress)
    : job_(job), settings_(settings), device_(std::move(device)), bench_(bench),
      progress_(progress), user_(user, job.problem, *device_),
      reference_(std::async(std::launch::async,
                            [&job] { return Reference(without_functions(job.problem)); })) {}

Tuned Contest::run(TuneOptions options) {
    constexpr double as_good_as_a_copy = 1.012;
    options.max_work_bytes = settings_.max_work_bytes.value_or(any_work_size);
    options.on_rejection = [this](const Recipe& recipe, std::string_view why) {
        reject(on_one_line(recipe), why);
    };
    options.on_trial = [this](const Trial& trial) {
        if (!settings_.print_winners_only && trial.us != disqualified)
            progress_.print(fmt::format("  {:9.2f} us  {}", trial.us, on_one_line(trial.recipe)));
    };
    if (job_.spaces.empty())
        options.enough_us =
            as_good_as_a_copy * median_times_us({bench_.copy_contender(job_.problem)}, glance)[0];
    else
        options.candidates = candidates(options);

    const Judge judge{std::bind_front(&Contest::times_us, this),
                      std::bind_front(&Contest::fault, this)};
    Tuned tuned = tune(job_.problem, device_, judge, options);
    std::erase_if(tuned.trials, [](const Trial& trial) { return trial.us == disqualified; });
    return tuned;
}

/// The job's spaces take turns.
std::function<std::optional<Recipe>()> Contest::candidates(const TuneOptions& options) {
    for (const SearchSpace* space : job_.spaces)
        sources_.emplace_back(*space,
                              RecipeMaker(job_.problem, device_->target(), options.max_work_bytes),
                              [this](const Candidate& candidate, std::string_view why) {
                                  reject(describe(candidate), why);
                              });
    const auto end =
        std::chrono::steady_clock::now() + std::chrono::duration<double>(options.budget_seconds);
    return [this, end, interrupted = options.interrupted]() -> std::optional<Recipe> {
        const auto give_up = [&] {
            return (interrupted != nullptr && *interrupted) ||
                   std::chrono::steady_clock::now() > end;
        };
        for (; !sources_.empty(); sources_.pop_front())
            if (std::optional<Recipe> recipe = sources_.front().next(give_up)) {
                sources_.splice(sources_.end(), sources_, sources_.begin());
                return recipe;
            }
        return {};
    };
}

void Contest::reject(std::string_view candidate, std::string_view why) {
    const std::string text = fmt::format("{}: {}", candidate, why);
    std::call_once(rejected_, [&] { first_rejection_ = text; });
    if (settings_.print_rejections) progress_.print("  rejected " + text);
}

std::string Contest::fault(const Executable& executable) {
    // Nobody knows what a function should give, so its recipe is checked without it.
    std::optional<Executable> plain;
    if (const Plan& plan = executable.plan(); has_functions(plan.problem))
        plain.emplace(build_plan(without_functions(plan.problem), plan.recipe, device_->target()),
                      device_, WorkOwner::caller);
    const Verdict verdict = reference_.get().check(plain ? *plain : executable, bench_);
    return verdict.passed() ? std::string() : describe(verdict);
}

std::vector<double> Contest::times_us(std::span<const Executable* const> executables,
                                      bool careful) {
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
        Contender& contender = contenders.emplace_back(
            bench_.relay_contender(job_.problem, user_.given_to(bench_.runner(*executable))));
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

} // namespace solfft
