// Fits CostConstants to the times that `solmap-tool tune --trials` kept. See docs/planner.md.

#include "common/command_line.h"
#include "device/device.h"
#include "search/cost_model.h"
#include "solution_map/read.h"
#include "solution_map/token.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <ranges>

namespace solfft {
namespace {

using Vector = std::array<double, sizeof(CostConstants) / sizeof(double)>;

struct Sample {
    PlanLoad load;
    double us;
};

/// The timed candidates of one problem, fastest first.
struct Race {
    std::string token;
    std::vector<Sample> samples;
};

/// A map names no function, so it takes `windowed` to say that its times are with a window.
std::vector<Race> read_races(const SolutionMap& map, const Target& target, bool windowed = false) {
    std::vector<Race> races;
    for (const Entry& entry : map.entries()) {
        Race& race = races.emplace_back(Race{entry.token});
        for (const Node& node : entry.options) {
            const auto& trial = std::get<RecipeNode>(node);
            Problem problem = problem_from_token(entry.token, trial.batch);
            if (windowed) {
                problem.load_function = "a window, which is never compiled";
                problem.loaded_bytes = element_bytes(problem, Side::input);
            }
            problem = canonical(problem);
            race.samples.push_back(
                {load_of(problem, make_chain(problem, trial.recipe), target), trial.time_us});
        }
        std::ranges::sort(race.samples, {}, &Sample::us);
    }
    return races;
}

struct Score {
    double error = 0;  ///< of the logarithm of a time, as a root mean square
    double regret = 0; ///< the logarithm of the time of the model's choice over the best time
    double loss = 0;   ///< smooth, and mostly about the order of the candidates
};

Score score(const Race& race, const Target& target, const CostConstants& constants) {
    constexpr double temperature = 0.03; // choices this close by the model are about equally likely
    std::vector<double> errors;
    std::vector<double> predicted;
    for (const Sample& sample : race.samples) {
        predicted.push_back(std::log(expected_us(sample.load, target, constants)));
        errors.push_back(predicted.back() - std::log(sample.us));
    }
    const auto count = static_cast<double>(errors.size());
    const double bias = std::reduce(errors.begin(), errors.end()) / count;
    const auto choice = std::ranges::min_element(predicted);
    const auto regret = [&](size_t i) { return std::log(race.samples[i].us / race.samples[0].us); };

    double spread = 0;
    double squares = 0;
    double weights = 0;
    double soft_regret = 0;
    for (size_t i = 0; i < errors.size(); ++i) {
        spread += std::abs(errors[i] - bias) / count;
        squares += errors[i] * errors[i] / count;
        const double weight = std::exp((*choice - predicted[i]) / temperature);
        weights += weight;
        soft_regret += weight * regret(i);
    }
    return {squares, regret(choice - predicted.begin()),
            spread + 0.3 * std::abs(bias) + 0.5 * soft_regret / weights};
}

Score score(const std::vector<Race>& races, const Target& target, const Vector& constants) {
    Score mean;
    for (const Race& race : races) {
        const Score one = score(race, target, std::bit_cast<CostConstants>(constants));
        const auto count = static_cast<double>(races.size());
        mean = {mean.error + one.error / count, mean.regret + one.regret / count,
                mean.loss + one.loss / count};
    }
    mean.error = std::sqrt(mean.error);
    return mean;
}

/// A pattern search on the logarithms, which keeps every constant positive.
Vector fit(const std::vector<Race>& races, const Target& target, const Vector& start) {
    constexpr int sweeps = 40;
    // Towards the start, or a constant that the data hardly touches would drift.
    constexpr double pull = 3e-3;
    const auto loss_at = [&](const Vector& constants) {
        double loss = score(races, target, constants).loss;
        for (size_t i = 0; i < start.size(); ++i)
            loss += pull * std::pow(std::log(constants[i] / start[i]), 2);
        return loss;
    };
    Vector best = start;
    double least = loss_at(best);
    Vector steps;
    steps.fill(0.3);
    for (int sweep = 0; sweep < sweeps; ++sweep)
        for (size_t i = 0; i < best.size(); ++i) {
            Vector trial = best;
            trial[i] *= std::exp(steps[i]);
            const double loss = loss_at(trial);
            steps[i] = std::clamp(steps[i] * (loss < least ? 1.4 : -0.8), -0.7, 0.7);
            if (loss < least) std::tie(best, least) = std::pair(trial, loss);
        }
    return best;
}

void report(std::string_view name, const std::vector<Race>& races, const Target& target,
            const Vector& constants) {
    const Score result = score(races, target, constants);
    fmt::print("{}: {} problems, times off by {:.1f}%, choices {:.1f}% slower than the best\n",
               name, races.size(), 100 * std::expm1(result.error), 100 * std::expm1(result.regret));
}

struct Trials {
    std::string file;
    std::vector<Race> races;
};

/// Fits to all of `windowed` and `also`, and to the first of `files`.
int run(const std::vector<std::string>& files, const std::vector<std::string>& windowed,
        const std::vector<std::string>& also) {
    const SolutionMap first = read_map_file(files[0]);
    const Target target = target_for_arch(first.archs().at(0));
    std::vector<Trials> reported;
    reported.reserve(windowed.size() + files.size());
    for (const std::string& file : windowed)
        reported.push_back({file, read_races(read_map_file(file), target, true)});
    reported.push_back({files[0], read_races(first, target)});

    std::vector<Race> races;
    for (const Trials& trials : reported)
        std::ranges::copy(trials.races, std::back_inserter(races));
    for (const std::string& file : also)
        std::ranges::move(read_races(read_map_file(file), target), std::back_inserter(races));
    for (const std::string& file : files | std::views::drop(1))
        reported.push_back({file, read_races(read_map_file(file), target)});

    const auto current = std::bit_cast<Vector>(CostConstants{});
    const Vector fitted = fit(races, target, current);
    for (const Trials& trials : reported) {
        report(trials.file + ", as built", trials.races, target, current);
        report(trials.file + ", as fitted", trials.races, target, fitted);
    }
    fmt::print("CostConstants, in order: {:.3g}\n", fmt::join(fitted, " "));
    return 0;
}

} // namespace
} // namespace solfft

int main(int argc, char** argv) {
    CLI::App app("Fit the cost model's constants to timed plans", "fit-cost-model");
    std::vector<std::string> files, windowed, also;
    app.add_option("TRIALS", files, "Trials to fit to, and then any to check the fit on")
        ->required();
    app.add_option("--windowed", windowed, "Trials with a window, to fit to")
        ->allow_extra_args(false);
    app.add_option("--also", also, "More trials to fit to")->allow_extra_args(false);
    return solfft::run_program(app, argc, argv, [&] { return solfft::run(files, windowed, also); });
}
