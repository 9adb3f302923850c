#pragma once

#include "plan/problem.h"
#include "solution_map/solution_map.h"

#include <optional>

namespace solfft {

/// A node with its descendants, free of any map's option numbers.
struct Tree {
    std::string token;
    Node node; ///< its references are blank
    std::vector<Tree> children;
    bool operator==(const Tree&) const = default;
};

/// `map` must have passed its checks.
Tree tree_at(const SolutionMap& map, Place place);

/// Adds a tree as a step of other problems, sharing every node that the map already has.
NodeRef add_step(SolutionMap& map, const std::string& arch, const Tree& tree);

/// Makes a tree option 0 of its token, in place of any tree that was there.
void set_root(SolutionMap& map, const std::string& arch, const Tree& tree);

/// The version 3 tree that translates to exactly this recipe, if there is one.
std::optional<Tree> tree_for(const std::string& token, const Recipe& recipe);

} // namespace solfft
