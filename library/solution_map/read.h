#pragma once

#include "solution_map/solution_map.h"

#include <filesystem>

namespace solfft {

/// The map in `text`, of any version, upgraded and checked. `name` starts its messages. Throws
/// Status::bad_file with the token, the option and what is wrong.
SolutionMap read_map(std::string_view text, std::string name);

SolutionMap read_map_file(const std::filesystem::path& file);

/// Without the checks that span nodes, for text that has passed them before.
SolutionMap read_trusted_map(std::string_view text, std::string name);

} // namespace solfft
