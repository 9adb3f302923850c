#pragma once

#include "plan/problem.h"
#include "solution_map/solution_map.h"

#include <functional>
#include <optional>

namespace solfft {

/// Keeps a recipe for canonical(problem), in place of one tuned at the same batch. Packed data goes
/// under its minimal token, and any other layout under its full one.
void record(SolutionMap& map, const std::string& arch, const Problem& problem, const Recipe& recipe,
            double time_us);

/// What `record` has kept for this problem at exactly its batch. Null if there is nothing.
const RecipeNode* recorded(const SolutionMap& map, std::string_view arch, const Problem& problem);

/// The map with each recipe as a tree, which rocFFT can read and which serves every batch. Throws
/// Status::unsupported, naming a recipe that no tree can stand for.
SolutionMap as_version_3(const SolutionMap& map);

/// as_version_3 if every recipe fits it, and otherwise the map as it is.
SolutionMap in_oldest_version(const SolutionMap& map);

/// All the nodes of both. Where they have plans for the same problem and batch, `later` wins.
SolutionMap merged(const SolutionMap& earlier, const SolutionMap& later);

/// The roots that `keep` accepts, and only the nodes that they reach.
SolutionMap pruned(const SolutionMap& map, const std::function<bool(Place)>& keep);

/// A root that only one of two maps has, or for which they have different plans.
struct Difference {
    std::optional<Place> before, after;
};

/// Compares what the roots mean: neither the numbering of options nor a recorded time counts.
std::vector<Difference> differences(const SolutionMap& before, const SolutionMap& after);

} // namespace solfft
