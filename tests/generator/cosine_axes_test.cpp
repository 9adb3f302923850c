#include "examples.h"
#include "search/planner.h"
#include "support/error.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using enum Symmetry;

Recipe one_pass(Symmetry along, std::vector<int> across) {
    const int length = along == dct1 ? 11 : 6;
    return pass({{{length}}, {std::move(across)}}, 2, 32, fast);
}

void expect_refusal(const Problem& problem, const Recipe& recipe, const char* why) {
    EXPECT_THAT([&] { build_plan(problem, recipe, target_for_arch("sm_90")); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(why)));
}

TEST(CosineAxes, AnyFirstTypeSharesAPassWithAnotherAndMatchesFftw) {
    for (const Symmetry along : {dct1, dst2, dct3, dct4})
        for (const Symmetry across : {dct2, dst3, dct4})
            expect_correct(plane(along, across, 10), one_pass(along, {2, 5}));
    for (const Symmetry across : {dst2, dct3, dst4}) // and an odd length has no middle
        expect_correct(plane(dct2, across, 15), one_pass(dct2, {3, 5}));
}

TEST(CosineAxes, TakeRangesAndOrthogonalWeights) {
    Problem problem = ranged(plane(dct3, dst2, 10), {0, 7}, {0, 9});
    problem.orthogonal = true;
    expect_correct(problem, one_pass(dct3, {2, 5}));
}

TEST(CosineAxes, RunOnTheCpu) {
    expect_correct(plane(dct2, dct3, 10), one_pass(dct2, {2, 5}), open_device("cpu"));
}

TEST(CosineAxes, APassThatCannotTakeThemSaysWhy) {
    expect_refusal(plane(dct2, dct1, 6), one_pass(dct2, {2, 5}), "only on its first axis");
    expect_refusal(with_functions(plane(dct2, dct3, 10)), one_pass(dct2, {2, 5}),
                   "only if the first has that too");
}

TEST(CosineAxes, OfTypeThreeShareAPassThoughAFunctionLoadsThem) {
    const Problem problem = with_functions(plane(dct3, dst3, 10));
    expect_correct(problem, one_pass(dct3, {2, 5}));
    EXPECT_EQ(plan_by_model(with_functions(shaped(dct3, {8, 8}, 1 << 20)), target_for_arch("sm_90"))
                  .launches.size(),
              1);
}

Recipe in_two_passes(Cut cut, std::vector<int> first, std::vector<int> second) {
    return {std::move(cut),
            {pass({{std::move(first)}}, 4, 32), pass({{std::move(second)}}, 3, 32)}};
}

const Recipe paired = in_two_passes({.first = {0}, .paired_columns = true}, {6}, {3, 5});

TEST(CosineAxes, ASecondPassTakesPairsOfColumnsAsComplex) {
    for (const Symmetry across : {dct2, dst3, dst4})
        expect_correct(plane(dct2, across, 15), paired);
    Problem problem = ranged(plane(dct3, dst2, 15), {0, 7}, {1, 8});
    problem.orthogonal = true;
    expect_correct(problem, paired);
    expect_correct(problem, paired, open_device("cpu"));
    problem = plane(dct2, dct2, 15);
    problem.in_place = true;
    expect_correct(packed(problem), paired);
    EXPECT_EQ(build_plan(packed(problem), paired, target_for_arch("sm_90")).work_bytes, 0);
}

TEST(CosineAxes, ColumnsThatCannotBePairedSayWhy) {
    // A batch makes no even number of them: its transforms must not share rounding errors.
    for (const Problem& problem : {ranged(plane(dct2, dct2, 15), {}, {0, 7}), plane(dct2, dct1, 16),
                                   shaped(Kind::c2c, {6, 15})})
        expect_refusal(problem, paired, "paired columns need");
}

