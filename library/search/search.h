#pragma once

#include "plan/recipe.h"
#include "search/tunings.h"

namespace solfft {

struct RatedRecipe {
    Recipe recipe;
    double us;
};

/// Finds recipes by the cost model: first the shape of the tree, then the tuning of its passes.
class Search {
public:
    /// `problem` must be canonical and not empty.
    Search(const Problem& problem, const Target& target);

    /// Trees of different shapes, each with a first guess at its tunings, fastest first. `breadth`
    /// is the number of cuts that are tried at the root.
    std::vector<RatedRecipe> shapes(size_t breadth) const;

    /// A tree of the same shape with each of its best `count` sets of tunings. No tuning of a pass
    /// comes twice while it has others, since passes can be timed apart and then recombined.
    std::vector<RatedRecipe> tuned(const Recipe& shape, Effort effort, size_t count) const;

private:
    std::vector<RatedRecipe> shapes(const Task& task, size_t breadth) const;
    std::vector<RatedRecipe> in_passes(const Task& task, int passes, size_t breadth) const;
    std::vector<RatedRecipe> tuned(const Task& task, const Recipe& shape, Effort effort,
                                   size_t count) const;
    std::vector<RatedRecipe> in_one_launch(const Task& task, const Cut& cut, Effort effort,
                                           size_t count) const;
    void offer(const Task& task, const Rule& rule, std::vector<RatedRecipe>& options) const;
    int64_t lag_bytes(const Task& task) const;
    bool gains_from_one_launch(const Task& task) const;

    Task root_;
    CostModel model_;
};

} // namespace solfft
