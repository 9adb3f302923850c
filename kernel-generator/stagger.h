#pragma once

#include "kernel-generator/code.h"
#include "kernel-generator/generator.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// The work of a launch.
struct LaunchWork {
    std::span<const TunedPass> passes;
    int64_t blocks;
    int64_t instructions; ///< for each thread, on average
};

/// Blocks that start together stay in step, and leave memory idle while they all compute. So where
/// memory is the limit, this has the first blocks of a launch start one after another.
///
/// Returns the expression that numbers the blocks in that order.
std::string stagger_first_blocks(const LaunchWork& work, const Target& target, Code& entry,
                                 Unit& unit);

} // namespace solfft
