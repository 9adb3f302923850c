// Convolutions by samples, whose lengths the library chooses. property_test.cpp has random ones.

#include "../generator/examples.h"
#include "device/emulator.h"
#include "on_device.h"
#include "runtime/choose_plan.h"
#include "runtime/convolution.h"

namespace solfft {
namespace {

/// Three transforms, with a filter of samples for each. The slowest axis comes first.
Problem by_samples(Kind kind, const std::vector<int64_t>& lengths, const std::vector<int64_t>& taps,
                   Mode mode = Mode::circular, bool correlates = false) {
    Problem problem = dense(of_kind(kind), lengths, 3);
    problem.filter = FilterForm::samples;
    problem.correlates = correlates;
    for (size_t i = 0; i < taps.size(); ++i)
        problem.axes[i].taps = taps[taps.size() - 1 - i];
    problem = packed(with_mode(problem, mode));
    problem.loops[0].filter = product(taps);
    return problem;
}

Plan plan_of(const Problem& problem, int64_t max_work_bytes = any_work_size) {
    return choose_plan(problem, test_device()->target(), {.max_work_bytes = max_work_bytes}).plan;
}

/// The one that convolves, if the batch shares a filter.
Kernel kernel_on_a_card(Problem problem) {
    problem.loops[0].filter = 0;
    return choose_plan(problem, target_for_arch("sm_90")).plan.launches.back().kernel;
}

Problem with_store_function(Problem problem) {
    problem = with_functions(problem);
    problem.load_function.clear();
    return problem;
}

bool is_in_segments(const Plan& plan) {
    return !plan.launches.back().passes.back().pass.store.bounds.empty();
}

TEST(Segments, AShortFilterNeedsLittleWorkBufferInAnyMode) {
    std::vector<Problem> problems;
    for (const Mode mode : {Mode::circular, Mode::full, Mode::same, Mode::valid})
        for (const bool correlates : {false, true}) {
            problems.push_back(
                by_samples(Kind::real_convolution, {100001}, {32}, mode, correlates));
            const Kind kind = correlates ? Kind::real_convolution : Kind::complex_convolution;
            problems.push_back(by_samples(kind, {400, 500}, {4, 7}, mode, correlates));
        }
    expect_right(problems);
    for (const Problem& problem : problems) {
        EXPECT_TRUE(is_in_segments(plan_of(problem))) << spell(problem);
        const Plan on_a_card = choose_plan(problem, target_for_arch("sm_90")).plan;
        EXPECT_LT(on_a_card.work_bytes, span_bytes(problem, Side::input) / 4) << spell(problem);
    }
}

/// A split pairs reals that lie far apart, so only one of the two may be before a segment's end.
TEST(Segments, StoreNothingPastTheirEnds) {
    const auto backwards = open_emulator({.reversed = true});
    const Recipe cut{Cut{.split_axis = 0, .split_length = 8},
                     {pass({{{4}}}, 16, 32), pass({{{4, 4}}}, 5, 32), pass({{{4}}}, 16, 32)}};
    for (const int64_t taps : {7, 15, 23, 31}) {
        const Problem problem = by_samples(Kind::real_convolution, {500}, {taps});
        for (const Problem& own : {problem, with_store_function(problem)}) {
            Problem segmented = canonical(own);
            segmented.axes[0].period = std::exchange(segmented.axes[0].n, 128);
            const auto [filter, convolution] = split_off_filter(segmented);
            Plan plan = joined(own, plan_by_model(filter, backwards->target()),
                               build_plan(convolution, cut, backwards->target()));
            EXPECT_TRUE(Reference(own).check(Executable(plan, backwards)).passed()) << spell(own);
        }
    }
}

/// Otherwise each pair of an odd row would have a second load, which waits for the first.
TEST(Segments, GuardNoElementAwayFromTheEnds) {
    const std::string source =
        kernel_on_a_card(by_samples(Kind::real_convolution, {10000001}, {255}, Mode::same)).source;
    const size_t first_load = source.find("] = load_parts(in + ");
    ASSERT_NE(first_load, std::string::npos);
    const size_t line = source.rfind('\n', first_load);
    const std::string loads = source.substr(line, source.find("else", line) - line);
    EXPECT_THAT(loads, testing::HasSubstr("x[7] = load_parts(in + "));
    EXPECT_THAT(loads, testing::Not(testing::HasSubstr("if (")));
}

TEST(Segments, MayHoldNoInputAtAll) {
    Problem problem = by_samples(Kind::complex_convolution, {200000}, {32});
    problem.axes[0].read = {0, 1000};
    problem.axes[0].written = {5000, 150000};
    problem = packed(problem);
    problem.loops[0].filter = 32;
    EXPECT_TRUE(is_in_segments(plan_of(problem)));
    const CPlan plan(problem);
    const OnDevice ones(std::vector(plan.bytes(SOLFFT_BUFFER_INPUT) / sizeof(float), 1.0F));
    const OnDevice output(std::vector(plan.bytes(SOLFFT_BUFFER_OUTPUT) / sizeof(float), 1.0F));
    run(plan, {.input = ones.get(), .output = output.get(), .filter = ones.get()});
    EXPECT_THAT(output.values(), testing::Each(0.0F));
}

/// Its input is as long as one segment, and so looks like a run that starts at each.
TEST(Segments, AreNotPrefetchedWholeByACluster) {
    Problem problem = by_samples(Kind::complex_convolution, {16384}, {4000}, Mode::full);
    problem.axes[0].period = std::exchange(problem.axes[0].n, 16384);
    problem.loops[0].n = 1000;
    const Target card = target_for_arch("sm_90");
    const Tuning part{.axes = {{{16, 8}}}, .tile = 64, .threads = 256, .resident_blocks = 1};
    const Recipe cut{Cut{.split_axis = 0, .split_length = 128, .in_cluster = true},
                     {{part}, {part}, {part}}};
    const Plan plan = build_plan(split_off_filter(problem).convolution, cut, card);
    EXPECT_EQ(occurrences(plan.launches.at(0).kernel, "prefetch_tile"), 0);
}

/// All the blocks would ask for the same few lines, which nearly doubles their time.
TEST(Segments, DoNotPrefetchTheirFilterWhenAFunctionHasBands) {
    const Kernel kernel =
        kernel_on_a_card(with_functions(by_samples(Kind::real_convolution, {1 << 24}, {63})));
    EXPECT_EQ(occurrences(kernel, "in_bands(block,"), 1);
    EXPECT_EQ(occurrences(kernel, "prefetch(filter"), 0);
}

TEST(Segments, AreNotUsedInPlace) {
    Problem problem = by_samples(Kind::real_convolution, {100000}, {32});
    EXPECT_TRUE(is_in_segments(plan_of(problem)));
    problem.in_place = true;
    EXPECT_FALSE(is_in_segments(plan_of(problem)));
}

TEST(Segments, ServeALoadFunction) {
    const std::vector problems{
        with_functions(by_samples(Kind::real_convolution, {100001}, {32}, Mode::same)),
        with_long_functions(by_samples(Kind::real_convolution, {400, 500}, {4, 7}))};
    expect_right(problems);
    for (const Problem& problem : problems)
        EXPECT_TRUE(is_in_segments(plan_of(problem))) << spell(problem);
}

TEST(Segments, OneSparesAnAwkwardLengthBluesteinsAlgorithm) {
    std::vector<Problem> problems;
    for (const Kind kind : {Kind::complex_convolution, Kind::real_convolution})
        for (Problem problem :
             {by_samples(kind, {839}, {839}), by_samples(kind, {134}, {1}),
              by_samples(kind, {67, 71}, {2, 9}), by_samples(kind, {20011}, {15000})})
            for (const bool correlates : {false, true}) {
                problem.correlates = problem.in_place = correlates;
                problems.push_back(problem);
            }
    expect_right(problems);
    for (const Problem& problem : problems)
        for (const Launch& launch : plan_of(problem).launches)
            for (const TunedPass& tuned : launch.passes)
                EXPECT_EQ(count_stages<Multiply>(tuned.pass), 0) << spell(problem);
}

TEST(Segments, LeaveThePlanItsLengths) {
    std::array<int64_t, 2> lengths{};
    const CPlan plan(by_samples(Kind::complex_convolution, {211, 623}, {5, 5}));
    ok(solfft_plan_lengths(plan.get(), 2, lengths.data()));
    EXPECT_THAT(lengths, testing::ElementsAre(211, 623));
}

TEST(Segments, GiveWayToACap) {
    Problem problem = by_samples(Kind::complex_convolution, {211, 223}, {9, 9});
    problem.in_place = true;
    const int64_t cap = span_bytes(problem, Side::input) + 256;
    EXPECT_GT(plan_of(problem).work_bytes, cap);
    EXPECT_LE(plan_of(problem, cap).work_bytes, cap);
}

} // namespace
} // namespace solfft
