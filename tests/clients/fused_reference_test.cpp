// The reference for ranges, DCTs, DSTs and convolutions faces the sums that define them.

#include "runtime/convolution.h"
#include "support/expect_correct.h"

#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <numbers>

namespace solfft {
namespace {

using Number = std::complex<long double>;
using Point = std::array<int64_t, 2>; ///< fastest first
constexpr long double half_turn = std::numbers::pi_v<long double>;

/// The indices that an array holds of one axis, in the order in which it holds them.
std::vector<int64_t> held(Range range, int64_t n) {
    std::vector<int64_t> indices;
    for (int64_t k = 0; k < n; ++k)
        if (range.count == 0 || (k - range.first + n) % n < range.count) indices.push_back(k);
    return indices;
}

/// The points of one transform that a side holds, with their offsets.
std::vector<std::pair<Point, int64_t>> held(const Problem& problem, Side side) {
    const auto of = [&](size_t axis) {
        const Dim& dim = problem.axes[axis];
        return held(side == Side::input ? dim.read : dim.written,
                    whole_length(problem, axis, side));
    };
    const std::vector<Extent> dims = extents(problem, side);
    std::vector<std::pair<Point, int64_t>> result;
    for (int64_t y = 0; y < dims[1].n; ++y)
        for (int64_t x = 0; x < dims[0].n; ++x)
            result.push_back({{of(0).at(x), of(1).at(y)}, x * dims[0].stride + y * dims[1].stride});
    return result;
}

Number number_at(const void* array, int64_t offset, bool real) {
    const auto* scalars = static_cast<const double*>(array);
    return real ? Number(scalars[offset]) : Number(scalars[2 * offset], scalars[2 * offset + 1]);
}

/// exp(2 pi i j k / n) over both axes.
Number wave(const Problem& problem, Point j, Point k) {
    const int64_t n = problem.axes[0].n;
    const int64_t m = problem.axes[1].n;
    return std::polar(1.0L,
                      2 * half_turn * ((j[0] * k[0] * m + j[1] * k[1] * n) % (n * m)) / (n * m));
}

/// In a half spectrum, most terms stand for their mirror images too.
long double copies(const Problem& problem, Point k) {
    return is_halved(problem) && 2 * k[0] % problem.axes[0].n != 0 ? 2 : 1;
}

/// The weight of input j in output k, from FFTW's manual, and SciPy's for `orthogonal`.
long double cosine_or_sine(const Dim& axis, bool orthogonal, long double j, long double k) {
    const long double n = axis.n;
    const long double end = orthogonal ? std::numbers::sqrt2_v<long double> : 1;
    const auto input = [&](bool on_mirror) { return on_mirror ? end : 2; };
    const auto output = [&](bool on_mirror) { return on_mirror ? 1 / end : 1; };
    switch (axis.symmetry) {
    case Symmetry::dct1:
        return input(j == 0 || j == n - 1) * output(k == 0 || k == n - 1) *
               std::cos(half_turn * j * k / (n - 1));
    case Symmetry::dct2: return 2 * output(k == 0) * std::cos(half_turn * (j + 0.5) * k / n);
    case Symmetry::dct3: return input(j == 0) * std::cos(half_turn * j * (k + 0.5) / n);
    case Symmetry::dct4: return 2 * std::cos(half_turn * (j + 0.5) * (k + 0.5) / n);
    case Symmetry::dst1: return 2 * std::sin(half_turn * (j + 1) * (k + 1) / (n + 1));
    case Symmetry::dst2:
        return 2 * output(k == n - 1) * std::sin(half_turn * (j + 0.5) * (k + 1) / n);
    case Symmetry::dst3: return input(j == n - 1) * std::sin(half_turn * (j + 1) * (k + 0.5) / n);
    default: return 2 * std::sin(half_turn * (j + 0.5) * (k + 0.5) / n);
    }
}

/// The filter's sample at a lag, from whichever form it has.
Number sample(const Problem& problem, const void* filter, int64_t start, Point lag) {
    const std::vector<Extent> dims = filter_extents(problem);
    const auto stored = [&](Point k) {
        return number_at(filter, start + k[0] * dims[0].stride + k[1] * dims[1].stride,
                         filter_element_bytes(problem) == sizeof(double));
    };
    if (problem.filter == FilterForm::samples)
        return lag[0] < dims[0].n && lag[1] < dims[1].n ? stored(lag) : 0;
    Number sum;
    for (int64_t i = 0; i < dims[0].n * dims[1].n; ++i) {
        const Point k{i % dims[0].n, i / dims[0].n};
        sum += stored(k) * copies(problem, k) * wave(problem, k, lag);
    }
    return sum / static_cast<long double>(points(problem));
}

Number weight(const Problem& problem, const void* filter, int64_t filter_start, Point j, Point k) {
    if (problem.kind == Kind::r2r)
        return cosine_or_sine(problem.axes[0], problem.orthogonal, j[0], k[0]) *
               cosine_or_sine(problem.axes[1], problem.orthogonal, j[1], k[1]);
    if (problem.kind == Kind::c2r) return copies(problem, j) * wave(problem, j, k);
    if (!is_convolution(problem)) return std::conj(wave(problem, j, k));
    if (problem.correlates) std::swap(j, k);
    Point lag;
    for (const size_t axis : {0, 1})
        lag[axis] = (k[axis] - j[axis] + problem.axes[axis].n) % problem.axes[axis].n;
    const Number h = sample(problem, filter, filter_start, lag);
    return problem.correlates ? std::conj(h) : h;
}

/// Any problem in double precision with two axes and two loops, as a product with its matrix.
void by_matrix(const Problem& problem, const Buffers& buffers) {
    const bool real_output = is_real(problem, Side::output);
    const auto inputs = held(problem, Side::input);
    std::vector<std::pair<int64_t, Number>> results; // in place, they must wait
    for (int64_t b = 0; b < batch(problem); ++b) {
        const auto start = [&](int64_t Dim::* stride) {
            const int64_t n = problem.loops[0].n;
            return b % n * problem.loops[0].*stride + b / n * problem.loops[1].*stride;
        };
        for (const auto& [k, to] : held(problem, Side::output)) {
            Number sum;
            for (const auto& [j, from] : inputs)
                sum +=
                    weight(problem, buffers.filter, start(&Dim::filter), j, k) *
                    number_at(buffers.input, start(&Dim::in) + from, is_real(problem, Side::input));
            results.emplace_back(start(&Dim::out) + to, sum * Number(problem.scale));
        }
    }
    auto* out = static_cast<double*>(buffers.output);
    for (const auto& [at, value] : results) {
        out[real_output ? at : 2 * at] = static_cast<double>(value.real());
        if (!real_output) out[2 * at + 1] = static_cast<double>(value.imag());
    }
}

/// Packs the axes, and repeats them 2 x 2 times. Bit i of `own_filters` is for loop i.
Problem laid_out(Problem problem, int own_filters = 0) {
    problem.precision = Precision::f64;
    problem.scale = -0.3;
    problem.loops = {{2}};
    problem = packed(problem);
    const Dim inner = problem.loops[0];
    problem.loops.push_back({2, 2 * inner.in, 2 * inner.out});
    if (own_filters & 1) problem.loops[0].filter = 300;
    if (own_filters & 2) problem.loops[1].filter = 100;
    return problem;
}

Verdict judge_with(const Problem& problem, const std::function<void(const Buffers&)>& fault) {
    static Workbench bench(open_device("emulator")); // whose memory the host can touch
    const auto run = [&](const Buffers& buffers, Stream) {
        by_matrix(problem, buffers);
        fault(buffers);
    };
    return Reference(problem, {.shift = 1}).check(run, bench);
}

void expect_agreement(const Problem& problem) {
    const Verdict verdict = judge_with(problem, [](const Buffers&) {});
    EXPECT_TRUE(verdict.passed()) << describe(verdict) << spell(problem);
    EXPECT_LT(verdict.error, 0x1p-53) << spell(problem);
}

TEST(FusedReference, RangesAreThoseOfTheDefinition) {
    for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r})
        for (const bool in_place : {false, true})
            for (const Range range : {Range{0, 2}, {2, 3}, {-2, 3}, {4, 4}, {3, 5}}) {
                const Sign sign = kind == Kind::c2r ? Sign::backward : Sign::forward;
                for (const auto& axes : {std::vector<Dim>{{6, 0, 0, {1, 2}}, {5, 0, 0, {}, range}},
                                         {{7, 0, 0, {}, {1, 3}}, {5, 0, 0, range}}})
                    expect_agreement(laid_out({axes, {}, kind, sign, {}, in_place}));
            }
}

