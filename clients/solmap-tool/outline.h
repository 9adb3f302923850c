#pragma once

#include "solution_map/solution_map.h"

namespace solfft {

/// One line on a node itself: its scheme, a kernel's listed settings, or a recipe's time.
std::string headline(const Node& node);

/// A node and all below it, an indented line each.
std::string outline(const SolutionMap& map, Place top);

/// The same for Graphviz, in which a shared node appears once.
std::string graphviz(const SolutionMap& map, const std::vector<Place>& tops);

} // namespace solfft
