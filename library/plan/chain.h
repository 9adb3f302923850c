#pragma once

#include "kernel-generator/generator.h"
#include "plan/buffers.h"
#include "plan/recipe.h"

namespace solfft {

/// A pass in its place in a plan.
struct Link {
    TunedPass tuned;
    Array stored;
    Pipeline pipeline;          ///< with a lag, the next pass shares this one's launch
    bool safe_in_place = false; ///< for the last pass in a cluster, with what the first has loaded
};

/// A plan before any source is written: cheap enough for the planner to make many.
struct Chain {
    std::vector<Link> links;
    Route route;
};

/// For `passes` that share a launch, of which the first stores `between`.
Pipeline pipeline_of(const Pass& first, const Array& between, int64_t passes, int64_t lag_bytes);

/// How many of these, from the first, share a launch.
size_t passes_in_launch(std::span<const Link> links);

/// `problem` must be canonical and not empty.
Chain make_chain(const Problem& problem, const Recipe& recipe);

} // namespace solfft
