#pragma once

#include "solution_map/solution_map.h"

namespace solfft {

/// Holds a map to the rules of the format. Returns a warning for each breach that does no harm, and
/// throws Status::bad_file at the first that does.
std::vector<std::string> check_map(const SolutionMap& map);

} // namespace solfft
