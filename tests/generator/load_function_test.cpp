// The shape of the source around a load function's calls, on which their speed depends.

#include "device/compiler.h"
#include "device/rtc.h"
#include "examples.h"
#include "plan/chain.h"
#include "support/expect_correct.h"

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

constexpr std::string_view lone_ragged_round = R"(if (thread < 33) {
            cplx x[20];
            if (are_aligned(in, )";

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
    EXPECT_EQ(occurrences(kernel, lone_ragged_round), 1);
    EXPECT_GT(occurrences(three_rounds(plain, 4), "if (thread < 33)"), 1);
}

TEST(LoadFunction, SoHasASoleRoundOfPairsOrOfReals) {
    const Tuning tuning{.axes = {{{21, 3}}}, .tile = 9, .threads = 32, .resident_blocks = 4};
    for (const int64_t n : {126, 63}) {
        const Kernel kernel = kernel_for_h100(with_functions(shaped(Kind::r2c, {n}, 90)), tuning);
        EXPECT_EQ(occurrences(kernel, "if (thread < 27)"), 1) << n;
    }
}

TEST(LoadFunction, AllOfARoundsFetchesComeBeforeItsFirstCall) {
    const Problem problem = with_long_functions(shaped(Kind::r2c, {9000}, 8));
    const Kernel kernel = three_rounds(problem, 4);
    const auto fetches_from = [&](std::string_view text) {
        return occurrences(kernel, "] = user::before_load::read_ahead(", kernel.source.find(text));
    };
    EXPECT_EQ(fetches_from("Fetched fetched_x") - fetches_from("hold(fetched_x)"), 40);
    EXPECT_EQ(fetches_from("hold(fetched_x)"), fetches_from(".x = user::read<real>("));
    EXPECT_EQ(occurrences(three_rounds(with_functions(problem), 4), "fetched_x"), 0);
}

TEST(LoadFunction, FetchesAlsoWithTheTuningsThatOnlyMapsHave) {
    const Problem problem = with_long_functions(shaped(Kind::r2c, {120}, 9));
    for (const int threads_per_transform : {0, 5})
        for (const Tuning& flags :
             {Tuning{}, Tuning{.direct_load = false}, Tuning{.half_lds = true}})
            expect_correct(problem, pass({{{6, 10}, threads_per_transform}}, 4, 20, flags));
}

TEST(LoadFunction, TheKernelCountsItsCopiesWrittenOutAndInALoop) {
    const auto copies = [](const Kernel& kernel) {
        return std::pair(kernel.functions.at(0).written_out, kernel.functions.at(0).in_loop);
    };
    Problem problem = with_functions(shaped(Kind::r2c, {9000}, 8));
    EXPECT_EQ(copies(three_rounds(problem, 4)), std::pair(120L, 40L));
    EXPECT_EQ(copies(kernel_for_h100(problem, {.axes = {{{20, 15, 15}}}, .threads = 256})),
              std::pair(40L, 40L));
    problem.kind = Kind::c2c;
    problem = packed(problem, {4500}, 8);
    EXPECT_EQ(copies(three_rounds(problem, 4)), std::pair(60L, 20L));
    EXPECT_TRUE(three_rounds(without_functions(problem), 4).functions.empty());
}

TEST(LoadFunction, ALoopReachesEveryItemOfARowThatItTakesFromBothEnds) {
    // The row's last wavefront is whole, or it ends among the near items or among the far ones.
    for (const int items : {64, 35, 48, 50})
        for (const Symmetry symmetry : {Symmetry::dct2, Symmetry::dct3, Symmetry::dct4}) {
            Problem problem = with_long_functions(shaped(symmetry, {int64_t{8} * items}, 2));
            problem.store_function.insert(0, "#define SOLFFT_STORE_LOOPS 1\n");
            std::vector factors{4, items};
            if (symmetry != Symmetry::dct2) std::ranges::reverse(factors);
            SCOPED_TRACE(items);
            expect_correct(problem, pass({{factors}}, 1, 32));
        }
}

TEST(LoadFunction, StandsApartWithNoFetchOnlyIfItCanNeitherLoopNorSharesALaunch) {
    const auto may_stand_apart = [](const Problem& problem, const Recipe& recipe) {
        const Plan plan = build_plan(problem, recipe, target_for_arch("sm_90"));
        return plan.launches[0].kernel.functions.at(0).may_stand_apart;
    };
    const Problem plane = shaped(Kind::r2c, {512, 256}, 100);
    const auto two_passes = [](int threads, int64_t lag_bytes) {
        const Recipe half = pass({{{16, 16}}}, 8, threads);
        return Recipe{Cut{.first = {0}, .lag_bytes = lag_bytes}, {half, half}};
    };
    EXPECT_TRUE(may_stand_apart(with_functions(plane), two_passes(128, 0)));
    for (const Recipe& recipe : {two_passes(64, 0), two_passes(128, 12 << 20)}) {
        EXPECT_FALSE(may_stand_apart(with_functions(plane), recipe));
        EXPECT_TRUE(may_stand_apart(with_long_functions(plane), recipe));
    }
}

TEST(LoadFunction, NvrtcWritesOutOnlyAShortOne) {
    const Target target = target_for_arch("sm_90");
    if (!SharedLibrary(rtc_libraries(target, 99), SharedLibrary::Lifetime::process,
                       Status::compile_failed))
        GTEST_SKIP() << "NVRTC is not installed";
    const auto code_bytes = [&](std::string_view weight, std::string_view macros) {
        Problem problem = shaped(Kind::r2c, {9000}, 8);
        problem.load_function = fmt::format(R"({}
            __device__ real load(const void* in, element at, void* user) {{
                return ((const real*)in)[at.offset] * {};
            }})",
                                            macros, weight);
        return compile_for(three_rounds(problem, 4), target).code.size();
    };
    constexpr std::string_view written_out = "#undef SOLFFT_LOAD_LOOPS\n#undef SOLFFT_LOAD_APART";
    EXPECT_EQ(code_bytes("((real*)user)[at.index]", ""),
              code_bytes("((real*)user)[at.index]", written_out));
    EXPECT_LT(2 * code_bytes("cosf(at.index)", ""), code_bytes("cosf(at.index)", written_out));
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
    EXPECT_EQ(occurrences(kernel, lone_ragged_round), 0);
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
