// Layouts, lengths and the input contract: the kinds of fault that FFT libraries are known for.
// Initializers list axes fastest first; dense() takes them slowest first.

#include "c_plan.h"

#include <bit>

namespace solfft {
namespace {

using Lengths = std::vector<int64_t>;
using enum Kind;
using enum Precision;

/// Runs a single-precision plan on the scalars of whole arrays.
std::vector<float> transformed(const Problem& problem, const std::vector<float>& input) {
    const CPlan plan(problem);
    std::vector<float> output(plan.bytes(SOLFFT_BUFFER_OUTPUT) / 4);
    Workbench bench(test_device());
    const Buffers buffers = bench.buffers(problem);
    ok(solfft_copy_to_device(nullptr, const_cast<void*>(buffers.input), input.data(),
                             4 * std::ssize(input)));
    ok(solfft_execute(plan.get(), buffers.input, buffers.output, nullptr));
    ok(solfft_copy_to_host(nullptr, output.data(), buffers.output, 4 * std::ssize(output)));
    return output;
}

TEST(Layout, OutputOrderDiffersFromInputOrder) {
    std::vector<Problem> problems = {
        {.axes = {{4, 4, 4}, {4, 1, 16}, {4, 16, 1}}, .loops = {{2, 64, 64}}}};
    std::array order = {0, 1, 2};
    for (int i = 0; std::ranges::next_permutation(order).found; ++i) {
        Problem problem = dense(of_kind(all_kinds[i % 3]), {3, 5, 6}, 2);
        const std::vector<Extent> out = extents(problem, Side::output);
        int64_t stride = 1;
        for (const int axis : order) {
            problem.axes[axis].out = stride;
            stride *= out[axis].n;
        }
        problems.push_back(problem);
    }
    problems.push_back({.axes = {{200, 1, 210}, {210, 200, 1}}}); // more than one pass
    expect_right(problems);
}

TEST(Layout, BatchIsTheFastestAxis) {
    expect_right({
        {.axes = {{6144, 35, 35}}, .loops = {{34, 1, 1}}, .in_place = true},
        {.axes = {{101, 6, 1}}, .loops = {{5, 1, 101}}, .precision = f64},
        {.axes = {{60, 8, 8}}, .loops = {{7, 1, 1}}, .kind = r2c},
        {.axes = {{45, 8, 8}}, .loops = {{7, 1, 1}}, .kind = c2r, .sign = Sign::backward},
        {.axes = {{12, 6, 3}}, .loops = {{3, 2, 1}}, .kind = r2c, .in_place = true},
    });
}

TEST(Layout, LegalOnlyOutOfPlace) {
    Problem problem{.axes = {{4, 2, 3}}, .loops = {{2, 8, 9}}, .kind = r2c};
    expect_right({problem});
    const std::vector<float> y =
        transformed(problem, {2, 0, 3, 0, -1, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0});
    EXPECT_THAT((std::vector{y[0], y[1], y[6], y[7], y[12], y[13]}),
                testing::Pointwise(testing::FloatNear(1e-6F), {8, 0, 3, 1, -6, 0}));

    problem.in_place = true;
    solfft_plan* plan = nullptr;
    EXPECT_TRUE(refused(create_plan(&plan, problem, description_of(problem).get()),
                        "input stride 8 is 32 bytes and its output stride 9 is 72 bytes"));
}

TEST(Layout, PaddedDistanceAndPitch) {
    expect_right({
        {.axes = {{74, 1, 1}, {81, 74, 74}}, .loops = {{2, 7696, 7696}}, .in_place = true},
        {.axes = {{10, 1, 1}, {9, 13, 7}}, .loops = {{3, 121, 67}}, .kind = r2c},
        {.axes = {{9, 1, 2}, {10, 7, 19}},
         .loops = {{3, 71, 191}},
         .kind = c2r,
         .sign = Sign::backward},
        {.axes = {{40000, 2, 3}}, .loops = {{2, 80001, 120001}}},
    });
}

TEST(Layout, AnyAxesOfAnArray) {
    expect_right({
        {.axes = {{6, 5, 5}, {4, 90, 90}}, .loops = {{5, 1, 1}, {3, 30, 30}, {2, 360, 360}}},
        dense(of_kind(c2c), {2, 3, 2, 2, 3, 2, 2, 3}),
        dense(of_kind(r2c), {2, 2, 3, 2, 2, 2, 3, 4}, 2),
        {.axes = {{8, 1, 1}}, .loops = {{3, 0, 8}, {2, 3, 24}}}, // the input repeats and overlaps
        {.axes = {{5, 1, 3}}, .loops = {{3, 5, 5}}}, // the outputs interleave without nesting
    });
}

TEST(Layout, AsManyAxesAndLoopsAsAreAllowed) {
    Problem problem;
    for (int d = 0; d < 16; ++d) // in turns, so that no two loops join
        (d % 2 == 0 ? problem.axes : problem.loops).push_back({2, 1 << d, 1 << d});
    expect_right({problem});
}

TEST(Layout, Planar) {
    std::vector<Problem> problems;
    for (const int64_t n : {30, 40000}) {
        problems.push_back(dense({.planar_input = true}, {n}, 2));
        problems.push_back(
            dense({.in_place = true, .planar_input = true, .planar_output = true}, {n}, 2));
    }
    problems.push_back(dense({.kind = r2c, .planar_output = true}, {6, 10}));
    problems.push_back(dense({.kind = c2r, .sign = Sign::backward, .planar_input = true}, {6, 9}));
    expect_right(problems);
}

TEST(Layout, EachPlanKeepsTheLayoutItWasMadeWith) {
    const Problem first{.axes = {{12, 2, 1}}, .loops = {{3, 25, 12}}};
    const Problem second{.axes = {{12, 1, 3}}, .loops = {{3, 12, 1}}};
    Description description = description_of(first);
    const CPlan first_plan(first, description.get());
    ok(solfft_description_set_layout(description.get(), 1, &second.axes[0].in, 12,
                                     &second.axes[0].out, 1));
    const CPlan second_plan(second, description.get());
    ok(solfft_description_set_layout(description.get(), 0, nullptr, 0, nullptr, 0));
    const CPlan packed_plan(dense({}, {12}, 3), description.get());
    description.reset();
    EXPECT_TRUE(first_plan.is_right());
    EXPECT_TRUE(second_plan.is_right());
    EXPECT_TRUE(packed_plan.is_right());
}

TEST(Layout, ScalarAlignmentIsEnough) {
    std::vector<Problem> problems = {dense(of_kind(r2c, f64), {35, 35, 35})};
    for (const Kind kind : all_kinds)
        for (const Precision precision : {f16, f32, f64})
            problems.push_back(dense(of_kind(kind, precision, precision == f32), {16}, 3));
    problems.push_back(dense(of_kind(r2c), {131072})); // the output also lies between passes
    expect_right(problems, {.shift = 1});
}

TEST(Lengths, AxesOfLengthOne) {
    std::vector<Problem> problems = {dense({}, {1, 11}), dense({.scale = 3}, {1}, 5)};
    for (const Kind kind : all_kinds) {
        for (const Lengths& lengths : {Lengths{1}, {4, 1}, {1, 4}, {3, 1, 2}})
            problems.push_back(dense(of_kind(kind), lengths, 2));
        problems.push_back(dense(of_kind(kind, f32, true), {1, 1}, 2));
    }
    expect_right(problems);
}

TEST(Lengths, AwkwardRealLengthsInPlace) {
    std::vector<Problem> problems = {dense(of_kind(c2r, f32, true), {512, 510})};
    for (const Kind kind : {r2c, c2r})
        for (const Lengths& lengths : {Lengths{2}, {3}, {202}, {6, 51}})
            problems.push_back(dense(of_kind(kind, f32, true), lengths, 3));
    expect_right(problems);
}

TEST(Lengths, PrimesAndLongLengths) {
    std::vector<Problem> problems;
    for (const int64_t n : {17, 257, 719, 17 * 19, 2 * 40009, 59049})
        for (const Kind kind : all_kinds)
            problems.push_back(dense(of_kind(kind, n % 3 == 0 ? f32 : f64), {n}));
    problems.push_back(dense({}, {47, 6, 23}));
    expect_right(problems);
}

TEST(Lengths, BatchOfZeroDoesNothing) {
    for (const Kind kind : all_kinds) {
        const CPlan plan(dense(of_kind(kind), {40009}, 0));
        EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_OUTPUT), 0);
        EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_WORK), 0);
        EXPECT_EQ(solfft_execute(plan.get(), nullptr, nullptr, nullptr), SOLFFT_SUCCESS);
        EXPECT_TRUE(plan.is_right());
    }
}

