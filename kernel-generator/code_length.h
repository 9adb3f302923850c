#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// On an H100, a pass with far more takes up to 1.7 times as long as the same with loops, while a
/// shorter one is a little faster without.
constexpr int64_t cached_instructions = 8192;

/// An estimate of what one thread runs: the length of the code, with every round written out.
int64_t instructions_of(const Schedule& schedule);

/// Whether a sweep is a loop over its rounds, where others have each written out.
bool is_looped(const Sweep& sweep, const Schedule& schedule);

} // namespace solfft
