#include "search/forms.h"

#include "plan/chain.h"
#include "search/cost_model.h"

#include <algorithm>
#include <cmath>

namespace solfft {
namespace {

/// A factor of 0 gives each pass a launch, which spares the counters in the work buffer.
Recipe with_lags_times(double factor, Recipe recipe) {
    if (auto* cut = std::get_if<Cut>(&recipe.rule))
        cut->lag_bytes = std::llround(factor * static_cast<double>(cut->lag_bytes));
    for (Recipe& child : recipe.children)
        child = with_lags_times(factor, std::move(child));
    return recipe;
}

/// Whether two passes share a ring within L2, and a block that waits leaves a whole unit idle.
bool waits_alone_in_a_ring(const Chain& chain, const Target& target) {
    const auto is_alone = [](const Link& link) { return link.tuned.tuning.resident_blocks == 1; };
    return chain.links.size() == 2 && chain.links[0].pipeline.ring > 0 &&
           chain.route.total_bytes() <= target.l2_bytes &&
           std::ranges::any_of(chain.links, is_alone);
}

/// Where L2 could hold the array between two launches but not all that they touch, the input should
/// leave it first. So should an output that its reader could not find there anyway. A convolution
/// has a filter to think of, and Search marks that.
Recipe with_streaming(Recipe recipe, const Problem& problem, const Target& target) {
    constexpr double crowded = 0.85; // of L2
    if (count_passes(recipe) != 2 || is_convolution(problem)) return recipe;
    const Chain chain = make_chain(problem, recipe);
    if (passes_in_launch(chain.links) > 1 ||
        bytes_stored_by(chain.links.front().tuned.pass) > target.l2_bytes ||
        footprint(problem, chain.route.total_bytes()) <=
            crowded * static_cast<double>(target.l2_bytes))
        return recipe;
    const std::vector<Tuning*> passes = tunings_of(recipe);
    passes[0]->streaming = true;
    passes[1]->streaming = bytes_stored_by(chain.links.back().tuned.pass) > target.l2_bytes * 2 / 3;
    return recipe;
}

} // namespace

std::vector<Recipe> forms_of(const Problem& problem, const Recipe& recipe, const Target& target) {
    constexpr double patience = 1.4;
    std::vector forms{with_lags_times(patience, recipe), with_streaming(recipe, problem, target),
                      with_lags_times(0, recipe)};
    if (!waits_alone_in_a_ring(make_chain(problem, forms.front()), target))
        forms.erase(forms.begin());
    return forms;
}

} // namespace solfft