TEST(Lengths, MoreTransformsThanAGridHasRows) {
    for (const Kind kind : all_kinds) {
        const CPlan plan(dense(of_kind(kind), {15}, 70000));
        EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_WORK), 0);
        EXPECT_TRUE(plan.is_right());
    }
}

TEST(Precisions, SixteenBitFormatsAtAnyLength) {
    std::vector<Problem> problems;
    for (const Precision precision : {f16, bf16}) {
        for (const Kind kind : all_kinds)
            problems.push_back(dense(of_kind(kind, precision), {7, 22}, 2));
        problems.push_back(dense({.precision = precision, .scale = 1.0 / 200}, {40000}));
    }
    expect_right(problems);
}

TEST(Precisions, HalfDoesNotOverflowBetweenPassesWhenScaled) {
    constexpr int64_t n = 65536;
    constexpr uint16_t large = 0x7400; // 16384, of which no sum of four fits
    const Problem problem = dense({.precision = f16, .scale = 1.0 / n}, {n});
    const auto pair = std::bit_cast<float>(std::array<uint16_t, 2>{large, 0});
    const std::vector<float> output = transformed(problem, std::vector(n, pair));
    const auto halves = [&](int64_t k) {
        return std::bit_cast<std::array<uint16_t, 2>>(output[k]);
    };
    EXPECT_EQ(halves(0)[0], large);
    for (int64_t k = 1; k < n; ++k) // below 1 in magnitude
        ASSERT_LT(std::max(halves(k)[0] & 0x7fff, halves(k)[1] & 0x7fff), 0x3c00) << k;
}

