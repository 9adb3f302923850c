#pragma once

#include "kernel-generator/kernel.h"
#include "kernel-generator/pass.h"
#include "kernel-generator/target.h"
#include "kernel-generator/tuning.h"

#include <span>

namespace solfft {

struct TunedPass {
    Pass pass;
    Tuning tuning;
};

/// The pass of which a unit holds the fewest blocks, and so those of their launch.
const TunedPass& tightest_pass(std::span<const TunedPass> passes);

/// `tuning` as it takes effect: defaults are filled in, and flags that cannot bind are cleared.
Tuning effective_tuning(const Pass& pass, Tuning tuning, const Target& target);

/// How passes share a launch. Both count groups.
struct Pipeline {
    int64_t lag = 0; ///< by which each trails the one before, so that it reads from the cache
    /// If positive, the array between them holds only this many groups and is used round and
    /// round. It then stays in the cache and is never written back. It must be more than the lags.
    int64_t ring = 0;
};

/// The kernel for one pass, or for several with the same groups and number of threads.
/// Those have one array between them, in memory or in a cluster. Throws Status::unsupported if it
/// is over the target's limits.
Kernel generate(std::span<const TunedPass> passes, Pipeline pipeline, const Target& target);

inline Kernel generate(const TunedPass& pass, const Target& target) {
    return generate({&pass, 1}, {}, target);
}

/// A kernel that copies `bytes`, rounded down to 16, from `in` to `out`: the floor for any pass.
Kernel generate_copy(int64_t bytes, const Target& target);

} // namespace solfft
