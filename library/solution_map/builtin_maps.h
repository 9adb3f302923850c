#pragma once

#include "solution_map/solution_map.h"

#include <span>
#include <string_view>

namespace solfft {

/// A file of solution_maps/. It is named after its arch and laid out as write_map does it.
struct BuiltinMap {
    std::string_view arch;
    std::string_view text;

    std::string name() const { return std::string(arch) + ".dat"; }

    /// Only the entries of one minimal token and its full forms, and those that they refer to.
    /// Parsing all of gfx90a.dat would take longer than the rest of making a plan.
    SolutionMap excerpt(std::string_view minimal_token) const;
};

/// cmake/EmbedMaps.cmake writes the definition.
std::span<const BuiltinMap> builtin_maps();

/// By its bare name, with or without .dat. Null if there is none.
const BuiltinMap* find_builtin_map(std::string_view name);

} // namespace solfft
