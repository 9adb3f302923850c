// Random problems against FFTW. RC_PARAMS="seed=7 max_success=1000" draws others, and more.

#include "c_plan.h"
#include "prefetch_log.h"
#include "random_problems.h"

#include "common/user_data.h"
#include "device/architectures.h"
#include "device/emulator.h"
#include "plan/chain.h"
#include "runtime/convolution.h"
#include "search/planner.h"
#include "tuner/mutate.h"

#include <rapidcheck.h>

#include <cstdlib>

namespace solfft {
namespace {

void check_through_c(const Problem& problem) {
    const InputOptions input{.shift = one_in(4) ? 1 : 0};
    RC_LOG() << spell(problem) << ", shift " << input.shift << '\n';
    const testing::AssertionResult result = CPlan(problem).is_right(input);
    if (!result) RC_FAIL(result.message());
}

void check_plan(const Problem& problem, const Plan& plan, const std::shared_ptr<Device>& device) {
    const Verdict verdict = Reference(problem).check({plan, device, WorkOwner::caller});
    if (!verdict.passed()) RC_FAIL(describe(verdict));
}

/// A function has its bands only if it gets a pointer.
void check_with_user_pointers(const Problem& problem, const Plan& plan,
                              const std::shared_ptr<Device>& device) {
    const Executable executable(plan, device, WorkOwner::caller);
    Workbench bench(device);
    const UserBuffers user({}, problem, *device);
    const Verdict verdict = Reference(problem, {.shift = one_in(4) ? 1 : 0})
                                .check(user.given_to(bench.runner(executable)), bench);
    if (!verdict.passed()) RC_FAIL(describe(verdict));
}

Target tiny_with_clusters(int64_t max_lds) {
    return {.arch = "tiny",
            .wavefront = 8,
            .max_lds = max_lds,
            .units = 4,
            .unit_lds = 2 * max_lds,
            .l2_bytes = 8192,
            .max_cluster = 8};
}

bool has_text(const Plan& plan, std::string_view text) {
    return std::ranges::any_of(plan.launches, [&](const Launch& launch) {
        return launch.kernel.source.find(text) != std::string::npos;
    });
}

/// With so few units and so little L2 that even a small launch is staggered, prefetches its input,
/// and takes what a batch shares in bands.
Target cut_down(Target target) {
    target.units = static_cast<int>(draw(2, 12));
    target.l2_bytes = 1 << draw(8, 14);
    RC_LOG() << target.units << " units, L2 of " << target.l2_bytes << '\n';
    return target;
}

/// A filter of samples has them only where one pass takes it.
std::vector<Recipe> candidates_for(const Problem& problem, const Target& target) {
    std::vector<Recipe> recipes = candidate_recipes(problem, target, 8);
    RC_PRE(!recipes.empty() || problem.filter != FilterForm::samples);
    RC_ASSERT(!recipes.empty());
    return recipes;
}

/// A random plan for `target`, once that is cut down. It has `text`.
Plan draw_memory_bound_plan(const Problem& problem, Target target, std::string_view text = "") {
    RC_LOG() << spell(problem) << '\n';
    std::vector<Recipe> recipes = candidates_for(problem, tiny_with_clusters(4096));
    std::ranges::rotate(recipes, recipes.begin() + draw(0, recipes.size() - 1));
    target = cut_down(target);
    for (Recipe& recipe : recipes) {
        for (Tuning* tuning : tunings_of(recipe))
            tuning->resident_blocks = one_in(2) ? 1 : 2;
        RC_LOG() << describe(recipe);
        if (Plan plan = build_plan(problem, recipe, target); has_text(plan, text)) return plan;
    }
    RC_DISCARD("no plan has the text");
}

bool has_cluster(const Recipe& recipe) {
    return describe(recipe).find("cluster") != std::string::npos;
}

/// The passes of each cut share a launch, unless they share a cluster.
void share_launches(Recipe& recipe, int64_t lag_bytes) {
    if (auto* cut = std::get_if<Cut>(&recipe.rule)) cut->lag_bytes = lag_bytes;
    if (auto* tuning = std::get_if<Tuning>(&recipe.rule)) tuning->threads = 32;
    for (Recipe& child : recipe.children)
        share_launches(child, lag_bytes);
}

/// With at least so many loops, too long for a tiny LDS, and with no filter of samples.
Problem draw_fused_batch(size_t loops) {
    while (true) {
        Problem problem = draw_fused_problem(2048);
        if (canonical(problem).loops.size() >= loops && points(problem) > 256 &&
            problem.filter != FilterForm::samples)
            return problem;
    }
}

/// The GPU that is present, or an emulator with a real card's limits.
std::shared_ptr<Device> draw_card() {
    if (is_gpu(*test_device())) return test_device();
    const char* const arch = std::array{"sm_90", "sm_90", "sm_80", "sm_75", "gfx90a"}[draw(0, 4)];
    RC_LOG() << arch << '\n';
    return open_emulator({.reversed = one_in(2), .target = target_for_arch(arch)});
}

/// A few of the tuner's steps from a recipe for the same transform in a much larger batch.
Recipe draw_tuned_recipe(const Problem& problem, const Target& target) {
    Problem full = problem;
    full.loops[0].n = std::max<int64_t>(1, (1 << draw(18, 25)) / points(problem));
    const std::vector<Recipe> recipes = candidates_for(packed(full), target);
    Recipe recipe = recipes.at(draw(0, recipes.size() - 1));
    std::mt19937 random(draw(0, 1 << 30));
    for (int64_t steps = draw(0, 6); steps > 0; --steps)
        recipe = mutated(recipe, canonical(problem), target, random).value_or(recipe);
    RC_LOG() << describe(recipe);
    return recipe;
}

void check_tuned_plan(const Problem& problem) {
    RC_LOG() << spell(problem) << '\n';
    const std::shared_ptr<Device> card = draw_card();
    Plan plan;
    try {
        const Recipe recipe = draw_tuned_recipe(problem, card->target());
        plan = build_plan(problem, recipe, one_in(4) ? card->target() : cut_down(card->target()));
    } catch (const Error& error) {
        if (error.status() != Status::unsupported) throw;
        RC_DISCARD(error.what()); // a recipe need not suit another batch or layout
    }
    check_with_user_pointers(problem, plan, card);
}

class Property : public testing::Test {
protected:
    Property() { setenv("RC_PARAMS", "seed=1 max_success=50", /*overwrite=*/0); }

