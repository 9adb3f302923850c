#pragma once

#include "plan/recipe.h"
#include "plan/task.h"

namespace solfft {

/// The two tasks of a cut; of a convolution, three. Throws Status::unsupported if it does not
/// apply.
std::vector<Task> cut_task(Task task, const Cut& cut);

/// Whether a cut could have `paired_columns`, with each pair side by side and aligned.
bool has_adjacent_columns(const Task& task, const Cut& cut);

/// The array between the parts of a cut, with these lengths: if possible, one of the user's.
End array_between(const Task& task, const Cut& cut, const std::vector<int64_t>& lengths);

/// Stores or loads the complex side of a real task as if it had the whole spectrum.
void fold(const Task& task, End& end, int64_t period);

/// Throws Status::unsupported, saying `what` is wrong with a recipe, unless it `holds`.
void require(bool holds, std::string_view what);

} // namespace solfft