// Every check compares the input afterwards. These are the plans that would most like to use it.
TEST(InputContract, OutOfPlaceInputIsPreserved) {
    expect_right({dense(of_kind(r2c), {16}), dense(of_kind(c2r), {2, 2}),
                  dense(of_kind(c2r), {64, 64, 64}), dense(of_kind(c2r, f64), {131072}),
                  dense(of_kind(c2r), {243, 245}), dense(of_kind(r2c), {243, 245})});
}

TEST(InputContract, InputMayBeOverwrittenButNotItsGaps) {
    expect_right({{.axes = {{256, 2, 1}, {256, 260, 256}},
                   .kind = c2r,
                   .sign = Sign::backward,
                   .may_overwrite_input = true}});
}

// The checker's c2r input is never quite Hermitian, so every c2r test covers this in its own rank.
TEST(InputContract, ImaginaryPartOfTheMeanIsIgnored) {
    for (const int64_t n : {8192, 16384, 243}) {
        std::vector<float> spectrum(2 * (n / 2 + 1));
        spectrum[0] = 1;
        spectrum[1] = 100;
        EXPECT_THAT(transformed(dense(of_kind(c2r), {n}), spectrum),
                    testing::Each(testing::FloatNear(1, 1e-6F)));
    }
}

} // namespace
} // namespace solfft
