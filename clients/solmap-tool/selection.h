#pragma once

#include "plan/plan.h"
#include "solution_map/lookup.h"

namespace solfft {

/// open_map, with its warnings printed.
std::shared_ptr<const SolutionMap> open_and_warn(const std::string& name);

/// The nodes that a user means by TOKEN or TOKEN#OPTION: the roots of the entry or, if it has none,
/// all its options. Throws Status::invalid_argument, with similar tokens, if there is no such
/// entry.
std::vector<Place> nodes_named(const SolutionMap& map, std::string_view arch, std::string name);

/// The nodes that `names` mean, or `all` if there are none; in either case only those of `arch`.
std::vector<Place> selected(const SolutionMap& map, std::string_view arch,
                            const std::vector<std::string>& names, std::vector<Place> all);

/// A root's token, with the batch of a recipe; or TOKEN#OPTION.
std::string label_of(Place place);

/// The problem to run for a root or a kernel. A `batch` above 0 replaces that of a minimal token.
Problem problem_to_run(Place place, int64_t batch = 0);

/// A root's or a kernel's own plan for that problem. It never falls back on the planner.
Plan plan_at(const SolutionMap& map, Place place, const Problem& problem, const Target& target);

/// "1 root" or "2 roots".
std::string counted(size_t count, std::string_view one, std::string_view many = {});

/// "366 entries, 280 kernels, 122 roots".
std::string summary_of(const SolutionMap& map);

} // namespace solfft