TEST(CosineAxes, AClusterTakesEachFirstType) {
    const Cut forward{.first = {0}, .in_cluster = true};
    expect_correct(plane(dst2, dct3, 10), in_two_passes(forward, {6}, {2, 5}), cluster_device());
    expect_correct(plane(dct4, dst4, 8), in_two_passes(forward, {6}, {8}), cluster_device());
    expect_correct(plane(dct1, dct2, 15), in_two_passes(forward, {11}, {15}), cluster_device());
    // Like c2r, type III ends with its first axis.
    expect_correct(plane(dct3, dst2, 6),
                   in_two_passes({.first = {1}, .in_cluster = true}, {6}, {6}), cluster_device());
}

TEST(CosineAxes, RowsMoveInPairsFromBothEndsThoughNotAllOfThemExist) {
    const Recipe in_cluster{Cut{.first = {1}, .in_cluster = true},
                            {pass({{{5, 2}}}, 11, 32), pass({{{8, 4}}}, 4, 32)}};
    const Problem whole = shaped(dct3, {64, 10}, 3); // the last tile has two rows of its four
    Problem cropped = whole;
    cropped.axes[1].written = Range{1, 6};
    for (const auto& [problem, plan] :
         {std::pair{whole, in_cluster}, {packed(cropped), pass({{{8, 4}}, {{5, 2}}}, 1, 32)}}) {
        const Kernel kernel = build_plan(problem, plan, with_clusters()).launches[0].kernel;
        EXPECT_GT(occurrences(kernel, "? cplx{"), 0);
        EXPECT_EQ(occurrences(kernel, "narrow(out["), 0);
        expect_correct(problem, plan, cluster_device());
    }
}

TEST(CosineAxes, ASlowerAxisCanBeTheRealOne) {
    const Recipe recipe = columns_first(pass({{{5}}, {{3, 4}}}, 2, 32, fast));
    for (const auto& [along, across] : {std::pair{dct2, dct2}, {dst3, dct3}, {dct4, dst2}})
        expect_correct(plane(along, across, 10), recipe);
    expect_correct(plane(dst2, dct1, 6), recipe); // which no single pass takes in its own order
    Problem problem = ranged(plane(dct3, dst4, 10), {0, 7}, {1, 8});
    problem.orthogonal = true;
    expect_correct(problem, recipe);
    expect_correct(problem, recipe, open_device("cpu"));
}

TEST(CosineAxes, TheRowsCanComeInTheSecondPass) {
    Problem problem = plane(dst2, dct2, 16);
    for (const Cut& cut :
         {Cut{.first = {1}, .paired_columns = true}, Cut{.first = {1}, .in_cluster = true}})
        expect_correct(problem, columns_first(in_two_passes(cut, {8}, {3, 4})), cluster_device());
    problem.in_place = true;
    expect_correct(packed(problem), columns_first(in_two_passes({.first = {1}}, {8}, {2, 3})));
}

TEST(CosineAxes, AnOrderThatDoesNotFitSaysWhy) {
    const auto in_order = [](std::vector<int> axes) {
        return Recipe{Reorder{std::move(axes)}, {one_pass(dct2, {2, 5})}};
    };
    for (const std::vector<int>& axes : {std::vector<int>{}, {1}, {1, 1}, {2, 0}, {1, 0, 2}})
        expect_refusal(plane(dct2, dct2, 10), in_order(axes), "each axis that is left once");
    expect_refusal(shaped(Kind::r2c, {12, 10}), in_order({1, 0}),
                   "only a DCT or DST of several axes");
    expect_refusal(shaped(dct2, {12}, 3), in_order({0}), "only a DCT or DST of several axes");
}

/// Columns of 8 by 5, with the rows beside the one or the other. Type III runs them in reverse.
Recipe split_columns(Symmetry across, bool rows_go_first, Cut cut = {}) {
    const bool is_inverse = across == dct3 || across == dst3;
    std::array<std::vector<AxisTuning>, 2> parts{{{joined({4})}, {{{5}}}}};
    if (is_inverse) std::swap(parts[0], parts[1]);
    parts[rows_go_first ? 0 : 1].push_back(joined({3, 4}));
    if (rows_go_first) cut.first = {0};
    cut.split_axis = 1;
    cut.split_length = across == dct4 ? 4 : 8;
    return columns_first({cut, {pass(parts[0], 3, 32, fast), pass(parts[1], 3, 32, fast)}});
}

