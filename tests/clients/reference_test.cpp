// Every other test trusts the checker, so here it faces the definition of the DFT, and faults.

#include "common/scalars.h"
#include "support/expect_correct.h"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>

namespace solfft {
namespace {

using Complex = std::complex<long double>;

/// A packed 2D transform in double precision, term by term. For c2r that is NumPy's definition:
/// each stored term also stands for its mirror image, and the real part is kept.
void by_definition(const Problem& problem, const Buffers& buffers) {
    const auto* in = static_cast<const double*>(buffers.input);
    auto* out = static_cast<double*>(buffers.output);
    const int64_t n = problem.axes[0].n;
    const int64_t m = problem.axes[1].n;
    const int64_t in_row = extents(problem, Side::input)[0].n;
    const int64_t out_row = extents(problem, Side::output)[0].n;
    const long double turn = 2 * std::numbers::pi_v<long double> * static_cast<int>(problem.sign);
    for (int64_t k = 0; k < out_row * m; ++k) {
        Complex sum;
        for (int64_t j = 0; j < in_row * m; ++j) {
            Complex x =
                problem.kind == Kind::r2c ? Complex(in[j]) : Complex(in[2 * j], in[2 * j + 1]);
            if (problem.kind == Kind::c2r && 2 * (j % in_row) % n != 0) x *= 2;
            const int64_t phase = j % in_row * (k % out_row) * m + j / in_row * (k / out_row) * n;
            sum += x * std::polar(1.0L, turn * (phase % (n * m)) / (n * m));
        }
        sum *= problem.scale;
        out[problem.kind == Kind::c2r ? k : 2 * k] = static_cast<double>(sum.real());
        if (problem.kind != Kind::c2r) out[2 * k + 1] = static_cast<double>(sum.imag());
    }
}

Verdict judge(const Problem& problem, const std::function<void(const Buffers&)>& run,
              const InputOptions& input = {}) {
    Workbench bench(open_device("emulator")); // whose memory the host can touch
    return Reference(problem, input).check([&](const Buffers& b, Stream) { run(b); }, bench);
}

TEST(Reference, AgreesWithTheDefinition) {
    for (const auto& [kind, sign] : {std::pair{Kind::c2c, Sign::forward},
                                     {Kind::c2c, Sign::backward},
                                     {Kind::r2c, Sign::forward},
                                     {Kind::c2r, Sign::backward}})
        for (const int64_t n : {1, 6, 7}) {
            const Problem problem =
                packed({.kind = kind, .sign = sign, .precision = Precision::f64, .scale = -0.3},
                       {n, 4}, 1);
            const Verdict verdict = judge(problem, [&](auto& b) { by_definition(problem, b); });
            EXPECT_TRUE(verdict.passed()) << describe(verdict) << spell(problem);
            EXPECT_LT(verdict.error, 0x1p-53);
        }
}

/// Length 1, which is a copy, from every other element to every other element.
const Problem copy{.axes = {{1, 1, 1}}, .loops = {{3, 2, 2}}};

Verdict copy_and(const std::function<void(float* in, float* out)>& fault) {
    return judge(copy, [&](const Buffers& buffers) {
        auto* in = static_cast<float*>(const_cast<void*>(buffers.input));
        auto* out = static_cast<float*>(buffers.output);
        for (const int i : {0, 1, 4, 5, 8, 9})
            out[i] = in[i];
        fault(in, out);
    });
}

TEST(Reference, CatchesEachKindOfFault) {
    EXPECT_TRUE(copy_and([](float*, float*) {}).passed());
    EXPECT_FALSE(judge(copy, [](const Buffers&) {}).passed());
    EXPECT_FALSE(
        copy_and([](float*, float* out) { out[9] = std::nextafter(out[9], 2.F); }).passed());
    EXPECT_FALSE(copy_and([](float* in, float* out) { out[0] += 0 * in[2]; }).passed());
    EXPECT_FALSE(copy_and([](float* in, float*) { in[4] = 0; }).input_untouched);
    EXPECT_FALSE(copy_and([](float* in, float* out) { out[2] = in[2]; }).gaps_untouched);
    for (const int i : {-1, 7, 10})
        EXPECT_FALSE(copy_and([=](float*, float* out) { out[i] = 0; }).gaps_untouched) << i;

    Problem in_place = copy;
    in_place.in_place = true;
    EXPECT_TRUE(judge(in_place, [](const Buffers&) {}).passed());
    EXPECT_FALSE(judge(in_place, [](auto& b) { static_cast<float*>(b.output)[3] = 0; }).passed());
}

TEST(Reference, InputIsHermitianOnlyIfAsked) {
    const Problem problem = packed({.kind = Kind::c2r, .sign = Sign::backward}, {4, 3}, 1);
    for (const bool hermitian : {false, true})
        judge(problem,
              [&](const Buffers& buffers) {
                  const auto* x = static_cast<const std::complex<float>*>(buffers.input);
                  for (const int k : {0, 2}) {
                      EXPECT_EQ(x[k].imag() == 0, hermitian);
                      EXPECT_EQ(x[3 + k] == std::conj(x[6 + k]), hermitian);
                  }
              },
              {.hermitian = hermitian});
}

TEST(Reference, BoundIsTheOnePromised) {
    EXPECT_DOUBLE_EQ(error_bound(packed({}, {16, 4096}, 9)), 2 * 0x1p-24 * 4);
    EXPECT_DOUBLE_EQ(error_bound(packed({.precision = Precision::f64}, {17}, 1)),
                     4 * 0x1p-53 * std::sqrt(std::log2(17)));
    EXPECT_DOUBLE_EQ(error_bound(packed({.precision = Precision::f16}, {2}, 1)), 0x1p-11 + 0x1p-23);
}

TEST(Scalars, SixteenBitFormatsHaveTheirStandardBits) {
    for (const auto& [value, bits] : {std::pair{1.0, 0x3c00}, {-0.75, 0xba00}, {0x1p-24, 1}}) {
        EXPECT_EQ(Half(value).bits, bits);
        EXPECT_EQ(static_cast<double>(Half(value)), value);
    }
    EXPECT_EQ(BFloat16(-0.75).bits, 0xbf40);
    EXPECT_EQ(static_cast<double>(BFloat16(-0.75)), -0.75);
}

} // namespace
} // namespace solfft
