#include "mpi/world.h"

#include <gtest/gtest.h>

#include <complex>
#include <cstdlib>
#include <numbers>

namespace solfft::mpi {
namespace {

/// Rank 0 has an impulse near the end of the grid, and rank 1 gets its whole spectrum in one
/// message. That is known without FFTW, and a row of each plane is compared with it.
void expect_one_message_to_carry(const std::array<int64_t, 3>& n) {
    using Value = std::complex<float>;
    const bool sends = world().rank() == 0;
    const solfft_mpi_box all{.length = {n[0], n[1], n[2]}}, none{};
    solfft_mpi_description* description = nullptr;
    check_call(solfft_mpi_description_create(&description));
    check_call(solfft_mpi_description_set_slice_bytes(description, INT64_MAX));
    solfft_mpi_plan* plan = nullptr;
    check_call(solfft_mpi_plan_create(&plan, MPI_COMM_WORLD, SOLFFT_C2C_FORWARD, SOLFFT_SINGLE,
                                      SOLFFT_OUT_OF_PLACE, 3, n.data(), 1, sends ? &all : &none,
                                      sends ? &none : &all, description));
    const int64_t plane = n[1] * n[2];
    const std::shared_ptr<void> memory = LocalDevice("").allocate(n[0] * plane * sizeof(Value));
    auto* const data = static_cast<Value*>(memory.get());
    std::vector<Value> host(plane);
    for (int64_t x = 0; x < n[0]; ++x) {
        host[plane - n[2] - 3] = sends && x == n[0] - 1 ? 1 : 0; // at (-1, -2, -3)
        check_solfft(
            solfft_copy_to_device(nullptr, data + x * plane, host.data(), plane * sizeof(Value)));
    }

    spies() = {};
    check_call(solfft_mpi_execute(plan, sends ? data : nullptr, sends ? nullptr : data, nullptr));
    EXPECT_EQ(spies().collectives, 1);
    EXPECT_EQ(spies().sent_bytes, sends ? n[0] * plane * sizeof(Value) : 0);

    int64_t wrong = 0;
    for (int64_t x = 0; x < n[0] && !sends; ++x) {
        const int64_t y = x % n[1];
        check_solfft(solfft_copy_to_host(nullptr, host.data(), data + x * plane + y * n[2],
                                         n[2] * sizeof(Value)));
        for (int64_t z = 0; z < n[2]; ++z) {
            const double turns = 1.0 * x / n[0] + 2.0 * y / n[1] + 3.0 * z / n[2];
            const Value expected(std::polar(1.0, 2 * std::numbers::pi * turns));
            wrong += !(std::abs(host[z] - expected) < 1e-5);
        }
    }
    EXPECT_EQ(wrong, 0);
    check_call(solfft_mpi_plan_destroy(plan));
    check_call(solfft_mpi_description_destroy(description));
}

TEST(MpiOn2, AGridGoesFromOneRankToAnotherInOneMessage) { expect_one_message_to_carry({6, 6, 5}); }

TEST(MpiOn2, AMessagePast2To31Elements) {
    if (!std::getenv("SOLFFT_MPI_LARGE")) GTEST_SKIP() << "it takes 52 GB; set SOLFFT_MPI_LARGE";
    static_assert(int64_t{1296} * 1296 * 1280 > int64_t{1} << 31);
    expect_one_message_to_carry({1296, 1296, 1280});
}

} // namespace
} // namespace solfft::mpi
