// Each way in which the vector schedule meets memory or a stage, against FFTW.

#include "../generator/examples.h"
#include "device/cpu.h"
#include "search/planner.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using enum Kind;

Recipe pass(std::vector<int> factors, int tile = 0) {
    return {Tuning{.axes = {{std::move(factors)}}, .tile = tile, .streaming = true}};
}

Recipe split(int64_t length, Recipe first, Recipe second, bool in_one_launch = false) {
    return {Cut{.split_axis = 0, .split_length = length, .lag_bytes = in_one_launch ? 1 : 0},
            {std::move(first), std::move(second)}};
}

/// What the GPU's examples leave out: twiddles and tables that vary from lane to lane, and planes.
std::vector<Example> lane_examples() {
    Problem planar = shaped(c2c, {90}, 3);
    planar.planar_input = planar.planar_output = true;
    planar.scale = 0.25;
    const Problem strided{.axes = {{12, 3, 5}}, .loops = {{11, 40, 70}}};
    return {
        {"planar_group", planar, split(10, pass({10}), pass({9}), true)},
        {"group_with_one_half_precision_end",
         shaped(c2c, {90, 3}, 2, Precision::f16),
         {Cut{.first = {0}}, {split(10, pass({10}), pass({9}), true), pass({3})}}},
        {"mirror_past_the_middle",
         shaped(r2c, {52}, 1),
         {HalfLength{}, {pass({13, 2}), {Tuning{.tile = 8, .threads = 1}}}}},
        {"strided", strided, pass({4, 3})},
        {"two_level_twiddle", shaped(c2c, {9000}, 1, Precision::f64),
         split(100, pass({10, 10}, 8), pass({10, 9}))},
        {"padding_across_a_folded_filter",
         shaped(real_convolution, {30 * 17}, 1),
         {Cut{.split_axis = 0, .split_length = 30, .order = {0}},
          {pass({5, 3}), pass({6, 6}), pass({5, 3})}}},
        {"spectrum_across_lanes",
         shaped(c2c, {67}, 1),
         {Bluestein{140},
          {{Cut{.split_axis = 0, .split_length = 14, .order = {0}},
            {pass({14}), pass({10}), pass({14})}}}}},
    };
}

class VectorKernel : public EachKind {};

TEST_P(VectorKernel, MatchesFftwAtAnyAlignment) {
    for (const int shift : {0, 1})
        expect_correct(GetParam().problem, GetParam().recipe, open_device("cpu"), {.shift = shift});
}

INSTANTIATE_TEST_SUITE_P(Gpu, VectorKernel, testing::ValuesIn(examples()), example_name);
INSTANTIATE_TEST_SUITE_P(Lanes, VectorKernel, testing::ValuesIn(lane_examples()), example_name);

TEST(VectorPlanner, TransformsLengthOne) {
    const auto device = open_device("cpu");
    for (const Problem& problem :
         {shaped(c2c, {1}, 1), shaped(r2c, {1, 1}, 1), shaped(c2r, {1}, 9)})
        expect_correct(problem, plan_by_model(problem, device->target()).recipe, device);
}

TEST(NarrowerVectors, MatchFftw) {
    const int widest = open_device("cpu")->target().vector_bytes;
    if (widest < 32) GTEST_SKIP() << "this machine has the narrowest vectors already";
    for (const CpuOptions& options :
         {CpuOptions{1, "x86-64-v3", 32}, CpuOptions{1, "x86-64", 16}}) {
        const auto device = open_cpu(options);
        expect_correct(shaped(c2c, {15}, 7), pass({5, 3}), device);
        expect_correct(shaped(r2c, {90}, 2, Precision::f64), split(10, pass({5}), pass({9}), true),
                       device);
    }
}

/// The planner's choices, seen without compiling them.
TEST(VectorPlanner, FindsLanesForOneTransformAndKeepsToTheWorkCap) {
    const Target target = open_device("cpu")->target();
    Problem problem = shaped(c2c, {4096}, 1);
    const Plan single = plan_by_model(problem, target);
    EXPECT_EQ(single.launches.size(), 2);
    for (const Launch& launch : single.launches)
        EXPECT_THAT(launch.kernel.source, testing::Not(testing::HasSubstr("lanes = 1;")));

    problem.in_place = true;
    EXPECT_EQ(plan_by_model(problem, target, 0).work_bytes, 0);
    EXPECT_GE(candidate_recipes(problem, target, 8).size(), 4);
}

TEST(VectorPlanner, PlansAwkwardAndHugeShapes) {
    const Target target = open_device("cpu")->target();
    for (const Kind kind : {c2c, r2c, c2r})
        for (const std::vector<int64_t>& lengths :
             std::vector<std::vector<int64_t>>{{1},
                                               {2},
                                               {219},
                                               {1000003},
                                               {2000006},
                                               {3000009},
                                               {1 << 28},
                                               {70001, 3},
                                               {2, 3, 4, 5, 6, 7}})
            EXPECT_FALSE(plan_by_model(shaped(kind, lengths, 2), target).launches.empty())
                << lengths[0];
}

} // namespace
} // namespace solfft
