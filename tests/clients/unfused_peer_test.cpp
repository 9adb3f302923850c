// The kernels that go round cuFFT run here on the emulator, with FFTW in cuFFT's place.

#include "fft-bench/peer.h"
#include "runtime/convolution.h"
#include "support/expect_correct.h"

#include <gtest/gtest.h>

namespace solfft {
namespace {

void expect_right_unfused(const Problem& problem) {
    static const auto emulator = open_device("emulator");
    static Workbench bench(emulator);
    const Peer peer = plan_unfused(problem, emulator,
                                   [](const Problem& part) { return plan_fftw_peer(part, false); });
    const Verdict verdict =
        Reference(problem, {.hermitian = true}).check(peer.runner(bench), bench);
    EXPECT_TRUE(verdict.passed()) << describe(verdict) << spell(problem);
}

TEST(UnfusedPeer, Convolves) {
    expect_right_unfused(packed({.kind = Kind::complex_convolution}, {100}, 3));
    expect_right_unfused(
        packed({.kind = Kind::real_convolution, .in_place = true, .correlates = true}, {10, 7}, 9));
    expect_right_unfused(packed({.kind = Kind::real_convolution,
                                 .precision = Precision::f64,
                                 .filter = FilterForm::real_spectrum},
                                {5, 4, 6}, 1));
}

TEST(UnfusedPeer, PadsAndCrops) {
    const Problem linear = packed(with_mode({.axes = {{.n = 20, .taps = 5}, {.n = 6, .taps = 3}},
                                             .loops = {{.n = 2, .filter = 15}},
                                             .kind = Kind::real_convolution,
                                             .correlates = true,
                                             .filter = FilterForm::samples},
                                            Mode::same));
    expect_right_unfused(linear);
    expect_right_unfused(packed({.axes = {{12, 0, 0, {0, 4}, {2, 9}}, {8, 0, 0, {-2, 4}, {6, 3}}},
                                 .loops = {{3}},
                                 .kind = Kind::c2r,
                                 .sign = Sign::backward}));
}

} // namespace
} // namespace solfft
