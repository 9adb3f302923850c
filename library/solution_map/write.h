#pragma once

#include "solution_map/solution_map.h"

#include <filesystem>

namespace solfft {

/// Version 4 if the map is that or holds a recipe. Otherwise version 3, in rocFFT's own layout.
std::string write_map(const SolutionMap& map);

/// Replaces `file` whole or not at all, and never with text that would not read back.
void save(const SolutionMap& map, const std::filesystem::path& file);

} // namespace solfft
