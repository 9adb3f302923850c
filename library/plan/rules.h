#pragma once

#include "plan/recipe.h"
#include "plan/task.h"

namespace solfft {

/// The tasks of a rule's children, in order. Throws Status::unsupported if it does not apply.
std::vector<Task> apply_rule(const Task& task, const Rule& rule);

} // namespace solfft
