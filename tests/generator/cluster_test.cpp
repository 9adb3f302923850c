#include "device/compiler.h"
#include "examples.h"
#include "support/error.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::HasSubstr;

class InACluster : public testing::TestWithParam<Example> {};

TEST_P(InACluster, MatchesFftwInOneLaunchWithNoWorkBuffer) {
    for (const bool in_place : {false, true}) {
        Problem problem = GetParam().problem;
        problem.in_place = in_place;
        problem = packed(problem);
        const Plan plan = build_plan(problem, GetParam().recipe, cluster_device()->target());
        ASSERT_EQ(plan.launches.size(), 1);
        EXPECT_GT(plan.launches[0].kernel.cluster, 2);
        EXPECT_EQ(plan.work_bytes, 0);
        expect_correct(problem, GetParam().recipe, cluster_device(), {.shift = in_place ? 1 : 0});
    }
}

TEST_P(InACluster, CompilesForSm90) {
    const Target target = target_for_arch("sm_90");
    const Plan plan = build_plan(GetParam().problem, GetParam().recipe, target);
    try {
        EXPECT_FALSE(compile_for(plan.launches[0].kernel, target).code.empty());
    } catch (const Error& error) {
        if (error.status() == Status::no_device) GTEST_SKIP() << error.what();
        throw;
    }
}

INSTANTIATE_TEST_SUITE_P(Kernel, InACluster, testing::ValuesIn(cluster_examples()), example_name);

TEST(Cluster, TakesInterleavedTransformsInPlace) {
    Example example = cluster_examples().front();
    example.problem.in_place = true;
    example.problem.axes[0].in = example.problem.axes[0].out = 3;
    example.problem.loops[0].in = example.problem.loops[0].out = 1;
    expect_correct(example.problem, example.recipe, cluster_device());
}

std::string refusal(const Problem& problem, const Recipe& recipe,
                    const Target& target = target_for_arch("sm_90")) {
    try {
        build_plan(problem, recipe, target);
    } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::unsupported);
        return error.what();
    }
    return {};
}

TEST(Cluster, ARecipeThatCannotRunSaysWhy) {
    const Problem problem = shaped(Kind::c2c, {13 * 13}, 2);
    const Tuning quarter{.axes = {{{13}}}, .tile = 4, .threads = 32};
    const Tuning one{.axes = {{{13}}}, .tile = 1, .threads = 32};
    const auto in_cluster = [](const Tuning& first, const Tuning& second) {
        return Recipe{Cut{.split_axis = 0, .split_length = 13, .in_cluster = true},
                      {{first}, {second}}};
    };
    const Recipe good = in_cluster(quarter, quarter);
    ASSERT_EQ(refusal(problem, good), "");
    EXPECT_THAT(refusal(problem, good, target_for_arch("gfx90a")), HasSubstr("gfx90a has none"));
    EXPECT_THAT(refusal(problem, good, open_device("cpu")->target()), HasSubstr("has none"));
    EXPECT_THAT(refusal(problem, in_cluster(quarter, one)), HasSubstr("have 4 and 13 tiles"));
    EXPECT_THAT(refusal(problem, in_cluster(one, one)),
                HasSubstr("of 13 blocks, but sm_90 allows 8"));
    EXPECT_THAT(refusal(problem, in_cluster(quarter, {.axes = {{{13}}}, .tile = 4, .threads = 64})),
                HasSubstr("as many threads"));
    EXPECT_THAT(
        refusal(problem, in_cluster(quarter, {.axes = {{{4, 3}}}, .tile = 4, .threads = 32})),
        HasSubstr("not by Rader's"));
}

} // namespace
} // namespace solfft
