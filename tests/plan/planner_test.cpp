#include "../generator/examples.h"
#include "device/emulator.h"
#include "plan/chain.h"
#include "search/planner.h"
#include "support/arithmetic.h"
#include "support/error.h"
#include "support/expect_correct.h"

#include <gtest/gtest.h>

#include <random>

namespace solfft {
namespace {

size_t passes(const Plan& plan) {
    size_t count = 0;
    for (const Launch& launch : plan.launches)
        count += launch.passes.size();
    return count;
}

/// With so little LDS and L2, short lengths take the plans that a GPU keeps for very long ones.
TEST(Planner, DeepPlansMatchFftw) {
    const auto device = open_emulator({.target = {.arch = "tiny",
                                                  .wavefront = 8,
                                                  .max_lds = 1024,
                                                  .unit_lds = 8192,
                                                  .l2_bytes = 32768}});
    int turn = 0;
    size_t deepest = 0;
    for (const std::vector<int64_t>& lengths : {std::vector<int64_t>{360},
                                                {6000},
                                                {1125},
                                                {211},
                                                {1009},
                                                {2 * 131},
                                                {3 * 151},
                                                {12, 14, 10},
                                                {131, 6},
                                                {6, 131},
                                                {400, 3}})
        for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) {
            ++turn;
            const Problem problem =
                shaped(kind, lengths, lengths[0] == 360 ? 12 : 2,
                       turn % 4 == 0 ? Precision::f64 : Precision::f32, turn % 2 == 0);
            const Plan plan = plan_by_model(problem, device->target());
            deepest = std::max(deepest, passes(plan));
            expect_correct(problem, plan.recipe, device);
        }
    EXPECT_GE(deepest, 5);
}

TEST(Planner, FindsAPlanWithinTheLimitsOfEachGpu) {
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): repeatable on purpose
    for (const char* arch : {"gfx90a", "sm_90"})
        for (int trial = 0; trial < 90; ++trial) {
            std::vector<int64_t> lengths(1 + random() % 3);
            for (int64_t& n : lengths)
                n = static_cast<int64_t>(1 + random() %
                                                 (uint64_t{2} << random() % (32 / lengths.size())));
            const Problem problem =
                shaped(static_cast<Kind>(trial % 3), lengths, 1 + trial % 4,
                       trial % 2 == 0 ? Precision::f64 : Precision::f32, trial % 5 == 0);
            const Target target = target_for_arch(arch);
            SCOPED_TRACE(spell(problem));
            for (const Launch& launch : plan_by_model(problem, target).launches) {
                EXPECT_LE(launch.kernel.lds_bytes, target.max_lds);
                EXPECT_LE(launch.kernel.threads, target.max_threads);
            }
        }
}

/// Bluestein's three passes take twice as long here, and a pass for the real step half as long
/// again.
TEST(Planner, SplitsACosineTransformWithALargePrimeFactorAsItDoesR2c) {
    for (const int64_t n : {18949, 518164})
        for (const Problem& problem :
             {shaped(Kind::r2c, {n}, (64 << 20) / n), shaped(Symmetry::dct2, {n}, (64 << 20) / n)})
            EXPECT_TRUE(std::holds_alternative<Cut>(
                plan_by_model(problem, target_for_arch("sm_90")).recipe.rule))
                << spell(problem);
}

/// The real step may then have a pass of its own, with a window and no axis to transform.
TEST(Planner, TakesEveryCosineAndSineOfTwiceAPrimeTooLongForLds) {
    const auto device = open_emulator(
        {.target = {.arch = "tiny", .wavefront = 8, .max_lds = 1024, .unit_lds = 8192}});
    for (int type = 1; type <= 8; ++type) {
        const Problem problem = shaped(static_cast<Symmetry>(type), {2 * 131}, 2);
        expect_correct(problem, plan_by_model(problem, device->target()).recipe, device);
    }
}

TEST(Planner, TakesFewPassesAndNoWorkBuffer) {
    const Target h100 = target_for_arch("sm_90");
    for (const auto& [problem, expected] : {std::pair{shaped(Kind::c2c, {8192}, 4096), 1},
                                            {shaped(Kind::c2c, {4093}, 8192), 1},
                                            {shaped(Kind::r2c, {1152}, 178958, Precision::f64), 1},
                                            {shaped(Kind::c2c, {1 << 20}, 32), 2},
                                            {shaped(Kind::c2c, {256, 256, 256}), 2},
                                            {shaped(Kind::r2c, {192, 192, 192}), 2},
                                            {shaped(Kind::c2c, {1 << 30}), 3}}) {
        const Plan plan = plan_by_model(problem, h100);
        EXPECT_EQ(passes(plan), expected) << spell(problem);
        EXPECT_LT(plan.work_bytes, 1024) << spell(problem);
    }
}

