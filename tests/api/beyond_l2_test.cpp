// The plans that a batch gets only if it is much larger than a card's L2, at their real size.

#include "../generator/examples.h"
#include "c_plan.h"
#include "gpu_runtime.h"

namespace solfft {
namespace {

using BeyondL2 = GpuTest;

TEST_F(BeyondL2, GroupsOfTwoLoopsMatchFftw) {
    expect_right({frames(65536, 63, 9), with_functions(frames(1 << 19, 13, 5)),
                  with_channels(32768, 67, 7), with_channels(1 << 18, 13, 5),
                  filter_bank(32768, 7, 67), filter_bank(1 << 18, 5, 13)});
}

TEST_F(BeyondL2, BandsMatchFftw) {
    expect_right({with_channels(4096, 1021, 3), filter_bank(4096, 3, 1021),
                  with_functions(shaped(Kind::r2c, {256, 250, 128}, 3)),
                  shaped(Kind::real_convolution, {2048, 2000}, 5),
                  shaped(Kind::c2c, {1000003}, 5)});
}

TEST_F(BeyondL2, ALaunchFromTheEndMatchesFftw) {
    expect_right({shaped(Kind::r2c, {192, 192, 192}, 3), shaped(Kind::c2r, {200, 189, 180}, 3),
                  shaped(Kind::c2c, {4000, 1500}, 3, Precision::f32, /*in_place=*/true)});
}

TEST_F(BeyondL2, ColumnsThatArePrefetchedMatchFftw) {
    expect_right({shaped(Kind::c2c, {2646000}, 3), with_functions(shaped(Kind::r2c, {6048000}, 3)),
                  shaped(Kind::c2r, {4134375}, 4), shaped(Symmetry::dct2, {6048000}, 3),
                  shaped(Symmetry::dst3, {5080320}, 3), shaped(Symmetry::dct4, {5080320}, 3)});
}

} // namespace
} // namespace solfft
