#include "search/planner.h"

#include "search/factors.h"
#include "search/forms.h"
#include "search/search.h"
#include "search/vector_cost.h"
#include "search/vector_search.h"
#include "support/arithmetic.h"
#include "support/error.h"
#include "support/parallel.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace solfft {
namespace {

bool is_cosine_plane(const Problem& problem) {
    return problem.kind == Kind::r2r && problem.axes.size() == 2;
}

/// Whether it cuts the plane of a DCT between its axes, for a cluster.
bool sends_whole_rows(const Problem& problem, const Recipe& recipe) {
    const Recipe& below =
        std::holds_alternative<Reorder>(recipe.rule) ? recipe.children[0] : recipe;
    const auto* cut = std::get_if<Cut>(&below.rule);
    return is_cosine_plane(problem) && cut != nullptr && cut->in_cluster && cut->split_axis < 0;
}

/// Whether it is one pass of a DCT whose real axis is not the fastest. Its threads then load every
/// other real of a row, and the model does not see that L1 has the rest of their sectors. Timings
/// show that gain only where blocks share a unit and no function loads.
bool loads_across_rows(const Recipe& recipe, const Chain& chain) {
    if (!std::holds_alternative<Reorder>(recipe.rule) || chain.links.size() > 1) return false;
    const auto& [pass, tuning] = chain.links[0].tuned;
    return tuning.direct_load && tuning.resident_blocks > 1 && !pass.load.function;
}

/// Memory has a price of its own: more than the time that a ring loses, where one could spare it.
double price_of_work_buffer(const Problem& problem, int64_t bytes, const Target& target) {
    if (bytes == 0) return 1;
    const bool could_be_ring =
        bytes > target.l2_bytes && bytes / batch(problem) < target.l2_bytes / 4;
    return could_be_ring ? 1.07 : 1.02;
}

/// The model's time for a whole recipe, now that its buffers are known.
double rating(const Problem& problem, const Recipe& recipe, const Target& target) {
    constexpr double price_of_half_length = 1.2; // its plans are timed about so far over the model
    constexpr double price_of_whole_rows = 1.05; // and so are these, beside a split axis
    constexpr double price_across_rows = 0.92;
    const Chain chain = make_chain(problem, recipe);
    return expected_us(load_of(problem, chain, target), target) *
           (sends_whole_rows(problem, recipe) ? price_of_whole_rows : 1) *
           (loads_across_rows(recipe, chain) ? price_across_rows : 1) *
           price_of_work_buffer(problem, chain.route.total_bytes(), target) *
           (std::holds_alternative<HalfLength>(recipe.rule) ? price_of_half_length : 1);
}

/// Only a built plan has its whole size: a shared launch adds counters, and giving it up can turn
/// a ring into a whole array.
Plan first_within_cap(const Problem& problem, const std::vector<RatedRecipe>& options,
                      const Target& target, int64_t max_work_bytes) {
    int64_t least_work = any_work_size;
    for (const RatedRecipe& option : options)
        for (const Recipe& form : forms_of(problem, option.recipe, target)) {
            Plan plan = build_plan(problem, form, target);
            if (plan.work_bytes <= max_work_bytes) return plan;
            least_work = std::min(least_work, plan.work_bytes);
        }
    throw OverCap(max_work_bytes, least_work);
}

Plan best_rated_plan(const Problem& problem, const Target& target, int64_t max_work_bytes) {
    constexpr size_t finalists = 5;
    constexpr double hopeless = 1.3;

    // The two passes of a long real length are so unlike that its best cut is often a lopsided one.
    // The plane of a DCT splits such a length too.
    const bool is_real_row =
        problem.axes.size() == 1 && problem.kind != Kind::c2c && !is_convolution(problem);
    const size_t breadth = is_real_row || is_cosine_plane(problem) ? 16 : 8;
    const Search search(problem, target);
    std::vector<RatedRecipe> rated;
    int64_t least_work = any_work_size;
    Recipe leanest;
    double best_glance = 0;
    const bool is_cpu = target.dialect == Dialect::vector;
    for (const auto& shape : is_cpu ? vector_recipes(problem, target) : search.shapes(breadth)) {
        if (!rated.empty() && shape.us > hopeless * best_glance) break;
        // A glance cannot tell whether padding takes the last of L1, so one pass is always rated.
        if (rated.size() >= finalists && count_passes(shape.recipe) > 1) continue;
        const int64_t work = make_chain(problem, shape.recipe).route.total_bytes();
        if (work < least_work) std::tie(least_work, leanest) = std::pair(work, shape.recipe);
        if (work > max_work_bytes) continue;
        if (is_cpu) return build_plan(problem, shape.recipe, target); // it is tuned already
        if (rated.empty()) best_glance = shape.us;
        // Two, since the search only guesses at their layouts in LDS.
        std::vector<RatedRecipe> tuned = search.tuned(shape.recipe, Effort::plan, 2);
        if (tuned.empty()) tuned.push_back(shape);
        for (RatedRecipe& option : tuned)
            option.us = rating(problem, option.recipe, target);
        rated.push_back(std::ranges::min(tuned, {}, &RatedRecipe::us));
    }
    if (least_work == any_work_size)
        throw Error(Status::unsupported, "no plan fits the limits of {}", target.arch);
    std::ranges::stable_sort(rated, {}, &RatedRecipe::us);
    rated.push_back({leanest});
    return first_within_cap(problem, rated, target, max_work_bytes);
}

/// A plan by the recipe that the problem would have without its load function, if that suits.
std::optional<Plan> plan_as_if_plain(const Problem& problem, const Target& target) {
    Problem plain = problem;
    plain.load_function.clear();
    plain.loaded_bytes = 0;
    try {
        const Recipe recipe = best_rated_plan(canonical(plain), target, any_work_size).recipe;
        return build_plan(problem, recipe, target);
    } catch (const Error& error) {
        if (error.status() != Status::unsupported) throw;
        return std::nullopt; // a function keeps some loops apart, which a cluster may need joined
    }
}

} // namespace

