#pragma once

#include "kernel-generator/target.h"
#include "plan/problem.h"
#include "plan/recipe.h"

namespace solfft {

/// The forms of a recipe that differ only in their use of L2 and of a work buffer, which the cost
/// model does not judge. The fastest comes first. `problem` must be canonical and not empty.
std::vector<Recipe> forms_of(const Problem& problem, const Recipe& recipe, const Target& target);

} // namespace solfft
