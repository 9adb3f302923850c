// A missing fence shows only on a card, under load, and not in every run.

#include "../generator/examples.h"
#include "c_plan.h"
#include "common/scalars.h"
#include "gpu_runtime.h"

#include <cstring>

namespace solfft {
namespace {

using Repeat = GpuTest;

/// How many of the later runs differ from the first in any bit.
int differing_runs(const Problem& problem, int runs) {
    const CPlan plan(problem);
    const int64_t input_bytes = span_bytes(problem, Side::input);
    const int64_t output_bytes = span_bytes(problem, Side::output);
    Workbench bench(test_device());
    Device& device = bench.device();
    const Buffers buffers = bench.buffers(problem);
    std::byte* const host = bench.staging(std::max(input_bytes, output_bytes));
    with_scalar_type(problem.precision, [&]<class Scalar>(Scalar) {
        for (size_t i = 0; i < input_bytes / sizeof(Scalar); ++i)
            reinterpret_cast<Scalar*>(host)[i] = static_cast<Scalar>(noise(1, i));
    });
    device.upload(const_cast<void*>(buffers.input), host, input_bytes);

    std::vector<std::byte> first;
    int differing = 0;
    for (int run = 0; run < runs; ++run) {
        device.fill(buffers.output, run, output_bytes, nullptr);
        plan.runner()(buffers, nullptr);
        device.download(host, buffers.output, output_bytes);
        if (run == 0) first.assign(host, host + output_bytes);
        if (std::memcmp(host, first.data(), output_bytes) != 0) ++differing;
    }
    return differing;
}

// On an H100 the last two of these share a launch, and the others run in clusters.
TEST_F(Repeat, BlocksThatHandDataOnGiveTheSameBitsEveryTime) {
    for (const Problem& problem :
         {dense({}, {32, 32, 32}, 1024), dense({}, {300, 56}, 1997),
          dense(of_kind(Kind::c2c, Precision::f64), {360, 49}, 951), dense({}, {32768}, 1024),
          dense(of_kind(Kind::r2c), {65536}, 1024), frames(65536, 64, 16),
          dense({}, {1 << 18}, 128), frames(1 << 19, 16, 8)})
        EXPECT_EQ(differing_runs(problem, 12), 0) << spell(problem);
}

} // namespace
} // namespace solfft
