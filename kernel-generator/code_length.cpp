#include "kernel-generator/code_length.h"

#include "kernel-generator/butterfly.h"

#include <algorithm>

namespace solfft {

int64_t instructions_of(const Schedule& schedule) {
    constexpr int64_t around_a_point = 10; // to read it, twiddle it and write it
    int64_t count = 0;
    for (const Sweep& sweep : schedule.sweeps) {
        const int64_t points = sweep.rounds() * sweep.points;
        count += points * around_a_point;
        for (const Operation& operation : sweep.operations)
            if (const auto* step = std::get_if<RadixStep>(&operation.work)) {
                const auto radix = static_cast<int>(schedule.digits[step->digit].n);
                count += points / radix * butterfly_cost(radix).instructions;
            }
    }
    return count;
}

/// Rounds that wait for global memory, as for a filter, gain too much from overlapping.
bool is_looped(const Sweep& sweep, const Schedule& schedule) {
    const bool stays_in_lds = schedule.lds_accesses(sweep) == 2 &&
                              std::ranges::none_of(sweep.operations, is_stage<Filter>);
    return stays_in_lds && !sweep.held.empty() && sweep.lanes.size() == 1 && sweep.rounds() > 1 &&
           instructions_of(schedule) > cached_instructions;
}

} // namespace solfft
