#pragma once

#include <span>
#include <string_view>

namespace solfft {

/// A file of solution_maps/, which is named after its arch.
struct BuiltinMap {
    std::string_view arch;
    std::string_view text;
};

/// cmake/EmbedMaps.cmake writes the definition.
std::span<const BuiltinMap> builtin_maps();

/// By its bare name, with or without .dat. Null if there is none.
const BuiltinMap* find_builtin_map(std::string_view name);

} // namespace solfft
