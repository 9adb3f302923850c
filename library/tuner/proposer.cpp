#include "tuner/proposer.h"

#include "search/cost_model.h"
#include "search/planner.h"
#include "tuner/mutate.h"

#include <algorithm>

namespace solfft {
namespace {

bool shares_a_launch(const Recipe& recipe) {
    const auto* cut = std::get_if<Cut>(&recipe.rule);
    return (cut != nullptr && cut->shares_launch()) ||
           std::ranges::any_of(recipe.children, shares_a_launch);
}

} // namespace

Proposer::Proposer(Problem problem, Target target, size_t guesses)
    : problem_(std::move(problem)), target_(std::move(target)),
      guesses_(candidate_recipes(problem_, target_, guesses)) {}

double Proposer::expected_us(const Recipe& recipe) const {
    return solfft::expected_us(load_of(problem_, make_chain(problem_, recipe), target_), target_);
}

std::optional<Recipe> Proposer::neighbour(const std::vector<Trial>& trials) {
    const size_t rank =
        std::min(std::geometric_distribution<size_t>(0.55)(random_), trials.size() - 1);
    const Recipe& parent = trials[rank].recipe;

    // A graft keeps the other passes compiled, and joins gains that were found apart.
    const auto way = random_() % 10;
    if (way < 4) {
        std::vector<const Recipe*> donors;
        for (size_t i = 0; way < 2 && i < std::min<size_t>(trials.size(), 6); ++i)
            donors.push_back(&trials[i].recipe);
        for (size_t i = 0; way >= 2 && i < guesses_.size(); ++i)
            donors.push_back(&guesses_[i]);
        std::erase_if(donors, [&](const Recipe* donor) { return !same_shape(*donor, parent); });
        if (!donors.empty()) return grafted(parent, *donors[random_() % donors.size()], random_);
    }
    if (target_.dialect == Dialect::vector) return std::nullopt; // mutations are a GPU's
    std::optional<Recipe> child = mutated(parent, problem_, target_, random_);
    if (!child) return std::nullopt;
    // Times the parent, by the model, which knows least about passes that share the cache.
    const double hopeless = shares_a_launch(parent) ? 2 : 1.2;
    return expected_us(*child) < hopeless * expected_us(parent) ? child : std::nullopt;
}

std::optional<Recipe> Proposer::next(const std::vector<Trial>& trials, double progress) {
    constexpr int attempts = 200;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const bool explores =
            trials.empty() || attempt > attempts / 2 ||
            std::bernoulli_distribution(std::clamp(1.4 - 2 * progress, 0.15, 1.0))(random_);
        std::optional<Recipe> recipe;
        if (!retries_.empty()) {
            recipe = std::move(retries_.front());
            retries_.pop_front();
        } else if (explores && guessed_ < guesses_.size()) {
            recipe = guesses_[guessed_++];
        } else if (!trials.empty()) {
            recipe = neighbour(trials);
        }
        if (recipe && seen_.insert(describe(*recipe)).second &&
            std::ranges::find(trials, *recipe, &Trial::recipe) == trials.end())
            return recipe;
    }
    return std::nullopt;
}

void Proposer::retry_with_more_registers(Recipe recipe, size_t pass) {
    const std::vector<Tuning*> tunings = tunings_of(recipe);
    if (pass >= tunings.size()) return;
    // The pass that asks for the fewest blocks sets the registers of its whole launch.
    int& blocks = std::ranges::min(launch_of(recipe, *tunings[pass]), {}, &Tuning::resident_blocks)
                      ->resident_blocks;
    if (blocks <= 1) return;
    blocks = blocks * 3 / 4;
    retries_.push_back(std::move(recipe));
}

} // namespace solfft