TEST(FusedReference, EachDctAndDstIsThatOfTheDefinition) {
    for (int i = 0; i < 8; ++i)
        for (const bool orthogonal : {false, true})
            for (const int64_t n : {1, 2, 5}) {
                const auto first = static_cast<Symmetry>(1 + i);
                const auto second = static_cast<Symmetry>(1 + (i + 3) % 8);
                if (n == 1 && first == Symmetry::dct1) continue;
                expect_agreement(laid_out({.axes = {{.n = n, .symmetry = first},
                                                    {.n = 4, .read = {1, 3}, .symmetry = second}},
                                           .kind = Kind::r2r,
                                           .orthogonal = orthogonal}));
            }
}

TEST(FusedReference, ConvolutionsAreThoseOfTheDefinition) {
    int own_filters = 0;
    for (const Kind kind : {Kind::complex_convolution, Kind::real_convolution})
        for (const FilterForm form :
             {FilterForm::spectrum, FilterForm::real_spectrum, FilterForm::samples})
            for (const bool correlates : {false, true})
                for (const Mode mode : {Mode::circular, Mode::same, Mode::valid}) {
                    const Problem problem{.axes = {{.n = 3, .taps = 2}, {.n = 4, .taps = 3}},
                                          .kind = kind,
                                          .in_place = own_filters % 5 == 0,
                                          .correlates = correlates,
                                          .filter = form};
                    expect_agreement(laid_out(with_mode(problem, mode), own_filters++));
                }
}

