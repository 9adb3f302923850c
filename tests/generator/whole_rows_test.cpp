#include "examples.h"
#include "kernel-generator/schedule.h"
#include "plan/chain.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using enum Kind;
using enum Symmetry;
using testing::ElementsAre;

/// The threads that each sweep of a plan's first pass keeps busy.
std::vector<int64_t> busy_threads(const Problem& problem, const Recipe& recipe) {
    const auto [pass, tuning] = make_chain(canonical(problem), recipe).links.at(0).tuned;
    std::vector<int64_t> threads;
    for (const Sweep& sweep : make_schedule(pass, tuning).sweeps) {
        threads.push_back(1);
        for (const Lane& lane : sweep.lanes)
            threads.back() *= lane.threads;
    }
    return threads;
}

/// For three planes of 70 rows of 30. Its first sweep has 5 items in each row.
Recipe plane_pass(int threads, Tuning flags = fast) {
    return pass({{{3, 5}}, joined({10, 7})}, 3, threads, std::move(flags));
}

TEST(WholeRows, SpareThreadsOnlyWhereADctIsReordered) {
    EXPECT_THAT(busy_threads(shaped(dct2, {30, 70}, 3), plane_pass(128)),
                ElementsAre(125, 128, 128, 128, 96));
    EXPECT_EQ(busy_threads(shaped(r2c, {30, 70}, 3), plane_pass(128)).front(), 128);
}

TEST(WholeRows, AFunctionHasThemForADctButNotForItsOwnPairs) {
    EXPECT_EQ(busy_threads(with_functions(shaped(dct2, {30, 70}, 3)), plane_pass(128)).front(),
              125);
    EXPECT_EQ(busy_threads(with_functions(shaped(r2c, {30, 70}, 3)), plane_pass(128)).front(), 128);
}

TEST(WholeRows, AFunctionIsStagedByTheSameThreadsAsAPlainDct) {
    const Problem problem = shaped(dct2, {30, 70}, 3);
    EXPECT_EQ(busy_threads(with_functions(problem), plane_pass(128, staged)),
              busy_threads(problem, plane_pass(128, staged)));
}

TEST(WholeRows, AreNotForACopyThatKeepsItsWavefrontsAligned) {
    const Recipe recipe = columns_first(pass({joined({5}), joined({7, 5})}, 4, 128, staged));
    EXPECT_EQ(busy_threads(shaped(dct2, {35, 10}, 8), recipe).back(), 128);
}

TEST(WholeRows, AreNotWorthARoundOfARadixStep) {
    // For 1050 items, 96 threads take 11 rounds and 95 would take 12.
    EXPECT_EQ(busy_threads(shaped(dct2, {30, 70}, 3), plane_pass(96)).front(), 96);
}

TEST(WholeRows, LetTheRoundsOfALoadShareTheirDivisions) {
    const auto divisions = [](int threads) {
        const Kernel kernel =
            build_plan(shaped(dct2, {30, 70}, 3), plane_pass(threads), {}).launches[0].kernel;
        const size_t second_sweep = kernel.source.find("__syncthreads");
        return occurrences(kernel, ") / 5;") - occurrences(kernel, ") / 5;", second_sweep);
    };
    EXPECT_EQ(divisions(128), 1);
    EXPECT_GE(divisions(96), 5);
}

TEST(WholeRows, MatchFftwWhicheverSweepsAreTrimmed) {
    for (const Symmetry symmetry : {dct2, dst3, dct4})
        for (const int threads : {96, 128, 160}) {
            const Problem problem = shaped(symmetry, {30, 70}, 3);
            expect_correct(problem, plane_pass(threads));
            expect_correct(problem, plane_pass(threads, staged));
            expect_correct(problem, plane_pass(threads, {.half_lds = true}));
        }
}

TEST(WholeRows, LeaveNoThreadOutWhereAFunctionsGroupsOfLoadsAreKeptInOrder) {
    const Problem problem = with_functions(shaped(dct2, {30, 70}, 3));
    const Recipe recipe =
        plane_pass(128, {.resident_blocks = 8}); // too few registers for one group
    const Kernel kernel = build_plan(problem, recipe, target_for_arch("sm_90")).launches[0].kernel;
    EXPECT_GT(occurrences(kernel, "    keep_order();"), 0);
    expect_correct(problem, recipe);
}

TEST(WholeRows, MatchFftwWithFunctionsOfEitherForm) {
    for (const Symmetry symmetry : {dct2, dst3}) {
        const Problem problem = shaped(symmetry, {30, 70}, 3);
        expect_correct(with_long_functions(problem), plane_pass(128));
        expect_correct(with_functions(problem), plane_pass(128, staged));
    }
}

} // namespace
} // namespace solfft
