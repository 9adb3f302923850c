// Fits CostConstants to the times that `solmap-tool tune --trials` kept. See docs/planner.md.

#include "device/device.h"
#include "search/cost_model.h"
#include "solution_map/read.h"
#include "solution_map/token.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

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

std::vector<Race> read_races(const SolutionMap& map, const Target& target) {
    std::vector<Race> races;
    for (const Entry& entry : map.entries()) {
        Race& race = races.emplace_back(Race{entry.token});
        for (const Node& node : entry.options) {
            const auto& trial = std::get<RecipeNode>(node);
            const Problem problem = canonical(problem_from_token(entry.token, trial.batch));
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
    constexpr double pull =
        2e-4; // towards the start, or a constant that the data hardly touches would drift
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

int run(const std::vector<std::string>& files) {
    const SolutionMap training = read_map_file(files[0]);
    const Target target = target_for_arch(training.archs().at(0));
    const std::vector<Race> races = read_races(training, target);
    const auto current = std::bit_cast<Vector>(CostConstants{});
    const Vector fitted = fit(races, target, current);
    for (const std::string& file : files) {
        const std::vector<Race> checked = read_races(read_map_file(file), target);
        report(file + ", as built", checked, target, current);
        report(file + ", as fitted", checked, target, fitted);
    }
    fmt::print("CostConstants, in order: {:.3g}\n", fmt::join(fitted, " "));
    return 0;
}

} // namespace
} // namespace solfft

int main(int argc, char** argv) try {
    if (argc > 1) return solfft::run({argv + 1, argv + argc});
    std::fputs("Usage: fit-cost-model TRIALS_TO_FIT [TRIALS_TO_CHECK...]\n", stderr);
    return 2;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
