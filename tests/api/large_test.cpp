// Sizes past 32 bits. They need 40 GB on the device, and pass through the host in pieces.

#include "c_plan.h"
#include "common/scalars.h"
#include "gpu_runtime.h"
#include "support/parallel.h"

#include <complex>
#include <numbers>
#include <numeric>

namespace solfft {
namespace {

using Large = GpuTest;

constexpr int64_t task = 1 << 20;
constexpr int64_t piece = 128 * task;

/// Calls body(i) on all cores for each i below `count`, and sums the results.
template <class Body>
double sum_over(int64_t count, Body body) {
    std::vector<double> sums((count + task - 1) / task);
    parallel_for(sums.size(), [&](int64_t t) {
        double sum = 0;
        for (int64_t i = t * task, end = std::min(count, i + task); i < end; ++i)
            sum += body(i);
        sums[t] = sum;
    });
    return std::reduce(sums.begin(), sums.end());
}

/// Sets each float of an array to value(i), and returns their sum.
template <class Value>
double upload(Workbench& bench, const void* array, int64_t count, Value value) {
    auto* host = reinterpret_cast<float*>(bench.staging(4 * piece));
    double sum = 0;
    for (int64_t first = 0; first < count; first += piece) {
        const int64_t size = std::min(piece, count - first);
        sum += sum_over(size, [=](int64_t i) { return host[i] = value(first + i); });
        bench.device().upload(static_cast<float*>(const_cast<void*>(array)) + first, host,
                              4 * size);
    }
    return sum;
}

/// The L2 distance of an array of floats from value(i).
template <class Value>
double distance(Workbench& bench, const void* array, int64_t count, Value value) {
    auto* host = reinterpret_cast<float*>(bench.staging(4 * piece));
    double sum = 0;
    for (int64_t first = 0; first < count; first += piece) {
        const int64_t size = std::min(piece, count - first);
        bench.device().download(host, static_cast<const float*>(array) + first, 4 * size);
        sum += sum_over(size, [=](int64_t i) {
            const double error = static_cast<double>(host[i]) - value(first + i);
            return error * error;
        });
    }
    return std::sqrt(sum);
}

TEST_F(Large, RealGridOfOverTwoBillionPointsMakesTheRoundTrip) {
    constexpr int64_t n = 1292;
    constexpr int64_t count = n * n * n;
    const Problem forward = dense(of_kind(Kind::r2c), {n, n, n});
    Problem backward = dense(of_kind(Kind::c2r), {n, n, n});
    backward.scale = 1.0 / count;
    Workbench bench(test_device());
    const Buffers buffers = bench.buffers(forward);
    void* grid = const_cast<void*>(buffers.input);
    const auto value = [](int64_t i) { return static_cast<float>(noise(1, i)); };
    const double norm = std::sqrt(count / 3.0);

    const double sum = upload(bench, grid, count, value);
    const CPlan there(forward);
    const CPlan back(backward);
    there.runner()(buffers, nullptr);
    bench.device().fill(grid, 0xff, 4 * count, nullptr);
    back.runner()({.input = buffers.output, .output = grid}, nullptr);

    EXPECT_LE(distance(bench, buffers.output, 1, [=](int64_t) { return sum; }) / norm,
              10 * error_bound(forward)); // one value, where the bound is for their mean square
    EXPECT_LE(distance(bench, grid, count, value) / norm,
              error_bound(forward) + error_bound(backward));
}

TEST_F(Large, ToneOfTwoBillionPointsHasOnePeak) {
    constexpr int64_t n = int64_t{1} << 31;
    constexpr int64_t bin = 1'900'000'001;
    constexpr int64_t root = 1 << 16;
    std::vector<std::complex<double>> fine, coarse;
    for (int64_t k = 0; k < root; ++k) {
        fine.push_back(std::polar(1.0, 2 * std::numbers::pi * (k * bin % n) / n));
        coarse.push_back(std::polar(1.0, 2 * std::numbers::pi * (k * root * bin % n) / n));
    }
    const Problem problem = dense({}, {n});
    Workbench bench(test_device());
    const Buffers buffers = bench.buffers(problem);
    upload(bench, buffers.input, 2 * n, [&](int64_t i) {
        const std::complex<double> z = fine[i / 2 % root] * coarse[i / 2 / root];
        return static_cast<float>(i % 2 == 0 ? z.real() : z.imag());
    });
    const CPlan plan(problem);
    plan.runner()(buffers, nullptr);
    const auto peak = [](int64_t i) { return i == 2 * bin ? static_cast<double>(n) : 0.0; };
    EXPECT_LE(distance(bench, buffers.output, 2 * n, peak) / n, error_bound(problem));
}

TEST_F(Large, LongBatchNeedsNoWorkBuffer) {
    const CPlan plan(dense(of_kind(Kind::r2c, Precision::f64), {1152}, 178958));
    EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_WORK), 0);
    EXPECT_TRUE(plan.is_right());
}

} // namespace
} // namespace solfft
