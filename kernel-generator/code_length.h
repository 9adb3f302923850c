#pragma once

#include "kernel-generator/generator.h"
#include "kernel-generator/schedule.h"

namespace solfft {

/// On an H100, a pass with far more takes up to 1.7 times as long as the same with loops, while a
/// shorter one is a little faster without.
constexpr int64_t cached_instructions = 8192;

/// An estimate of what one thread runs: the length of the code, with every round written out.
int64_t instructions_of(const Schedule& schedule);

/// Whether a sweep is a loop over its rounds, where others have each written out.
bool is_looped(const Sweep& sweep, const Schedule& schedule);

/// The macros that make a sweep such a loop, should its user's function prove long.
std::vector<std::string> looping_macros(const Sweep& sweep, const Schedule& schedule,
                                        const Pass& pass);

/// Fills in Kernel::functions and Kernel::spare_instructions, for the passes of one launch.
void count_function_copies(std::span<const TunedPass> passes, Kernel& kernel);

} // namespace solfft
