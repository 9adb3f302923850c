#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// How the items of one of the schedule's sweeps are shared among a block's threads.
std::vector<Lane> deal_sweep(const Pass& pass, const Schedule& schedule, const Sweep& sweep,
                             int64_t threads);

} // namespace solfft
