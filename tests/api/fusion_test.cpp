// Ranges and convolutions. Random problems of each kind are in property_test.cpp.

#include "on_device.h"
#include "runtime/convolution.h"

#include <fmt/format.h>

#include <cmath>

namespace solfft {
namespace {

using testing::FloatNear;
using testing::Pointwise;

Problem convolution(Kind kind, const std::vector<int64_t>& lengths, int64_t batch = 1) {
    return dense(of_kind(kind), lengths, batch);
}

TEST(Fusion, ConvolutionPastOnePassEqualsTransformMultiplyInverse) {
    expect_right({convolution(Kind::complex_convolution, {4096}, 3),
                  convolution(Kind::real_convolution, {4096}, 3),
                  convolution(Kind::complex_convolution, {1234, 1234}),
                  convolution(Kind::real_convolution, {1234, 1234})});
}

TEST(Fusion, DeclaredZerosEqualAnExplicitFill) {
    expect_right({padded(dense(of_kind(Kind::c2r), {6144}, 2), 2049),
                  padded(dense(of_kind(Kind::c2r), {11264}, 2), 3755),
                  padded(dense(of_kind(Kind::r2c), {32768}, 2), 14113),
                  padded(dense(of_kind(Kind::r2c, Precision::f64, true), {32768}, 2), 14113)});
}

struct Linear1d {
    solfft_mode mode;
    bool correlates;
    std::vector<float> expected;
};

TEST(Fusion, LinearModesGiveTheSumsThemselves) {
    const OnDevice<float> signal({1, 2, 3, 4, 5, 6});
    const OnDevice<float> filter({1, 10, 100, 0});
    const int64_t taps = 4;
    for (const auto& [mode, correlates, expected] :
         std::vector<Linear1d>{{SOLFFT_MODE_CIRCULAR, false, {561, 612, 123, 234, 345, 456}},
                               {SOLFFT_MODE_FULL, false, {1, 12, 123, 234, 345, 456, 560, 600, 0}},
                               {SOLFFT_MODE_SAME, false, {12, 123, 234, 345, 456, 560}},
                               {SOLFFT_MODE_VALID, false, {234, 345, 456}},
                               {SOLFFT_MODE_CIRCULAR, true, {321, 432, 543, 654, 165, 216}},
                               {SOLFFT_MODE_FULL, true, {0, 100, 210, 321, 432, 543, 654, 65, 6}},
                               {SOLFFT_MODE_SAME, true, {100, 210, 321, 432, 543, 654}},
                               {SOLFFT_MODE_VALID, true, {321, 432, 543}}}) {
        const Description description = new_description();
        ok(solfft_description_set_mode(description.get(), mode));
        ok(solfft_description_set_filter(description.get(), SOLFFT_FILTER_SAMPLES, 1, &taps));
        Problem problem = convolution(Kind::real_convolution, {6});
        problem.correlates = correlates;
        const CPlan plan(problem, description.get());
        ASSERT_EQ(plan.bytes(SOLFFT_BUFFER_OUTPUT), 4 * expected.size());
        ASSERT_EQ(plan.bytes(SOLFFT_BUFFER_FILTER), 4 * taps);
        const OnDevice<float> output(std::vector<float>(expected.size(), NAN));
        run(plan, {.input = signal.get(), .output = output.get(), .filter = filter.get()});
        EXPECT_THAT(output.values(), Pointwise(FloatNear(5e-4), expected)) << mode << correlates;
    }
}

TEST(Fusion, ALinearConvolutionStartsItsOutputOnASectorOrAPairIfItsPaddingHasRoom) {
    const auto firsts = [](int64_t n, int64_t taps, Mode mode) {
        const Dim axis =
            with_mode({.axes = {{.n = n, .taps = taps}}, .kind = Kind::real_convolution}, mode)
                .axes[0];
        return std::pair<int, int>(axis.read.first, axis.written.first);
    };
    EXPECT_EQ(firsts(1010, 7, Mode::same), std::pair(5, 8)); // padded to 1024
    EXPECT_EQ(firsts(1020, 7, Mode::same), std::pair(1, 4));
    EXPECT_EQ(firsts(1024, 8, Mode::valid), std::pair(0, 7));
}

TEST(Fusion, ALinearConvolutionNamesTheLengthsOfItsSpectrum) {
    const Description description = new_description();
    const std::array<int64_t, 2> taps{1, 12};
    ok(solfft_description_set_mode(description.get(), SOLFFT_MODE_FULL));
    ok(solfft_description_set_filter(description.get(), SOLFFT_FILTER_SPECTRUM, 2, taps.data()));
    const CPlan plan(convolution(Kind::real_convolution, {1, 50}, 0), description.get());
    std::array<int64_t, 2> lengths{};
    ok(solfft_plan_lengths(plan.get(), 2, lengths.data()));
    EXPECT_THAT(lengths, testing::ElementsAre(1, 64));
    EXPECT_EQ(CPlan(convolution(Kind::real_convolution, {1, 50}), description.get())
                  .bytes(SOLFFT_BUFFER_FILTER),
              33 * 8);
    EXPECT_TRUE(refused(solfft_plan_lengths(plan.get(), 1, lengths.data()), "the plan's is 2"));
}

TEST(Fusion, BadRequestsNameTheirCause) {
    const auto create = [](const Problem& problem, const Description& description = nullptr) {
        solfft_plan* plan = nullptr;
        return create_plan(&plan, problem,
                           (description ? description : description_of(problem)).get());
    };
    const auto with_axis = [](Kind kind, Dim axis) {
        Problem problem = of_kind(kind);
        problem.axes = {axis};
        if (is_convolution(problem)) problem.filter = FilterForm::samples;
        return problem;
    };
    EXPECT_TRUE(refused(create(with_axis(Kind::c2c, {8, 1, 1, {0, 9}})), "9 elements from 0"));
    EXPECT_TRUE(refused(create(with_axis(Kind::c2c, {8, 1, 1, {}, {8, 1}})), "output range"));
    EXPECT_TRUE(refused(create(with_axis(Kind::c2r, {8, 1, 1, {3, 3}})), "does not wrap round"));
    EXPECT_TRUE(refused(create(with_axis(Kind::r2r, {.n = 1, .symmetry = Symmetry::dct1})),
                        "a DCT-I needs at least 2"));
    EXPECT_TRUE(refused(create(with_axis(Kind::real_convolution, {8, 1, 1, {}, {}, {}, 1, 9})),
                        "a circular convolution takes 1 to 8"));
    EXPECT_TRUE(refused(create(dense({.planar_input = true, .load_function = "x"}, {8})),
                        "cannot be planar"));
    EXPECT_TRUE(
        refused(create(dense({.in_place = true, .load_function = "x", .loaded_bytes = 1}, {8})),
                "must keep its 8 bytes"));

    const Description linear = new_description();
    const int64_t nine = 9;
    const int64_t zero = 0;
    const Problem problem = convolution(Kind::real_convolution, {8});
    ok(solfft_description_set_mode(linear.get(), SOLFFT_MODE_VALID));
    EXPECT_TRUE(refused(create(dense({}, {8}), linear), "the kind is not a convolution"));
    ok(solfft_description_set_filter(linear.get(), SOLFFT_FILTER_SAMPLES, 1, &nine));
    EXPECT_TRUE(refused(create(problem, linear), "must not be the longer"));
    EXPECT_TRUE(refused(create(convolution(Kind::real_convolution, {9, 9}), linear),
                        "the description's filter has rank 1"));
    ok(solfft_description_set_input_range(linear.get(), 1, nullptr, &nine));
    EXPECT_TRUE(refused(create(problem, linear), "a linear convolution has its own"));
    EXPECT_TRUE(refused(solfft_description_set_output_range(linear.get(), 1, nullptr, &zero),
                        "counts[0] is 0"));
}

TEST(Fusion, ACapOnTheWorkBufferCountsTheFiltersSpectrum) {
    const int64_t n = 1 << 20;
    const Description description = new_description();
    const auto estimate = [&](int64_t cap, int64_t& bytes) {
        ok(solfft_description_set_max_work_bytes(description.get(), cap));
        return solfft_estimate_work_bytes(&bytes, SOLFFT_REAL_CONVOLUTION, SOLFFT_SINGLE,
                                          SOLFFT_OUT_OF_PLACE, 1, &n, 1, description.get());
    };
    int64_t bytes = 0;
    for (const int64_t cap : {int64_t{0}, 5 * n}) { // without room for the spectrum, and with it
        ASSERT_TRUE(refused(estimate(cap, bytes), fmt::format("capped at {} bytes", cap),
                            SOLFFT_WORK_BUFFER_TOO_SMALL));
        const std::string_view text = solfft_last_error();
        const int64_t least = std::stoll(std::string(text.substr(text.rfind(' '))));
        EXPECT_EQ(estimate(least - 1, bytes), SOLFFT_WORK_BUFFER_TOO_SMALL);
        EXPECT_EQ(estimate(least, bytes), SOLFFT_SUCCESS);
        EXPECT_EQ(bytes, least);
    }
}

TEST(Fusion, ARunNeedsItsFilterAndKeepsItApartFromTheOutput) {
    const CPlan plan(convolution(Kind::complex_convolution, {4}));
    const OnDevice x(std::vector<float>(8));
    const OnDevice y(std::vector<float>(8));
    EXPECT_TRUE(refused(solfft_execute(plan.get(), x.get(), y.get(), nullptr), "filter is null"));
    solfft_arguments arguments = arguments_of({x.get(), nullptr, y.get(), nullptr, y.get()});
    EXPECT_TRUE(refused(solfft_execute_with(plan.get(), &arguments), "filter overlaps output"));
    arguments.filter = x.get();
    EXPECT_EQ(solfft_execute_with(plan.get(), &arguments), SOLFFT_SUCCESS);
    ok(solfft_synchronize(nullptr, nullptr));
}

TEST(Fusion, ProgramsWhoseArgumentsEndWithTheStreamStillRun) {
    const CPlan plan(dense({}, {2}));
    const OnDevice<float> x({1, 2, 3, 5});
    const OnDevice y(std::vector<float>(4));
    // What lies after their struct is not ours to read.
    solfft_arguments arguments = arguments_of({x.get(), nullptr, y.get(), nullptr, y.get()});
    arguments.size = 64;
    ok(solfft_execute_with(plan.get(), &arguments));
    EXPECT_THAT(y.values(), testing::ElementsAre(4, 7, -2, -3));
}

} // namespace
} // namespace solfft
