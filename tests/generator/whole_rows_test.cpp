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
    const Tuning staged{.direct_load = false, .direct_store = false};
    for (const Symmetry symmetry : {dct2, dst3, dct4})
        for (const int threads : {96, 128, 160}) {
            const Problem problem = shaped(symmetry, {30, 70}, 3);
            expect_correct(problem, plane_pass(threads));
            expect_correct(problem, plane_pass(threads, staged));
            expect_correct(problem, plane_pass(threads, {.half_lds = true}));
        }
}

} // namespace
} // namespace solfft
