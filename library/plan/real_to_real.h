#pragma once

#include "plan/task.h"

namespace solfft {

/// An r2r task with at most one axis as the DFT that computes it. Any other task as it is.
///
/// The reordering and the symmetric extension become windows, and the phases become stages at the
/// ends, so every rule for a DFT applies and none costs a trip of its own.
Task as_dft_if_lone(Task task);

} // namespace solfft
