#pragma once

#include "plan/plan.h"

#include <deque>
#include <optional>
#include <random>
#include <set>

namespace solfft {

struct Trial {
    Recipe recipe;
    double us;
};

/// Decides what to time next: the planner's best guesses, and more and more the neighbours of
/// whatever has been fastest. For one thread at a time.
class Proposer {
public:
    /// `problem` must be canonical.
    Proposer(Problem problem, Target target, size_t guesses);

    /// `trials` are those so far, fastest first, and `progress` the share of the budget spent.
    /// Nothing if it can think of nothing new.
    std::optional<Recipe> next(const std::vector<Trial>& trials, double progress);

    /// Offers a recipe again with more registers for the pass that spilled.
    void retry_with_more_registers(Recipe recipe, size_t pass);

private:
    std::optional<Recipe> neighbour(const std::vector<Trial>& trials);
    double expected_us(const Recipe& recipe) const;

    Problem problem_;
    Target target_;
    std::vector<Recipe> guesses_;
    size_t guessed_ = 0;
    std::deque<Recipe> retries_;
    std::set<std::string> seen_;
    std::mt19937 random_{std::random_device{}()};
};

} // namespace solfft
