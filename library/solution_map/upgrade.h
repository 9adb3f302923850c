#pragma once

#include "solution_map/solution_map.h"

namespace solfft {

/// Removes from a map of versions 0 to 2 what version 3 does not allow.
void upgrade(SolutionMap& map);

} // namespace solfft
