// The first blocks of a launch start one after another.

#include "device/device.h"
#include "examples.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::HasSubstr;
using testing::Not;

const Recipe one_to_a_unit = pass({{{32, 32, 16}}}, 1, 512, {.resident_blocks = 1});

std::string first_source(const Problem& problem, const Recipe& recipe,
                         const std::string& arch = "sm_90") {
    return build_plan(problem, recipe, target_for_arch(arch)).launches[0].kernel.source;
}

/// Between one block's start and the next one's, or 0.
int pause_cycles(const Problem& problem, const Recipe& recipe) {
    constexpr std::string_view call = "pause_for(block * ";
    const std::string source = first_source(problem, recipe);
    const size_t at = source.find(call);
    return at == std::string::npos ? 0 : std::stoi(source.substr(at + call.size()));
}

TEST(Stagger, NeedsMoreDataThanStaysInL2) {
    const auto cycles = [](int64_t batch, bool in_place) {
        return pause_cycles(shaped(Kind::c2c, {16384}, batch, Precision::f32, in_place),
                            one_to_a_unit);
    };
    EXPECT_EQ(cycles(160, false), 0); // 20 MiB each way
    EXPECT_GT(cycles(170, false), 0);
    EXPECT_EQ(cycles(330, true), 0);
    EXPECT_GT(cycles(340, true), 0);
}

TEST(Stagger, CountsNoArrayThatTwoLaunchesShare) {
    const Recipe half = pass({{{16, 16}}}, 16, 256, {.resident_blocks = 2});
    const Recipe recipe{Cut{.first = {0}}, {half, half}};
    for (const int64_t batch : {64, 128}) { // of half a MiB
        const Plan plan =
            build_plan(shaped(Kind::c2c, {256, 256}, batch), recipe, target_for_arch("sm_90"));
        ASSERT_EQ(plan.launches.size(), 2);
        for (const Launch& launch : plan.launches)
            EXPECT_EQ(occurrences(launch.kernel, "pause_for(block"), batch / 128);
    }
}

TEST(Stagger, KeepsOneKernelForAllLargeBatches) {
    EXPECT_EQ(first_source(shaped(Kind::c2c, {16384}, 2048), one_to_a_unit),
              first_source(shaped(Kind::c2c, {16384}, 4000), one_to_a_unit));
}

TEST(Stagger, LastsLongerForABlockThatComputesMore) {
    // Half of the 155 cycles that memory takes for 256 KiB, and 76 for the instructions.
    const int transform = pause_cycles(shaped(Kind::c2c, {16384}, 2048), one_to_a_unit);
    EXPECT_EQ(transform, 153);
    EXPECT_GT(pause_cycles(shaped(Kind::complex_convolution, {16384}, 2048), one_to_a_unit),
              1.3 * transform);
}

TEST(Stagger, IsShorterInALaunchOfFewTurns) {
    const auto cycles = [](int64_t batch) {
        return pause_cycles(shaped(Kind::complex_convolution, {16384}, batch), one_to_a_unit);
    };
    EXPECT_EQ(cycles(3 * 132), cycles(2048));
    EXPECT_LT(cycles(3 * 132 - 1), 0.7 * cycles(2048));
}

TEST(Stagger, StaysShortOnACardWithSlowDoubles) {
    Target target = target_for_arch("sm_90");
    target.double_slowdown = 64;
    const Plan plan = build_plan(shaped(Kind::c2c, {8192}, 2048, Precision::f64),
                                 pass({{{16, 16, 8, 4}}}, 1, 512, {.resident_blocks = 1}), target);
    EXPECT_THAT(plan.launches[0].kernel.source, HasSubstr("pause_for(block * 465);")); // 3 x 155
}

TEST(Stagger, ComesBeforeTheTicketsOfASharedLaunch) {
    const Recipe recipe{Cut{.first = {0}, .lag_bytes = 12 << 20},
                        {pass({{{16, 16}}}, 16, 256, {.resident_blocks = 4}),
                         pass({{{16, 16}}}, 16, 256, {.resident_blocks = 3})}};
    EXPECT_THAT(first_source(shaped(Kind::c2c, {256, 256}, 512), recipe),
                testing::ContainsRegex(R"(if \(block < 396\).*pause_for.*atomicAdd\(tickets)"));
}

TEST(Stagger, ScattersOnlyBlocksThatHaveAUnitToThemselves) {
    EXPECT_THAT(first_source(shaped(Kind::c2c, {16384}, 2048), one_to_a_unit),
                HasSubstr("if (block < 132) {\n        block = block / 2 * 25 % 66 * 2 + "));
    EXPECT_THAT(first_source(shaped(Kind::c2c, {4096}, 8192),
                             pass({{{16, 16, 16}}}, 1, 256, {.resident_blocks = 3})),
                HasSubstr("if (block < 396) {\n        pause_for("));
}

TEST(Stagger, LeavesOutBlocksOfClustersThatMayNotFitAtFirst) {
    const Recipe quarter = pass({{{16, 12}}}, 48, 256, {.resident_blocks = 2});
    const Recipe recipe{Cut{.split_axis = 0, .split_length = 192, .in_cluster = true},
                        {quarter, quarter}};
    EXPECT_THAT(first_source(shaped(Kind::c2c, {36864}, 900), recipe),
                HasSubstr("if (block < 231) {\n        pause_for("));
}

TEST(Stagger, IsLeftOutWhereManyBlocksShareAUnit) {
    const auto cycles = [](int resident) {
        return pause_cycles(shaped(Kind::c2c, {64}, 1 << 19),
                            pass({{{8, 8}}}, 16, 128, {.resident_blocks = resident}));
    };
    EXPECT_GT(cycles(8), 0);
    EXPECT_EQ(cycles(9), 0);
}

TEST(Stagger, IsLeftOutForAmd) {
    EXPECT_THAT(first_source(shaped(Kind::c2c, {4096}, 8192),
                             pass({{{16, 16, 16}}}, 1, 256, {.resident_blocks = 1}), "gfx90a"),
                Not(HasSubstr("pause_for")));
}

TEST(Stagger, EveryTileIsStillTransformedOnceOnAnyNumberOfUnits) {
    if (test_device()->target().dialect == Dialect::amd) GTEST_SKIP() << "AMD has no stagger";
    const Problem problem = shaped(Kind::c2c, {16}, 140, Precision::f32, true);
    const Reference reference(problem);
    Workbench bench(test_device());
    for (const int units : {2, 7, 12, 20, 108, 114, 132}) {
        Target target = test_device()->target();
        target.units = units;
        target.l2_bytes = 1024;
        const Plan plan =
            build_plan(problem, pass({{{4, 4}}}, 1, 4, {.resident_blocks = 1}), target);
        ASSERT_EQ(occurrences(plan.launches[0].kernel, "block = block / 2 * "), 1);
        EXPECT_TRUE(reference.check({plan, test_device(), WorkOwner::caller}, bench).passed())
            << units << " units";
    }
}

} // namespace
} // namespace solfft
