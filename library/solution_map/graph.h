#pragma once

#include "solution_map/solution_map.h"

namespace solfft {

/// Throws Status::bad_file if a reference leads nowhere, a node is its own descendant, or a tree
/// is over the limit. After that, it is safe to walk a tree by recursion.
void check_graph(const SolutionMap& map);

/// The nodes that no root leads to, dummies apart, in the file's order.
std::vector<Place> unreachable_nodes(const SolutionMap& map);

} // namespace solfft
