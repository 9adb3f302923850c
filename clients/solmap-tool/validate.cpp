#include "command.h"
#include "device/device.h"
#include "selection.h"
#include "solution_map/check.h"
#include "solution_map/graph.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace solfft {
namespace {

template <class NodeType>
auto count_of(const std::vector<Place>& places) {
    return std::ranges::count_if(
        places, [](Place place) { return std::holds_alternative<NodeType>(place.node()); });
}

/// The limits of an arch, or generous ones if it is not a GPU that we know.
Target limits_of(const std::string& arch) {
    try {
        return target_for_arch(arch);
    } catch (const Error&) {
        return {.arch = arch, .max_lds = 256 << 10, .unit_lds = 256 << 10, .max_cluster = 8};
    }
}

/// Only the plan builder can tell whether a recipe computes its problem.
void build_recipes(const SolutionMap& map) {
    for (const Place root : map.roots()) {
        if (!std::holds_alternative<RecipeNode>(root.node())) continue;
        try {
            plan_at(map, root, problem_to_run(root), limits_of(root.entry->arch));
        } catch (const Error& error) {
            throw Error(Status::bad_file, "{}: {}", map.where(root), error.what());
        }
    }
}

int validate_map(const std::string& file) {
    const auto map = open_and_warn(file);
    // A built-in map is not checked as it is opened.
    std::set warnings(map->warnings.begin(), map->warnings.end());
    for (const std::string& warning : check_map(*map))
        if (warnings.insert(warning).second) fmt::print(stderr, "warning: {}\n", warning);
    build_recipes(*map);

    const std::vector<Place> nodes = map->places();
    const std::vector<Place> unreachable = unreachable_nodes(*map);
    fmt::print("{}: valid, with {}\n", map->name, counted(warnings.size(), "warning"));
    fmt::print("  version {}, arch {}\n", map->version,
               nodes.empty() ? "none" : fmt::to_string(fmt::join(map->archs(), ", ")));
    fmt::print("  {}\n", summary_of(*map));
    fmt::print("  other nodes: {} leaf, {} internal, {} dummy, {} recipe\n",
               count_of<LeafNode>(nodes), count_of<InternalNode>(nodes), count_of<DummyNode>(nodes),
               count_of<RecipeNode>(nodes));
    fmt::print("  unreachable: {} kernel, {} leaf, {} internal\n",
               count_of<KernelNode>(unreachable), count_of<LeafNode>(unreachable),
               count_of<InternalNode>(unreachable));
    return 0;
}

} // namespace

Action validate_command(Arguments arguments) {
    const auto file = std::make_shared<std::string>();
    arguments.map_file(*file);
    return [file] { return validate_map(*file); };
}

} // namespace solfft
