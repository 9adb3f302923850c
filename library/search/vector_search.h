#pragma once

#include "plan/plan.h"
#include "search/search.h"

namespace solfft {

/// Recipes for a CPU, fastest first by its cost model. `problem` must be canonical and not empty.
std::vector<RatedRecipe> vector_recipes(const Problem& problem, const Target& target);

/// The first `count` of them, for the tuner.
std::vector<Recipe> vector_candidates(const Problem& problem, const Target& target, size_t count);

} // namespace solfft
