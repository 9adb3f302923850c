#pragma once

#include "plan/task.h"
#include "search/cost_model.h"

#include <memory>

namespace solfft {

/// How many ways of running a pass to weigh.
enum class Effort { glance, plan, tune };

struct RatedTuning {
    Tuning tuning;
    std::shared_ptr<const Workload> workload;
    double us;

    LaunchedLoad launched() const {
        return {workload.get(), tuning.threads, tuning.resident_blocks};
    }
};

/// Ways to do all of a task in one pass, fastest first. None if it does not fit in a block.
/// A pass that is to share a launch gets only the few numbers of threads that its partner gets.
std::vector<RatedTuning> rated_tunings(const Task& task, const CostModel& model, Effort effort);

} // namespace solfft