Plan plan_by_model(const Problem& given, const Target& target, int64_t max_work_bytes) {
    const Problem problem = canonical(given);
    if (batch(problem) == 0) return build_plan(problem, {}, target);
    Plan best = best_rated_plan(problem, target, max_work_bytes);
    if (!has_function(problem, Side::input) || problem.kind == Kind::r2r ||
        target.dialect == Dialect::vector)
        return best;

    // Except in a DCT, the small gains that the model sees on a function's account are noise.
    constexpr double clear_gain = 1.05;
    std::optional<Plan> plain = plan_as_if_plain(given, target);
    if (!plain || plain->work_bytes > max_work_bytes ||
        rating(problem, plain->recipe, target) > clear_gain * rating(problem, best.recipe, target))
        return best;
    return std::move(*plain);
}

double rating(const Plan& plan, const Target& target) {
    if (target.dialect != Dialect::vector) return rating(plan.problem, plan.recipe, target);
    double us = 0;
    for (const Launch& launch : plan.launches)
        us += vector_launch_us(launch.passes, footprint(plan.problem, plan.work_bytes), target);
    return us;
}

std::vector<Recipe> candidate_recipes(const Problem& given, const Target& target, size_t count) {
    constexpr size_t breadth = 16;
    // Each shape's later tunings are marked down, so that the list is spread over the shapes.
    constexpr double markdown = 0.03;
    const Problem problem = canonical(given);
    if (batch(problem) == 0) return {};
    if (target.dialect == Dialect::vector) return vector_candidates(problem, target, count);

    const Search search(problem, target);
    std::vector<RatedRecipe> shapes = search.shapes(breadth);
    shapes.resize(std::min(shapes.size(), std::max<size_t>(2, count / 2)));
    std::vector<std::vector<RatedRecipe>> by_shape(shapes.size());
    parallel_for(shapes.size(), [&](size_t i) {
        by_shape[i] = search.tuned(shapes[i].recipe, Effort::tune,
                                   std::min(count, 3 * count / shapes.size()));
        double handicap = 1;
        for (RatedRecipe& option : by_shape[i]) {
            option.us = handicap * rating(problem, option.recipe, target);
            handicap += markdown;
        }
    });
    std::vector<RatedRecipe> rated;
    for (RatedRecipe& option : by_shape | std::views::join)
        if (std::ranges::find(rated, option.recipe, &RatedRecipe::recipe) == rated.end())
            rated.push_back(std::move(option));
    std::ranges::stable_sort(rated, {}, &RatedRecipe::us);
    std::vector<Recipe> recipes;
    for (size_t i = 0; i < std::min(count, rated.size()); ++i)
        recipes.push_back(forms_of(problem, rated[i].recipe, target).front());
    return recipes;
}

int64_t next_fast_length(int64_t n, bool real) {
    const int64_t multiple = real ? 2 : 1;
    return multiple * next_smooth(ceil_div(n, multiple), {2, 3, 5, 7});
}

} // namespace solfft