TEST(Planner, FusesTheWorkAroundATransform) {
    using enum Kind;
    const Target h100 = target_for_arch("sm_90");
    for (const auto& [problem, expected] :
         {std::pair{shaped(complex_convolution, {4096}, 8192), 1},
          {shaped(real_convolution, {10000}, 3355), 1},
          {shaped(real_convolution, {64, 64}, 8192), 1},
          {shaped(complex_convolution, {1 << 20}, 32), 3},
          {shaped(real_convolution, {192, 192, 192}), 3},
          {shaped(Symmetry::dct2, {4096}, 8192), 1},
          {shaped(Symmetry::dst4, {1 << 20}, 32), 2},
          {with_functions(ranged(shaped(r2c, {4096}, 8192), {0, 1001}, {0, 500})), 1}})
        EXPECT_EQ(passes(plan_by_model(problem, h100)), expected) << spell(problem);
}

Problem with_load_function(Problem problem) {
    problem.load_function = "never compiled";
    problem.loaded_bytes = element_bytes(problem, Side::input);
    return problem;
}

TEST(Planner, ChangesItsPlanForALoadFunctionOnlyToGainMuch) {
    const auto changes = [](const Problem& problem) {
        const Target h100 = target_for_arch("sm_90");
        return plan_by_model(with_load_function(problem), h100).recipe !=
               plan_by_model(problem, h100).recipe;
    };
    EXPECT_FALSE(changes(shaped(Kind::c2c, {11525}, 2911)));
    EXPECT_FALSE(changes(shaped(Kind::r2c, {112500}, 596)));
    EXPECT_TRUE(changes(shaped(Kind::c2c, {7474}, 4489)));
    EXPECT_TRUE(changes(shaped(Symmetry::dct3, {64, 10, 14}, 7489)));
}

TEST(Planner, PlansForALoadFunctionThatKeepsLoopsApart) {
    Problem problem = shaped(Kind::c2c, {32768});
    problem.loops = {{32, 1 << 15, 1 << 15}, {32, 32 << 15, 32 << 15}}; // numbered against memory
    const Target h100 = target_for_arch("sm_90");
    EXPECT_EQ(plan_by_model(with_load_function(problem), h100).recipe,
              plan_by_model(problem, h100).recipe);

    // With overlapping inputs the faster loop stays inside a group, too large for that cluster.
    problem.loops[0].in = 4;
    problem.loops[1].in = 128;
    const Recipe plain = plan_by_model(problem, h100).recipe;
    EXPECT_THROW(build_plan(with_load_function(problem), plain, h100), Error);
    EXPECT_EQ(passes(plan_by_model(with_load_function(problem), h100)), 2);
}

TEST(Planner, TransformsNoRowOfZerosAndNoUnwantedOne) {
    const Problem cube = shaped(Kind::c2c, {64, 64, 64});
    const Recipe axis{Tuning{.axes = {{{8, 8}}}}};
    const Recipe by_axes{Cut{.first = {0}}, {axis, {Cut{.first = {1}}, {axis, axis}}}};
    const auto rows = [&](const Problem& problem) {
        std::vector<int64_t> counts;
        for (const Launch& launch : build_plan(problem, by_axes, {}).launches)
            counts.push_back(launch.kernel.blocks);
        return counts;
    };
    EXPECT_EQ(rows(ranged(cube, {-5, 10}, {})), (std::vector<int64_t>{10 * 10, 64 * 10, 64 * 64}));
    EXPECT_EQ(rows(ranged(cube, {}, {7, 10})), (std::vector<int64_t>{64 * 64, 10 * 64, 10 * 10}));
}

TEST(Planner, KeepsWithinACapOnTheWorkBufferOrNamesTheLeast) {
    const Target h100 = target_for_arch("sm_90");
    EXPECT_EQ(plan_by_model(shaped(Kind::c2c, {256, 256, 256}, 1, Precision::f32, true), h100, 0)
                  .work_bytes,
              0);
    EXPECT_EQ(plan_by_model(shaped(Kind::c2c, {65536}, 512), h100, 0).work_bytes, 0);
    try {
        plan_by_model(shaped(Kind::c2c, {1 << 20}, 1, Precision::f32, true), h100, 1000);
        ADD_FAILURE();
    } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::work_buffer_too_small);
        EXPECT_NE(std::string(error.what()).find("at least 8388608"), std::string::npos);
    }
}

