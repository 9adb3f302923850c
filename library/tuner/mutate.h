#pragma once

#include "plan/plan.h"

#include <optional>
#include <random>

namespace solfft {

/// Those of the passes that share a launch with `pass`, which is one of them.
std::vector<Tuning*> launch_of(Recipe& recipe, Tuning& pass);

/// Whether two recipes differ only in their tunings and lags, so that they can trade passes.
bool same_shape(const Recipe& a, const Recipe& b);

/// `recipe` with one setting of one pass or launch changed, unless that does not fit the device.
std::optional<Recipe> mutated(Recipe recipe, const Problem& problem, const Target& target,
                              std::mt19937& random);

/// `recipe` with one pass from `donor`, which has the same shape.
Recipe grafted(Recipe recipe, Recipe donor, std::mt19937& random);

} // namespace solfft
