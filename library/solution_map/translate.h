#pragma once

#include "plan/problem.h"
#include "solution_map/solution_map.h"

namespace solfft {

struct Translation {
    Recipe recipe;
    std::vector<std::string> warnings; ///< fields that the tree's positions override
    bool rows_kernel_on_columns = false;
};

/// What a root, or an internal node taken by itself, tells the plan builder. The map's nodes and
/// references must have passed their checks. Throws Status::unsupported for an unknown scheme, and
/// Status::bad_file for a tree that does not compute its token.
Translation translate(const SolutionMap& map, Place top);

/// The problem that a root solves, at the batch that it was tuned at if that is known.
Problem problem_of(Place root);

/// The problem in a problem token, or in a leaf's token after its prefix.
Problem named_problem(std::string_view token);

/// The lengths of a problem's axes.
std::vector<int64_t> lengths_of(const Problem& problem);

} // namespace solfft