TEST(Planner, CountsTheCountersOfASharedLaunchAgainstTheCap) {
    const Target h100 = target_for_arch("sm_90");
    const Problem problem = shaped(Kind::c2c, {1 << 18}, 128, Precision::f32, true);
    const Plan free = plan_by_model(problem, h100);
    ASSERT_GT(free.launches[0].kernel.counter_bytes, 0);
    EXPECT_EQ(plan_by_model(problem, h100, free.work_bytes).work_bytes, free.work_bytes);
    for (const int64_t cap : {free.work_bytes - 1, int64_t{0}})
        try {
            EXPECT_LE(plan_by_model(problem, h100, cap).work_bytes, cap);
        } catch (const Error& error) {
            EXPECT_TRUE(
                std::string(error.what()).ends_with(fmt::format("at least {}", free.work_bytes)))
                << error.what();
        }
}

TEST(Planner, MarksAsStreamingWhatWouldPushTheArrayBetweenTwoLaunchesOutOfL2) {
    const auto marked = [](int64_t n) {
        Plan plan = plan_by_model(shaped(Kind::r2c, {n, n, n}), target_for_arch("sm_90"));
        return std::ranges::count_if(tunings_of(plan.recipe), &Tuning::streaming);
    };
    EXPECT_EQ(marked(168), 0); // most of it stays in L2
    EXPECT_EQ(marked(200), 1); // and so can the output, for whoever reads it
    EXPECT_EQ(marked(216), 2);
    EXPECT_EQ(marked(320), 0); // that array cannot stay anyway
}

TEST(Planner, SharesALaunchAmongInterleavedTransformsOnlyForARing) {
    const Target h100 = target_for_arch("sm_90");
    Problem problem = shaped(Kind::c2c, {256, 256}, 129, Precision::f64);
    EXPECT_EQ(plan_by_model(problem, h100).launches.size(), 1);
    // As PyTorch asks for the last two axes of rfftn.
    problem.axes[0].in = 129;
    problem.axes[1].in = int64_t{129} * 256;
    problem.loops[0].in = 1;
    EXPECT_EQ(plan_by_model(problem, h100).launches.size(), 2);

    problem.store_function = "never compiled, but it keeps results out of the output";
    constexpr int64_t room_for_a_ring = 48 << 20;
    EXPECT_EQ(plan_by_model(problem, h100, room_for_a_ring).launches.size(), 1);
}

TEST(Planner, APassTrailsLessInAConvolution) {
    const Target h100 = target_for_arch("sm_90");
    const auto share_of_l2 = [&](const Problem& problem) {
        return 100 * std::get<Cut>(plan_by_model(problem, h100).recipe.rule).lag_bytes /
               h100.l2_bytes;
    };
    EXPECT_EQ(share_of_l2(shaped(Kind::c2c, {1 << 18}, 128)), 25);
    EXPECT_EQ(share_of_l2(shaped(Kind::complex_convolution, {1 << 18}, 128)), 10);
}

TEST(Planner, RoundsALagUpToWholeTransforms) {
    const Plan plan = plan_by_model(shaped(Kind::c2c, {840, 810}, 49), target_for_arch("sm_90"));
    EXPECT_EQ(std::get<Cut>(plan.recipe.rule).lag_bytes, 3 * 840 * 810 * 8); // not 2.4
}

TEST(Planner, LengthensTheRingOfLoneBlocksUnlessACapForbidsIt) {
    const Target h100 = target_for_arch("sm_90");
    const Problem problem = shaped(Symmetry::dct2, {672000}, 99);
    const auto lag = [&](const Plan& plan) {
        return make_chain(problem, plan.recipe).links[0].pipeline.lag;
    };
    const Plan free = plan_by_model(problem, h100);
    ASSERT_EQ(free.launches[0].passes[0].tuning.resident_blocks, 1);
    EXPECT_EQ(lag(free), 7);
    const Plan capped = plan_by_model(problem, h100, free.work_bytes - 1);
    EXPECT_EQ(lag(capped), 5);
    EXPECT_EQ(capped.recipe.children, free.recipe.children);
    EXPECT_EQ(std::ranges::count(candidate_recipes(problem, h100, 8), free.recipe), 1);
}

TEST(Planner, LengthensNoRingPastL2) {
    const Target h100 = target_for_arch("sm_90");
    Problem problem = shaped(Symmetry::dct2, {1 << 20}, 32);
    problem.precision = Precision::f64;
    const Plan plan = plan_by_model(problem, h100);
    ASSERT_EQ(plan.launches[0].passes[0].tuning.resident_blocks, 1);
    EXPECT_LT(plan.work_bytes, h100.l2_bytes);
}

