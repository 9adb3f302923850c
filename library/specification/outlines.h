#pragma once

#include "kernel-generator/target.h"
#include "solution_map/schemes.h"

namespace solfft {

/// A leaf of a recipe.
struct KernelSite {
    std::vector<int64_t> lengths; ///< in the order that they run; none if it only moves data
    Slot slot;                    ///< outside a map's tree, only the kind of its step is set
    std::string_view scheme;      ///< empty outside a map's tree
};

/// The shape of a recipe, waiting for its tunings.
struct Outline {
    Recipe skeleton;
    std::vector<KernelSite> sites; ///< its leaves, in the order that they run
    std::string_view scheme;       ///< of the root; empty outside a map's tree
};

/// The trees of map version 3 for a canonical problem: the fewest kernels first, and among those
/// the most even split. None if a length has a prime factor that the format does not allow.
std::vector<Outline> map_outlines(const Problem& problem, const Target& target);

/// The planner's own tree, then the others that it weighs, then every other cut into two passes.
std::vector<Outline> planner_outlines(const Problem& problem, Target target,
                                      int64_t max_work_bytes);

std::vector<Recipe*> leaves_of(Recipe& recipe);

} // namespace solfft
