// The shape of the source around a load function's calls, on which their speed depends.

#include "device/device.h"
#include "examples.h"
#include "plan/chain.h"

#include <gtest/gtest.h>

namespace solfft {
namespace {

Kernel kernel_for_h100(const Problem& problem, const Tuning& tuning) {
    return build_plan(problem, {tuning}, target_for_arch("sm_90")).launches[0].kernel;
}

/// Its first sweep has 225 butterflies of 20 pairs, so the last round has 33 of the 96 threads.
Kernel three_rounds(const Problem& problem, int resident_blocks) {
    return kernel_for_h100(
        problem,
        {.axes = {{{20, 15, 15}}}, .tile = 1, .threads = 96, .resident_blocks = resident_blocks});
}

TEST(LoadFunction, TakesAsManyRoundsAtOnceAsFitWithAWindowAndKeepsThemInOrder) {
    const Problem plain = shaped(Kind::r2c, {9000}, 8);
    // Two rounds and their window would take 160 of 168 registers.
    EXPECT_EQ(occurrences(three_rounds(with_functions(plain), 4), "    keep_order();"), 2);
    EXPECT_EQ(occurrences(three_rounds(plain, 4), "keep_order"), 0);
    // Here they take 80 of 96, and there are four.
    const Tuning small{.axes = {{{10, 10}}}, .tile = 64, .threads = 160, .resident_blocks = 4};
    const Kernel in_twos = kernel_for_h100(with_functions(shaped(Kind::r2c, {200}, 64)), small);
    EXPECT_EQ(occurrences(in_twos, "    keep_order();"), 1);
}

TEST(LoadFunction, ALoneRaggedRoundHasOneGuardAndNoZerosToKeep) {
    const Problem plain = shaped(Kind::r2c, {9000}, 8);
    const Kernel kernel = three_rounds(with_functions(plain), 4);
    EXPECT_EQ(occurrences(kernel, "if (thread < 33)"), 1);
    EXPECT_EQ(occurrences(kernel, "if (thread < 33) {\n        cplx x[20];"), 1);
    EXPECT_GT(occurrences(three_rounds(plain, 4), "if (thread < 33)"), 1);
}

TEST(LoadFunction, SoHasASoleRoundOfPairsOrOfReals) {
    const Tuning tuning{.axes = {{{21, 3}}}, .tile = 9, .threads = 32, .resident_blocks = 4};
    for (const int64_t n : {126, 63}) {
        const Kernel kernel = kernel_for_h100(with_functions(shaped(Kind::r2c, {n}, 90)), tuning);
        EXPECT_EQ(occurrences(kernel, "if (thread < 27)"), 1) << n;
    }
}

TEST(LoadFunction, EveryThreadStillPrefetchesItsPartOfAFreshFilter) {
    Problem problem = shaped(Kind::real_convolution, {9000}, 8);
    problem.loops[0].filter = 4501;
    const Tuning tuning{.axes = {{{20, 15, 15}}},
                        .tile = 1,
                        .threads = 96,
                        .streaming = true,
                        .resident_blocks = 4};
    const Kernel kernel = kernel_for_h100(with_functions(problem), tuning);
    EXPECT_GT(occurrences(kernel, "prefetch(filter + "), 0);
    EXPECT_EQ(occurrences(kernel, "if (thread < 33) {\n        cplx x[20];\n        if (are_al"),
              0);
}

TEST(LoadFunction, LeavesStreamingToTheTuningAndMarksNoPairsInALonePass) {
    Problem problem = shaped(Kind::r2c, {9000}, 2000);
    problem.load_function = with_functions(problem).load_function;
    for (const bool streaming : {false, true}) {
        const Kernel kernel = kernel_for_h100(problem, {.axes = {{{20, 15, 15}}},
                                                        .tile = 1,
                                                        .threads = 96,
                                                        .streaming = streaming,
                                                        .resident_blocks = 1});
        EXPECT_EQ(occurrences(kernel, "in = streamed(in)"), 0);
        EXPECT_EQ(occurrences(kernel, "store_once(out + ") > 0, streaming);
    }
}

TEST(LoadFunction, MarksPairsTooWhereL2IsWantedForAnArrayBetweenPasses) {
    const Recipe half = pass({{{16, 16}}}, 8, 128, {.streaming = true});
    for (const int64_t lag_bytes : {0, 12 << 20}) {
        const auto launches = [&](Kind kind, const Recipe& recipe) {
            const Problem problem = with_functions(shaped(kind, {512, 256}, 100));
            return build_plan(problem, recipe, target_for_arch("sm_90")).launches;
        };
        const Cut cut{.first = {0}, .lag_bytes = lag_bytes};
        const Kernel first = launches(Kind::r2c, {cut, {half, half}}).front().kernel;
        EXPECT_EQ(occurrences(first, "in = streamed(in)"), 1);
        const Kernel last =
            launches(Kind::real_convolution, {cut, {half, half, half}}).back().kernel;
        EXPECT_EQ(occurrences(last, "out = streamed(out)"), 1);
    }
}

} // namespace
} // namespace solfft