TEST(Planner, GivesAClusterWhatIsTooLargeForABlockOnCardsThatHaveThem) {
    const auto cluster = [](const Problem& problem, const char* arch) {
        return plan_by_model(problem, target_for_arch(arch)).launches[0].kernel.cluster;
    };
    for (const Problem& problem :
         {shaped(Kind::c2c, {32768}, 1024), shaped(Kind::r2c, {65536}, 1024),
          shaped(Kind::c2c, {32, 32, 32}, 1024)}) {
        EXPECT_GT(cluster(problem, "sm_90"), 1) << spell(problem);
        EXPECT_EQ(cluster(problem, "sm_80"), 1) << spell(problem);
    }
    EXPECT_EQ(cluster(shaped(Kind::c2c, {8192}, 4096), "sm_90"), 1);
    EXPECT_EQ(cluster(shaped(Kind::r2c, {49392}, 1358), "sm_90"), 1); // it only just fits a block
    EXPECT_EQ(cluster(shaped(Kind::c2c, {65536}, 8), "sm_90"), 1);    // it stays in L2 anyway
}

TEST(Planner, StoresALongCosineTransformInWholeSectors) {
    const Plan plan = plan_by_model(shaped(Symmetry::dct2, {823543}, 81), target_for_arch("sm_90"));
    EXPECT_GE(std::get<Tuning>(plan.recipe.children.back().rule).tile, 8);
}

TEST(Planner, NarrowsTheTileOfALongCosineTransformSoThatTwoShareAUnit) {
    const Plan plan =
        plan_by_model(shaped(Symmetry::dct2, {178866}, 375), target_for_arch("sm_90"));
    const Tuning& first = plan.launches[0].passes[0].tuning;
    EXPECT_EQ(first.tile, 14);
    EXPECT_EQ(first.resident_blocks, 2);
}

TEST(Planner, TakesNoMoreRealColumnsThanFillACacheLine) {
    const Plan plan =
        plan_by_model(shaped(Symmetry::dct2, {226800}, 295), target_for_arch("sm_90"));
    ASSERT_EQ(plan.recipe.children.size(), 2);
    for (const Recipe& child : plan.recipe.children)
        EXPECT_LE(std::get<Tuning>(child.rule).tile, 32);
}

TEST(Planner, JoinsAMirrorOnlyWhereASweepIsWorthTheRegisters) {
    const auto joins = [](const Problem& problem) {
        const Plan plan = plan_by_model(problem, target_for_arch("sm_90"));
        return std::get<Tuning>(plan.recipe.rule).axes[0].joined_mirror;
    };
    EXPECT_TRUE(joins(shaped(Kind::real_convolution, {10000}, 6710)));
    EXPECT_FALSE(joins(shaped(Symmetry::dct2, {48000}, 1398))); // it has a unit to itself
}

TEST(Planner, TakesAnAxisOfACosineTransformInOneRadixIfAThreadCanHoldIt) {
    const Plan plan =
        plan_by_model(shaped(Symmetry::dct2, {42, 15, 50}, 2130), target_for_arch("sm_90"));
    ASSERT_EQ(plan.launches.size(), 1);
    for (const AxisTuning& axis : plan.launches[0].passes.at(0).tuning.axes)
        EXPECT_EQ(axis.factors.size(), 1);
}

TEST(Planner, PassesRadix32InACosineGridOnlyToJoinAMirror) {
    const Plan plan =
        plan_by_model(shaped(Symmetry::dct2, {175, 70, 81}, 67), target_for_arch("sm_90"));
    for (const TunedPass& tuned : plan.launches.at(0).passes)
        for (const AxisTuning& axis : tuned.tuning.axes)
            EXPECT_TRUE(axis.joined_mirror || std::ranges::max(axis.factors) <= 32);
}

TEST(Planner, TakesALargeRadixToSpareAStepButNotForAWholeShortRow) {
    const auto largest_radix = [](const Problem& problem) {
        const Plan plan = plan_by_model(problem, target_for_arch("sm_90"));
        return std::ranges::max(plan.launches[0].passes[0].tuning.axes[0].factors);
    };
    EXPECT_EQ(largest_radix(shaped(Symmetry::dct2, {1306}, 51385)), 42); // padded to 42 x 32
    EXPECT_LT(largest_radix(shaped(Symmetry::dct2, {84}, 798915)), 42);
}