TEST(CosineAxes, TheRealAxisCanBeSplitWithTheRowsInEitherPass) {
    for (const bool rows_go_first : {false, true})
        for (const auto& [along, across] : {std::pair{dct2, dst2}, {dst3, dct3}, {dst4, dct4}})
            expect_correct(plane(along, across, 40), split_columns(across, rows_go_first));
    expect_correct(plane(dct2, dct1, 21), split_columns(dct1, true));
}

TEST(CosineAxes, ASplitTakesRangesWeightsAndOneLaunch) {
    Problem problem = ranged(plane(dct3, dst2, 40), {0, 7}, {1, 8});
    problem.orthogonal = true;
    expect_correct(problem, split_columns(dst2, true, {.late_twiddle = true, .lag_bytes = 1}));
    expect_correct(problem, split_columns(dst2, false), open_device("cpu"));
    problem = plane(dct2, dct3, 40);
    problem.in_place = true;
    expect_correct(packed(problem), split_columns(dct3, false, {.lag_bytes = 1}));
}

TEST(CosineAxes, ASplitThatDoesNotFitSaysWhy) {
    const Cut of_columns{.first = {0}, .split_axis = 1, .split_length = 8};
    expect_refusal(plane(dct2, dct2, 40), {of_columns, {{}, {}}}, "only the real axis");
    expect_refusal(plane(dct1, dct2, 40), split_columns(dct2, true), "that one pass could");
    expect_refusal(plane(dct2, dct2, 40), split_columns(dct2, true, {.paired_columns = true}),
                   "no cluster or split");
}

TEST(CosineAxes, ThePlannerSplitsTheColumnsOfAPlaneInACluster) {
    const Recipe recipe =
        plan_by_model(shaped(dct2, {256, 256}, 1024), target_for_arch("sm_90")).recipe;
    ASSERT_TRUE(std::holds_alternative<Reorder>(recipe.rule)) << describe(recipe);
    const Cut& cut = std::get<Cut>(recipe.children[0].rule);
    EXPECT_EQ(cut.split_axis, 1);
    EXPECT_TRUE(cut.in_cluster);
}

TEST(CosineAxes, UnderACapThePlannerLeavesTheAxesOfALargeGridWhole) {
    const Problem problem = shaped(dct2, {256, 256, 256}, 4);
    EXPECT_GT(plan_by_model(problem, target_for_arch("sm_90")).work_bytes, 0);
    EXPECT_EQ(plan_by_model(problem, target_for_arch("sm_90"), 0).work_bytes, 0);
}

TEST(CosineAxes, ThePlannerMakesAnEvenAxisRealInPlaceOfShortOddRows) {
    const Problem problem = shaped(dct2, {9, 54, 64}, 2157);
    const Plan plan = plan_by_model(problem, target_for_arch("sm_90"));
    ASSERT_TRUE(std::holds_alternative<Reorder>(plan.recipe.rule)) << describe(plan.recipe);
    EXPECT_EQ(problem.axes[std::get<Reorder>(plan.recipe.rule).axes[0]].n % 2, 0);
    EXPECT_EQ(plan.launches.size(), 1);
}

TEST(CosineAxes, ThePlannerTakesBlocksInOnePassAndGridsInTwo) {
    const auto passes = [](Symmetry symmetry, const std::vector<int64_t>& lengths, int64_t batch) {
        return count_passes(
            plan_by_model(shaped(symmetry, lengths, batch), target_for_arch("sm_90")).recipe);
    };
    EXPECT_EQ(passes(dct2, {8, 8}, 1 << 20), 1);
    EXPECT_EQ(passes(dct3, {128, 128}, 1 << 12), 1);
    EXPECT_EQ(passes(dct2, {96, 96, 96}, 75), 2);
    EXPECT_EQ(passes(dst1, {31, 31}, 1 << 16), 2);
}

} // namespace
} // namespace solfft