TEST(FusedReference, TheFilterMustBeLeftAlone) {
    for (const bool in_place : {false, true}) {
        const Problem problem =
            laid_out({.axes = {{2}, {2}}, .kind = Kind::real_convolution, .in_place = in_place});
        const auto spoil = [](const Buffers& buffers) {
            static_cast<double*>(const_cast<void*>(buffers.filter))[7] = 0;
        };
        EXPECT_FALSE(judge_with(problem, spoil).input_untouched);
    }
}

TEST(FusedReference, BoundsAreThoseOfTheTransformsInside) {
    const auto plain = [](int64_t n) { return error_bound(packed({}, {n}, 1)); };
    const auto symmetric = [](int64_t n, Symmetry symmetry) {
        return error_bound({.axes = {{.n = n, .symmetry = symmetry}}, .kind = Kind::r2r});
    };
    EXPECT_DOUBLE_EQ(symmetric(18, Symmetry::dct1), plain(34));
    EXPECT_DOUBLE_EQ(symmetric(17, Symmetry::dst1), plain(36));
    EXPECT_DOUBLE_EQ(symmetric(16, Symmetry::dct2), plain(32));
    Problem convolution = packed({.kind = Kind::real_convolution}, {64}, 1);
    EXPECT_DOUBLE_EQ(error_bound(convolution), std::sqrt(2) * plain(64));
    convolution.filter = FilterForm::samples;
    EXPECT_DOUBLE_EQ(error_bound(convolution), std::sqrt(3) * plain(64));
}

} // namespace
} // namespace solfft