    const int64_t max_points = is_gpu(*test_device()) ? 1 << 20 : 1 << 16;
};

TEST_F(Property, EveryTransformMatchesFftw) {
    EXPECT_TRUE(rc::check([&] {
        Problem problem = draw_problem(all_kinds[draw(0, 2)], max_points);
        draw_layout(problem);
        check_through_c(problem);
    }));
}

TEST_F(Property, EveryFusedProblemMatchesFftw) {
    EXPECT_TRUE(rc::check([&] { check_through_c(draw_fused_problem(max_points)); }));
}

/// With so little LDS and L2, short lengths take the plans that a GPU keeps for very long ones.
TEST_F(Property, EveryDeepPlanOfAFusedProblemMatchesFftw) {
    const Target tiny{
        .arch = "tiny", .wavefront = 8, .max_lds = 2048, .unit_lds = 8192, .l2_bytes = 65536};
    EXPECT_TRUE(rc::check([&] {
        Problem problem = draw_fused_problem(4096);
        RC_PRE(problem.filter != FilterForm::samples);
        RC_LOG() << spell(problem) << '\n';
        validate(problem);
        const std::vector<Recipe> recipes = candidate_recipes(problem, tiny, 8);
        RC_ASSERT(!recipes.empty());
        const Recipe& recipe = recipes[draw(0, recipes.size() - 1)];
        RC_LOG() << describe(recipe);
        check_plan(problem, build_plan(problem, recipe, test_device()->target()), test_device());
    }));
}

TEST_F(Property, EveryPlanForAClusterBuildsAndMatchesFftw) {
    const Target tiny = tiny_with_clusters(2048);
    EXPECT_TRUE(rc::check([&] {
        Problem problem =
            one_in(2) ? draw_fused_problem(2048) : draw_problem(all_kinds[draw(0, 2)], 2048);
        if (!has_function(problem, Side::input) && !has_function(problem, Side::output))
            draw_layout(problem);
        RC_PRE(problem.filter != FilterForm::samples);
        RC_LOG() << spell(problem) << '\n';
        std::vector<Plan> plans;
        for (const Recipe& recipe : candidate_recipes(problem, tiny, 16))
            if (has_cluster(recipe))
                plans.push_back(build_plan(problem, recipe, cluster_device()->target()));
        RC_PRE(!plans.empty());
        const Plan& plan = plans[draw(0, plans.size() - 1)];
        RC_LOG() << describe(plan.recipe);
        check_plan(problem, plan, cluster_device());
    }));
}

TEST_F(Property, EveryPlanWithGroupsOfSeveralLoopsMatchesFftw) {
    EXPECT_TRUE(rc::check([] {
        const Problem problem = draw_fused_batch(2);
        RC_LOG() << spell(problem) << '\n';
        std::vector<Recipe> recipes = candidate_recipes(problem, tiny_with_clusters(2048), 16);
        for (const int64_t lag_bytes = draw(1, 16384); Recipe& recipe : recipes)
            share_launches(recipe, lag_bytes);
        std::erase_if(recipes, [&](const Recipe& recipe) {
            return std::ranges::none_of(
                make_chain(canonical(problem), recipe).links,
                [](const Link& link) { return link.tuned.pass.group_loops.size() > 1; });
        });
        RC_PRE(!recipes.empty());
        const Recipe& recipe = recipes[draw(0, recipes.size() - 1)];
        RC_LOG() << describe(recipe);
        const auto device = has_cluster(recipe) ? cluster_device() : test_device();
        check_plan(problem, build_plan(problem, recipe, device->target()), device);
    }));
}

TEST_F(Property, EveryStaggeredPlanMatchesFftw) {
    EXPECT_TRUE(rc::check([] {
        const Problem problem = draw_fused_problem(4096);
        const Plan plan = draw_memory_bound_plan(problem, cluster_device()->target());
        RC_PRE(has_text(plan, "pause_for(block"));
        check_plan(problem, plan, cluster_device());
    }));
}

TEST_F(Property, EveryPlanInBandsMatchesFftw) {
    EXPECT_TRUE(rc::check([] {
        const Problem problem = draw_fused_batch(1);
        const Plan plan = draw_memory_bound_plan(problem, cluster_device()->target());
        RC_PRE(has_text(plan, "in_bands(block,") || has_text(plan, "from_the_end(block,"));
        check_plan(problem, plan, cluster_device());
        if (has_functions(problem)) check_with_user_pointers(problem, plan, cluster_device());
    }));
}

TEST_F(Property, EveryFormOfAFunctionMatchesFftw) {
    EXPECT_TRUE(rc::check([] {
        const Problem problem = draw_fused_problem(4096, 1);
        RC_PRE(has_functions(problem));
        const Target target = cluster_device()->target();
        check_plan(problem, draw_memory_bound_plan(problem, target, "#if defined SOLFFT_"),
                   cluster_device());
    }));
}

/// Zigzags and whole rows take whole wavefronts, which the plans for a tiny card seldom have.
TEST_F(Property, EveryLongFunctionInBlocksOfWholeWavefrontsMatchesFftw) {
    EXPECT_TRUE(rc::check([] {
        const Problem problem = draw_problem_with_long_functions(8192);
        RC_LOG() << spell(problem) << '\n';
        const Target target = cluster_device()->target();
        std::vector<Recipe> recipes = candidate_recipes(problem, target, 8);
        Recipe& recipe = recipes[draw(0, recipes.size() - 1)];
        const auto threads = static_cast<int>(32 * draw(2, 4)); // so few that they have rounds
        for (Tuning* tuning : tunings_of(recipe))
            tuning->threads = threads;
        RC_LOG() << describe(recipe);
        check_plan(problem, build_plan(problem, recipe, target), cluster_device());
    }));
}

TEST_F(Property, EveryTunedPlanForARealCardMatchesFftw) {
    EXPECT_TRUE(
        rc::check([&] { check_tuned_plan(draw_usual_problem(max_points, 1 << draw(12, 15))); }));
}

TEST_F(Property, EveryPassThatTransformsItsFilterMatchesFftw) {
    EXPECT_TRUE(rc::check([] { check_tuned_plan(draw_convolution_by_samples(8192)); }));
}

TEST_F(Property, EveryPassThatTransformsItsFilterOnACpuMatchesFftw) {
    const std::shared_ptr<Device> cpu = open_device("cpu");
    EXPECT_TRUE(rc::check([&] {
        const Problem problem = draw_convolution_by_samples(256);
        RC_LOG() << spell(problem) << '\n';
        const std::vector<Recipe> recipes = candidates_for(problem, cpu->target());
        const Recipe& recipe = recipes[draw(0, recipes.size() - 1)];
        RC_LOG() << describe(recipe);
        check_plan(problem, build_plan(problem, recipe, cpu->target()), cpu);
    }));
}

/// With so little LDS and L2, segments also meet cuts, clusters and shared launches.
TEST_F(Property, EveryConvolutionInSegmentsMatchesFftw) {
    EXPECT_TRUE(rc::check([] {
        const auto [problem, segmented] = draw_segmented_convolution(8192);
        RC_LOG() << spell(problem) << ", in segments " << spell(segmented) << '\n';
        // In order, the next segment would overwrite what one has wrongly stored past its end.
        const std::shared_ptr<Device> device =
            one_in(3)
                ? test_device()
                : open_emulator({.reversed = true, .target = tiny_with_clusters(1 << draw(9, 13))});
        const auto any_plan = [&](const Problem& part) {
            const std::vector<Recipe> recipes = candidates_for(part, device->target());
            const Recipe& recipe = recipes[draw(0, recipes.size() - 1)];
            RC_LOG() << describe(recipe);
            return build_plan(part, recipe, device->target());
        };
        const auto [filter, convolution] = split_off_filter(segmented);
        Plan plan = one_in(3) ? any_plan(segmented)
                              : joined(segmented, any_plan(filter), any_plan(convolution));
        plan.problem = canonical(problem);
        check_plan(problem, plan, device);
    }));
}

TEST_F(Property, EveryLargeBatchMatchesFftw) {
    if (test_device()->name() == "emulator") GTEST_SKIP() << "the emulator would take minutes";
    EXPECT_TRUE(rc::check(
        [&] { check_through_c(draw_usual_problem(4 * max_points, max_points << draw(1, 4))); }));
}

/// A prefetch that strays changes no result here, but on a card its addresses may be unmapped.
void expect_prefetches_in_arrays(const std::function<Problem()>& draw_one, std::string_view text) {
    const auto emulator = open_emulator({.target = with_clusters()});
    int requests = 0;
    EXPECT_TRUE(rc::check([&] {
        Problem problem = draw_one();
        if (has_function(problem, Side::input) && !problem.in_place)
            problem.loaded_bytes = draw(0, 16);
        const Plan plan = draw_memory_bound_plan(problem, emulator->target(), text);
        Workbench bench(emulator);
        // The function reads the plan's own type, whatever size was declared.
        const Buffers buffers = bench.buffers(without_functions(problem));
        std::byte* const work = bench.work(plan.work_bytes);
        const std::array arrays = {bytes_at(buffers.input, array_bytes(problem, Side::input)),
                                   bytes_at(buffers.output, array_bytes(problem, Side::output)),
                                   bytes_at(buffers.filter, filter_bytes(problem)),
                                   bytes_at(work, plan.work_bytes)};
        for (const Bytes request : prefetches_of(plan, emulator, buffers, work)) {
            RC_ASSERT(
                std::ranges::any_of(arrays, [&](Bytes array) { return holds(array, request); }));
            ++requests;
        }
    }));
    EXPECT_GT(requests, 0);
}

TEST_F(Property, EveryPrefetchStaysInItsArray) {
    expect_prefetches_in_arrays([] { return draw_fused_problem(4096); }, ", (const char*)in + ");
}

TEST_F(Property, EveryPrefetchOfSamplesStaysInItsArray) {
    expect_prefetches_in_arrays([] { return draw_convolution_by_samples(256); },
                                ", (const char*)in + ");
}

TEST_F(Property, EveryPrefetchOfASegmentStaysInItsArray) {
    expect_prefetches_in_arrays(
        [] { return split_off_filter(draw_segmented_convolution(8192).second).convolution; }, "");
}

TEST_F(Property, EverySlabStaysInItsArray) {
    expect_prefetches_in_arrays([] { return draw_fused_batch(0); }, "const int sharers = ");
}

} // namespace
} // namespace solfft
