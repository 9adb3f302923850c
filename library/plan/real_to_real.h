#pragma once

#include "plan/task.h"

namespace solfft {

/// An r2r task as the DFT that computes it.
///
/// The reordering and the symmetric extension become windows, and the phases of the first axis
/// become stages at the ends. With one axis, every rule for a DFT then applies, and none costs a
/// trip of its own. With more, the others are flanked, and any array between passes is complex.
Task as_dft(const Task& task);

/// The same with every axis flanked: neighbours along `columns` are the parts of a complex value.
/// Those must be axes of the problem, or one transform's rounding errors would reach another.
/// None if their number is odd, or an axis is of a type that may not share a pass.
std::optional<Task> as_dft_of_pairs(Task task, const std::vector<int>& columns);

/// That of an r2r task with at most one axis. Any other task as it is.
Task as_dft_if_lone(const Task& task);

/// Whether one pass may take all the axes of an r2r task. Past the first, type I would double the
/// work of all the others, which costs more than a trip through memory; and type III would call a
/// load function more often than we promise for a first axis of another type.
bool may_share_a_pass(const Task& task);

/// The stages before and after the DFT along a flanked axis.
struct Flanks {
    std::optional<Stage> before, after;
};
Flanks flanks_of(const Task& task, int axis);

} // namespace solfft
