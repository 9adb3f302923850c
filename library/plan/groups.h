#pragma once

#include "plan/task.h"

namespace solfft {

/// Joins the task's loops where it can, and returns those whose steps are its groups if its passes
/// share a launch or a cluster, the fastest first. A group is as small as it can be without cutting
/// runs of memory short: usually one transform.
std::vector<int> choose_group_loops(Task& task);

} // namespace solfft
