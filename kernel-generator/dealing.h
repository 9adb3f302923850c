#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// How the items of one of the schedule's sweeps are shared among a block's threads.
std::vector<Lane> deal_sweep(const Pass& pass, const Schedule& schedule, const Sweep& sweep);

/// Spares a few threads of a sweep that goes through a DCT's order, so that each round has whole
/// rows. A thread then picks the window's pieces once, and its rounds differ by constants.
void trim_to_rows(const Pass& pass, const Schedule& schedule, Sweep& sweep);

struct Deal {
    std::vector<Lane> lanes;
    double price = 0; ///< as turns of the banks for each of the sweep's accesses to LDS
};

/// The sweep's own lanes, and then those that it may take instead to avoid bank conflicts.
std::vector<Deal> possible_deals(const Schedule& schedule, const Sweep& sweep);

} // namespace solfft