TEST(Planner, PlansAPlaneOfSinesInAsFewPassesAsOneOfCosines) {
    const Target h100 = target_for_arch("sm_90");
    EXPECT_EQ(count_passes(plan_by_model(shaped(Symmetry::dct1, {2049, 2049}, 15), h100).recipe),
              2);
    EXPECT_EQ(count_passes(plan_by_model(shaped(Symmetry::dst1, {2047, 2047}, 16), h100).recipe),
              2);
}

TEST(Planner, StagesShortRowsWhosePartsMoveApart) {
    const auto stages = [](Symmetry symmetry) {
        const Plan plan = plan_by_model(shaped(symmetry, {98}, 1 << 19), target_for_arch("sm_90"));
        return !std::get<Tuning>(plan.recipe.rule).direct_store;
    };
    EXPECT_TRUE(stages(Symmetry::dct4));
    EXPECT_FALSE(stages(Symmetry::dct3)); // its pairs are whole
}

TEST(Planner, GivesAPaddedPlaneTheClusterThatAWholeOneHas) {
    const Problem problem = ranged(shaped(Kind::c2c, {192, 192}, 900), {0, 170}, {});
    EXPECT_GT(plan_by_model(problem, target_for_arch("sm_90")).launches[0].kernel.cluster, 1);
}

TEST(Planner, KeepsAPlaneThatFitsABlockFromARing) {
    const Problem problem = shaped(Symmetry::dct2, {441, 63}, 2415);
    EXPECT_EQ(plan_by_model(problem, target_for_arch("sm_90")).work_bytes, 0);
}

TEST(Planner, PrefersARingToAWorkBufferAsLargeAsTheBatch) {
    const Target h100 = target_for_arch("sm_90");
    EXPECT_LT(plan_by_model(shaped(Kind::r2c, {823543}, 81), h100).work_bytes, h100.l2_bytes);
}

TEST(Planner, SplitsTheColumnsOfACosinePlaneForACluster) {
    const Plan plan =
        plan_by_model(shaped(Symmetry::dct2, {300, 350}, 639), target_for_arch("sm_90"));
    const Cut& cut = std::get<Cut>(plan.recipe.children.at(0).rule);
    EXPECT_TRUE(cut.in_cluster);
    EXPECT_EQ(cut.split_axis, 1);
}

TEST(Planner, MakesASlowAxisOfACosineGridRealRatherThanStageItsLoads) {
    const Plan plan =
        plan_by_model(shaped(Symmetry::dct2, {56, 18, 21}, 3170), target_for_arch("sm_90"));
    ASSERT_TRUE(std::holds_alternative<Reorder>(plan.recipe.rule));
    EXPECT_TRUE(std::get<Tuning>(plan.recipe.children.at(0).rule).direct_load);
}

TEST(Planner, TakesNoRingThatASmallL2LeavesTooShortForTheBlocksInFlight) {
    Target target = target_for_arch("sm_90");
    const Problem problem = shaped(Symmetry::dct2, {686, 336}, 291);
    EXPECT_GT(plan_by_model(problem, target).work_bytes, 1 << 20);
    target.l2_bytes = 8 << 20;
    EXPECT_LT(plan_by_model(problem, target).work_bytes, 1 << 20);
}

TEST(Planner, NeverStoresShortRowsStraightFromAJoinedMirror) {
    for (const int64_t n : {120, 280, 360}) {
        const Plan plan =
            plan_by_model(shaped(Symmetry::dct2, {n}, (1 << 26) / n), target_for_arch("sm_90"));
        const auto& tuning = std::get<Tuning>(plan.recipe.rule);
        EXPECT_FALSE(tuning.axes[0].joined_mirror && tuning.direct_store) << n;
    }
}

TEST(Planner, TakesARealPrimeInOneButterflySinceHalfOfItFallsAway) {
    for (const Kind kind : {Kind::r2c, Kind::c2r}) {
        const Plan plan = plan_by_model(shaped(kind, {59}, 1 << 20), target_for_arch("sm_90"));
        EXPECT_EQ(std::get<Tuning>(plan.recipe.rule).axes[0].factors, std::vector{59});
    }
}

TEST(Planner, NextFastLengthIsTheLeastSmoothOne) {
    for (const bool real : {false, true})
        for (int64_t n = 1, expected = 1; n < 3000; ++n) {
            while (expected < n || largest_prime_factor(expected) > 7 ||
                   (real && expected % 2 != 0))
                ++expected;
            ASSERT_EQ(next_fast_length(n, real), expected);
        }
}

} // namespace
} // namespace solfft
