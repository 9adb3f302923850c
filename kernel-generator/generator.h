#pragma once

#include "kernel-generator/kernel.h"
#include "kernel-generator/pass.h"
#include "kernel-generator/target.h"
#include "kernel-generator/tuning.h"

namespace solfft {

struct TunedPass {
    Pass pass;
    Tuning tuning;
};

/// `tuning` as it takes effect: defaults are filled in, and flags that cannot bind are cleared.
Tuning effective_tuning(const Pass& pass, Tuning tuning, const Target& target);

/// The kernel for one pass. Throws Status::unsupported if it is over the target's limits.
Kernel generate(const TunedPass& pass, const Target& target);

/// One kernel for two passes with the same outermost dimension and number of threads. The second
/// trails the first by `lag` steps of that dimension, so that it reads from the cache.
Kernel generate(const TunedPass& first, const TunedPass& second, int64_t lag, const Target& target);

/// A kernel that copies `bytes`, rounded down to 16, from `in` to `out`: the floor for any pass.
Kernel generate_copy(int64_t bytes, const Target& target);

} // namespace solfft
