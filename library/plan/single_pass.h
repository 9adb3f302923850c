#pragma once

#include "kernel-generator/tuning.h"
#include "plan/task.h"

namespace solfft {

/// The complex length that one pass transforms for the task's `position`-th axis.
int64_t transformed_length(const Task& task, size_t position);

/// All of a task in one pass. Throws Status::unsupported if the factors do not fit its axes.
Pass single_pass(const Task& task, const std::vector<AxisTuning>& axes);

/// Whether nothing stands round its one DFT, as Rader's algorithm needs.
bool is_lone_dft(const Task& task);

} // namespace solfft
