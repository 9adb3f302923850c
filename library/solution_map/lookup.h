#pragma once

#include "plan/problem.h"
#include "plan/recipe.h"
#include "solution_map/builtin_maps.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace solfft {

/// Maps in the order that they are searched. Of a built-in one, only what is needed is parsed.
using MapList = std::vector<std::variant<std::shared_ptr<const SolutionMap>, const BuiltinMap*>>;

/// The checked map in the file `name`, or else the built-in map of that bare name (gfx90a.dat or
/// gfx90a). A file is read again only once it has changed. Throws Status::bad_file. Thread-safe.
std::shared_ptr<const SolutionMap> open_map(const std::string& name);

/// The maps of SOLFFT_MAP_PATH, a colon-separated list of files, built-in maps and folders of *.dat
/// files; and then the built-in map for `arch` if there is one.
MapList default_maps(std::string_view arch);

/// The arch to read a map under when the user names the map: `requested` if it is not empty, else
/// the map's only arch, else `device_arch`. Throws Status::invalid_argument, listing the map's
/// archs, if the map has nothing for it.
std::string choose_arch(const SolutionMap& map, std::string_view requested,
                        std::string_view device_arch = {});

struct Lookup {
    /// For canonical(problem). build_plan can still refuse it, as on a device with less LDS.
    std::optional<Recipe> recipe;
    std::string file, token; ///< where the recipe is from
    std::string why_not;     ///< without a recipe, a sentence for the user
};

/// Tries each map in turn: under `arch` and then under `any`, by full and then by minimal token.
/// `problem` must be valid. Only as_named(problem) counts, and one with a range is in no map.
Lookup look_up(const MapList& maps, std::string_view arch, const Problem& problem);

} // namespace solfft
