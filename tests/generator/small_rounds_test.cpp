#include "examples.h"
#include "kernel-generator/round.h"
#include "plan/chain.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using enum Kind;
using enum Symmetry;

/// Rounds of which each is for the threads below its limit, and for the blocks below 7.
std::vector<Round> rounds_below(const std::vector<int>& limits) {
    std::vector<Round> rounds;
    for (const int limit : limits)
        rounds.emplace_back()
            .active.below(Index::named("block", 9), 7)
            .below(Index::named("thread", 63) + 100, limit + 100);
    return rounds;
}

TEST(SmallRounds, LeaveWhatTheyAllTestToOneGuard) {
    std::vector<Round> rounds = rounds_below({54, 54, 18});
    Code code;
    EXPECT_EQ(code.text(take_common_guard(rounds)), "block < 7 && thread < 54");
    EXPECT_TRUE(rounds[1].active.always());
    EXPECT_EQ(code.text(rounds[2].active), "thread < 18");
}

TEST(SmallRounds, KeepATestThatALaterOneLacks) {
    std::vector<Round> rounds = rounds_below({18, 54, 64});
    Code code;
    EXPECT_EQ(code.text(take_common_guard(rounds)), "block < 7");
    EXPECT_EQ(code.text(rounds[0].active), "thread < 18");
}

TEST(SmallRounds, AreGroupedByTheirGuards) {
    EXPECT_THAT(grouped_by_guard(rounds_below({54, 18, 54, 0, 18, 54})),
                testing::ElementsAre(testing::SizeIs(3), testing::SizeIs(2)));
}

TEST(SmallRounds, OfAMirrorShareTheirDivisionsAndTheirPhase) {
    const Problem problem = shaped(r2c, {70}, 24);
    const auto names = [&](int rows, std::string_view what) {
        const Kernel kernel =
            build_plan(problem, pass({{{5, 7}}}, rows, 64, fast), {}).launches[0].kernel;
        return occurrences(kernel, what, kernel.source.rfind("// mirror of"));
    };
    EXPECT_EQ(names(24, "lookup("), 1);
    EXPECT_EQ(names(24, "const int q"), names(6, "const int q"));
}

TEST(SmallRounds, OfASenderAreFewSinceItHoldsThemAll) {
    const auto rounds = [](bool in_cluster) {
        const Recipe recipe{Cut{.first = {0}, .in_cluster = in_cluster},
                            {pass({{{15, 18}}}, 26, 256), pass({{{16, 8}}}, 56, 256)}};
        const auto [first, tuning] = make_chain(shaped(r2c, {540, 128}, 9), recipe).links[0].tuned;
        return make_schedule(first, tuning).sweeps.back().rounds();
    };
    EXPECT_LE(rounds(true), 15); // for 26 rows of 136 pairs
    EXPECT_GT(rounds(false), 15);
}

TEST(SmallRounds, ThatStageTwoRangesKeepNoIndicesFromTheFirstForTheLast) {
    const Problem whole = shaped(complex_convolution, {25, 8}, 40);
    const Problem linear = ranged(whole, {0, 7}, {1, 7});
    const Recipe recipe =
        pass({{{25}}, {{8}}}, 12, 96, {.direct_load = false, .direct_store = false});
    const auto divisions_of_thread = [&](const Problem& problem) {
        const Kernel kernel = build_plan(problem, recipe, {}).launches[0].kernel;
        const size_t last_sweep = kernel.source.rfind("// copy");
        return occurrences(kernel, "unsigned(thread ", last_sweep);
    };
    EXPECT_EQ(divisions_of_thread(linear), 0);
    EXPECT_GT(divisions_of_thread(whole), 0);
    expect_correct(linear, recipe);
}

TEST(SmallRounds, MatchFftwWhateverIsLeftOfRowsAndTiles) {
    for (const int threads : {32, 64})
        for (const int tile : {1, 7}) {
            for (const Kind kind : {r2c, c2r})
                expect_correct(shaped(kind, {140}, 9), pass({{{7, 10}}}, tile, threads, fast));
            for (const Symmetry symmetry : {dct2, dst3})
                expect_correct(shaped(symmetry, {35, 12}, 9),
                               columns_first(pass({{{6}}, {{5, 7}}}, tile, threads)));
        }
}

} // namespace
} // namespace solfft
