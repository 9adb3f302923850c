#include "examples.h"
#include "kernel-generator/schedule.h"
#include "plan/chain.h"
#include "support/expect_correct.h"

#include <boost/algorithm/string/replace.hpp>
#include <gmock/gmock.h>

namespace solfft {
namespace {

using enum Symmetry;
using testing::ElementsAre;

Recipe split(int64_t length, const Recipe& first, const Recipe& second, Cut cut = {}) {
    cut.split_axis = 0;
    cut.split_length = length;
    return {cut, {first, second}};
}

std::vector<bool> two_ended_passes(const Problem& problem, const Recipe& recipe) {
    std::vector<bool> result;
    for (const Link& link : make_chain(canonical(problem), recipe).links)
        result.push_back(make_schedule(link.tuned.pass, link.tuned.tuning).two_ended.has_value());
    return result;
}

TEST(TwoEndedTiles, AreThoseOfThePassesThatMeetAnInterleavedAxis) {
    const auto passes = [](Symmetry symmetry, int64_t n, int64_t p, int tile, Cut cut = {}) {
        const Recipe each = pass({{{4, 5}}}, tile, 32);
        return two_ended_passes(shaped(symmetry, {n}, 2), split(p, each, each, std::move(cut)));
    };
    EXPECT_THAT(passes(dct2, 800, 40, 8), ElementsAre(true, false));
    EXPECT_THAT(passes(dct3, 800, 40, 8), ElementsAre(false, true));
    EXPECT_THAT(passes(dct4, 800, 20, 8), ElementsAre(true, true));
    EXPECT_THAT(passes(dct4, 800, 20, 8, {.in_cluster = true}), ElementsAre(false, true));
    EXPECT_THAT(passes(dct4, 800, 20, 7), ElementsAre(false, false));  // no halves
    EXPECT_THAT(passes(dct4, 800, 20, 20), ElementsAre(false, false)); // one tile has both ends
    EXPECT_THAT(passes(dct1, 401, 40, 8), ElementsAre(false, false));
}

/// For 12 rows of 60 reals.
Recipe in_cluster(int columns, int rows) {
    return split(12, pass({{{2, 3}}}, columns, 32), pass({{{6, 10}}}, rows, 32),
                 {.in_cluster = true});
}

TEST(TwoEndedTiles, LoadForAClusterOnlyWithAFunctionAndACacheLineOfColumns) {
    Problem problem = shaped(dct2, {720}, 2);
    EXPECT_THAT(two_ended_passes(problem, in_cluster(32, 4)), ElementsAre(false, false));
    problem = with_functions(problem);
    EXPECT_THAT(two_ended_passes(problem, in_cluster(32, 4)), ElementsAre(true, false));
    EXPECT_THAT(two_ended_passes(problem, in_cluster(30, 4)), ElementsAre(false, false));
    expect_correct(problem, in_cluster(32, 4), cluster_device());

    problem.precision = Precision::f64;
    problem.loaded_bytes = problem.stored_bytes = 8;
    EXPECT_THAT(two_ended_passes(problem, in_cluster(16, 2)), ElementsAre(true, false));
    expect_correct(problem, in_cluster(16, 2), cluster_device());
}

TEST(TwoEndedTiles, AreOneRunInTheArrayBetweenThePasses) {
    const auto is_interleaved_between = [](int threads) {
        const Recipe each = pass({{{4, 5}}}, 8, threads);
        const Chain chain = make_chain(canonical(shaped(dct2, {800}, 2)), split(40, each, each));
        return std::pair(is_interleaved(chain.links[0].tuned.pass.store),
                         is_interleaved(chain.links[1].tuned.pass.load));
    };
    EXPECT_EQ(is_interleaved_between(32), std::pair(true, true));
    EXPECT_EQ(is_interleaved_between(8), std::pair(false, false)); // as on a CPU
}

TEST(TwoEndedTiles, LetASharedLaunchStreamItsInput) {
    const auto streams = [](int tile, int64_t lag_bytes) {
        const Recipe each = pass({{{4, 5}}}, tile, 32, fast);
        const Plan plan =
            build_plan(shaped(dct2, {800}, 9), split(40, each, each, {.lag_bytes = lag_bytes}),
                       target_for_arch("sm_90"));
        return plan.launches[0].kernel.source.find("in = streamed(in)") != std::string::npos;
    };
    EXPECT_TRUE(streams(8, 1));
    EXPECT_FALSE(streams(7, 1)); // another block wants the rest of each sector
    EXPECT_FALSE(streams(8, 0));
}

/// The last tile has from one column to all of its own, and the emulator spoils what is discarded.
TEST(TwoEndedTiles, MatchFftwWhateverIsLeftForTheLast) {
    const Cut ring{.lag_bytes = 1};
    for (const int tile : {2, 4, 10, 14}) {
        SCOPED_TRACE(tile);
        const Recipe columns = pass({{{3, 5}}}, tile, 32, fast);
        const Recipe rows = pass({{{7, 3}}}, tile, 32, fast);
        expect_correct(shaped(dst2, {630}, 5), split(30, columns, rows, ring));
        expect_correct(shaped(dct3, {630}, 5), split(30, rows, columns, ring));
        expect_correct(shaped(dst4, {630}, 5), split(15, columns, rows, ring));
        expect_correct(shaped(dct2, {315}, 5), split(21, rows, columns, ring));
    }
}

TEST(TwoEndedTiles, MatchFftwWithOneRadixStep) {
    const Recipe recipe = split(16, pass({{{8}}}, 6, 32), pass({{{16}}}, 4, 32));
    ASSERT_THAT(two_ended_passes(shaped(dct2, {256}, 3), recipe), ElementsAre(true, false));
    expect_correct(shaped(dct2, {256}, 3), recipe);
    expect_correct(shaped(dct3, {256}, 3), split(16, pass({{{16}}}, 4, 32), pass({{{8}}}, 6, 32)));
}

TEST(TwoEndedTiles, MatchFftwWithFunctions) {
    const Recipe each = pass({{{4, 5}}}, 6, 32);
    Problem problem = with_functions(shaped(dst4, {800}, 2));
    for (std::string* source : {&problem.load_function, &problem.store_function})
        boost::replace_all(*source, "at.offset", "800 * at.batch + at.index");
    ASSERT_THAT(two_ended_passes(problem, split(20, each, each)), ElementsAre(true, true));
    expect_correct(problem, split(20, each, each));
    for (const Symmetry symmetry : {dct2, dst3})
        expect_correct(with_functions(shaped(symmetry, {800}, 2)), split(40, each, each));
}

TEST(TwoEndedTiles, MatchFftwInThreePasses) {
    const Recipe rest{Cut{.split_axis = 1, .split_length = 6},
                      {pass({{{3, 2}}}, 4, 32), pass({{{2, 5}}}, 4, 32)}};
    const Recipe recipe = split(12, pass({{{2, 3}}}, 8, 32), rest);
    ASSERT_THAT(two_ended_passes(shaped(dct2, {720}, 2), recipe), ElementsAre(true, true, false));
    expect_correct(shaped(dct2, {720}, 2), recipe);
    expect_correct(shaped(dct4, {1440}, 2), split(12, pass({{{4, 3}}}, 8, 32), rest));
}

} // namespace
} // namespace solfft
