// A convolution that transforms its filter's samples too. EachKind has the usual cases.

#include "device/architectures.h"
#include "examples.h"
#include "runtime/choose_plan.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

Problem pairs_of(Kind kind, const std::vector<int64_t>& lengths, int64_t batch) {
    return with_samples(shaped(kind, lengths, batch), lengths);
}

Problem with_one_filter(Problem problem) {
    problem.loops[0].filter = 0;
    return problem;
}

Plan plan_for_h100(const Problem& problem, int64_t max_work_bytes = any_work_size) {
    return choose_plan(problem, target_for_arch("sm_90"), {.max_work_bytes = max_work_bytes}).plan;
}

void expect_correct_on_both(const Problem& problem, const Recipe& recipe) {
    expect_correct(problem, recipe);
    expect_correct(problem, recipe, open_device("cpu"));
}

TEST(FilterPass, CorrelatesByOneFilterOrByMany) {
    for (const Kind kind : {Kind::complex_convolution, Kind::real_convolution}) {
        Problem problem = with_samples(shaped(kind, {45}, 5), {31});
        problem.correlates = true;
        expect_correct_on_both(problem, pass({{{9, 5}}}, 2, 32));
        expect_correct_on_both(with_one_filter(problem), pass({{{9, 5}}}, 2, 32));
    }
}

TEST(FilterPass, NeedsNoLdsForOneRadix) {
    const Problem problem = pairs_of(Kind::real_convolution, {16}, 100);
    const Recipe recipe = pass({joined({8})}, 70, 32);
    expect_correct_on_both(problem, recipe);
    EXPECT_EQ(build_plan(problem, recipe, {}).launches[0].kernel.lds_bytes, 0);
}

TEST(FilterPass, OnlyMultipliesALoneNumber) {
    expect_correct_on_both(pairs_of(Kind::complex_convolution, {1}, 1), pass({}, 1, 32));
}

TEST(FilterPass, GoesThroughBluesteinsAlgorithm) {
    expect_correct_on_both(pairs_of(Kind::complex_convolution, {11}, 5), pass({{{6, 4}}}, 2, 32));
    expect_correct_on_both(pairs_of(Kind::real_convolution, {22}, 5), pass({{{6, 4}}}, 2, 32));
}

TEST(FilterPass, LoadsRowsOfSamplesForColumnsOfInput) {
    Problem problem = pairs_of(Kind::complex_convolution, {24}, 10);
    problem.axes[0].in = problem.axes[0].out = 10;
    problem.loops[0].in = problem.loops[0].out = 1;
    expect_correct_on_both(problem, pass({{{6, 4}}}, 4, 32));
}

TEST(FilterPass, HasSamplesInSinglePrecisionForAnInputInHalf) {
    expect_correct_on_both(
        with_samples(shaped(Kind::real_convolution, {48}, 5, Precision::f16), {9}),
        pass({{{6, 4}}}, 2, 32));
}

TEST(FilterPass, KeepsItsRoundsWrittenOutBesideLongFunctions) {
    const Problem problem = with_long_functions(pairs_of(Kind::real_convolution, {15}, 100));
    expect_correct_on_both(problem, pass({{{15}}}, 70, 32));
    expect_correct_on_both(problem, pass({{{5, 3}}}, 70, 32, {.half_lds = true}));
}

TEST(FilterPass, IsRefusedByACut) {
    const Recipe cut{Cut{.split_axis = 0, .split_length = 6},
                     {pass({{{6}}}, 4, 32), pass({{{4}}}, 6, 32), pass({{{6}}}, 4, 32)}};
    EXPECT_THAT([&] { build_plan(pairs_of(Kind::complex_convolution, {24}, 2), cut, {}); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("as a spectrum")));
}

TEST(FilterPass, IsChosenOnACpuOnlyForABatchOfPairs) {
    const Problem pairs = pairs_of(Kind::real_convolution, {1024}, 100000);
    const Target target = open_device("cpu")->target();
    EXPECT_EQ(choose_plan(pairs, target).plan.work_bytes, 0);
    EXPECT_GT(choose_plan(with_one_filter(pairs), target).plan.work_bytes, 0);
}

TEST(FilterPass, IsChosenForABatchOfPairsAndForASmallOneThatSharesItsFilter) {
    const Problem pairs = pairs_of(Kind::real_convolution, {4096}, 10000);
    for (const Problem& problem : {pairs, pairs_of(Kind::complex_convolution, {128, 128}, 1000),
                                   with_one_filter(pairs_of(Kind::real_convolution, {1000}, 16))}) {
        const Plan plan = plan_for_h100(problem);
        EXPECT_EQ(plan.launches.size(), 1) << spell(problem);
        EXPECT_EQ(plan.work_bytes, 0) << spell(problem);
    }
    EXPECT_EQ(plan_for_h100(with_one_filter(pairs)).launches.size(), 2);
    EXPECT_EQ(plan_for_h100(with_one_filter(pairs), 0).launches.size(), 1);
    EXPECT_GT(plan_for_h100(pairs_of(Kind::complex_convolution, {65536}, 100)).launches.size(), 1);
}

} // namespace
} // namespace solfft
