#pragma once

#include "search/planner.h"

#include <string>

namespace solfft {

/// Where to look for a plan, and what it may cost.
struct PlanOptions {
    std::string map;  ///< a file or a shipped map's name; "none"; or empty for the default maps
    std::string arch; ///< whose entries to use; empty for the target's, or a one-arch file's own
    int64_t max_work_bytes = any_work_size;
};

enum class Origin { map, planner };

std::string_view name_of(Origin origin);

struct ChosenPlan {
    Plan plan;
    Origin origin = Origin::planner;
    std::string reason; ///< the map's entry, or why no map's tree was used
};

/// Validates `problem`, then takes a map's tree if one suits it, and otherwise asks the planner.
ChosenPlan choose_plan(const Problem& problem, const Target& target,
                       const PlanOptions& options = {});

} // namespace solfft
