#include "device/emulator.h"

#include "fixtures.h"

namespace solfft {
namespace {

using testing::Each;
using testing::ElementsAre;

const Target target = EmulatorOptions{}.target;

TEST(Emulator, PresentsTheTargetItIsGivenInThePortableDialect) {
    const auto device = open_emulator({.target = target_for_arch("sm_90")});
    EXPECT_EQ(device->target().dialect, Dialect::portable);
    EXPECT_FALSE(device->target().overlaps_launches);
    const Kernel kernel = test_kernel(target, "out[t] = lds[58111] = 5;", 1, 232448);
    EXPECT_THAT(run(*device, kernel), ElementsAre(5));
    EXPECT_THAT([&] { open_emulator()->load(kernel); }, fails(Status::unsupported, "allows 65536"));
}

TEST(Emulator, RunsThreadsAndBlocksInEitherOrder) {
    const Kernel kernel = test_kernel(target, "out[2 * block + t] = atomicAdd(counters, 1u);", 2);
    EXPECT_THAT(run(*open_emulator(), kernel, 2), ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(run(*open_emulator({.reversed = true}), kernel, 2), ElementsAre(3, 2, 1, 0));
}

TEST(Emulator, AMissingBarrierShowsInOneOrder) {
    const Kernel kernel = test_kernel(target, "lds[t] = 7; out[t] = lds[0];", 2, 8);
    EXPECT_THAT(run(*open_emulator(), kernel), ElementsAre(7, 7));
    EXPECT_THAT(run(*open_emulator({.reversed = true}), kernel), ElementsAre(7, testing::IsNan()));
}

TEST(Emulator, EachBlockFindsItsLdsFullOfNan) {
    const Kernel kernel = test_kernel(target, "out[4 * block + t] = lds[t]; lds[t] = 1;", 4, 16);
    EXPECT_THAT(run(*open_emulator(), kernel, 3), Each(testing::IsNan()));
}

TEST(Emulator, ABarrierThatSomeThreadsSkipDoesNotHang) {
    const Kernel kernel =
        test_kernel(target, "for (unsigned i = 0; i < t; ++i) __syncthreads(); out[t] = t;");
    EXPECT_EQ(run(*open_emulator(), kernel), ramp(64));
}

TEST(Emulator, HasHalfPrecisionAndBuiltins) {
    const Kernel kernel =
        test_kernel(target, "out[t] = __builtin_fmaf((_Float16)(in[t] + 2048), 2, 1);", 3);
    EXPECT_THAT(run(*open_emulator(), kernel), ElementsAre(4097, 4097, 4101));
}

TEST(Emulator, RefusesAKernelThatWouldOverflowItsStack) {
    const Kernel kernel = test_kernel(target, "volatile float a[200000]; a[t] = 1; out[t] = a[t];");
    EXPECT_THAT([&] { open_emulator()->load(kernel); }, fails(Status::compile_failed, "frame"));
}

TEST(Emulator, FailsOnAMisalignedAccessAndThenRunsAgain) {
    const auto device = open_emulator();
    const auto store_double_at = [](const std::string& place) {
        return test_kernel(target, "out[t] = 1; *(double*)(out + " + place + ") = 0;", 4);
    };
    for (const int blocks : {1, 10000}) // on one core, and on all
        EXPECT_THAT([&] { run(*device, store_double_at("1"), blocks); },
                    fails(Status::device_failed, "misaligned"));
    EXPECT_THAT(run(*device, store_double_at("2")), ElementsAre(1, 1, 0, 0));
}

/// As a user's function gets its pointers. Clang checks that promise too.
TEST(Emulator, RunsAKernelThatAssumesAnAlignment) {
    const Kernel kernel =
        test_kernel(target, "((float*)__builtin_assume_aligned(out, 16))[t] = 1;", 2);
    EXPECT_THAT(run(*open_emulator(), kernel), ElementsAre(1, 1));
}

TEST(EmulatorDeathTest, AddressSanitizerGuardsLdsAndBuffers) {
    const auto device = open_emulator({.address_sanitizer = true});
    const auto exchange = [](int64_t lds_bytes) {
        return test_kernel(target, "lds[t] = in[t]; __syncthreads(); out[t] = lds[2 - t];", 3,
                           lds_bytes);
    };
    EXPECT_THAT(run(*device, exchange(12)), ElementsAre(2, 1, 0));
    EXPECT_DEATH(run(*device, exchange(11)), "heap-buffer-overflow");
    EXPECT_DEATH(run(*device, test_kernel(target, "out[t + 1] = 1;", 3)), "heap-buffer-overflow");
}

using EmulatorFailure = WithFolder;

TEST_F(EmulatorFailure, AMissingCompilerIsNamed) {
    const ScopedVariable compiler("SOLFFT_CXX", folder / "absent");
    EXPECT_THAT([] { open_emulator(); }, fails(Status::compile_failed, "install g++"));
}

TEST_F(EmulatorFailure, ACompilerThatMakesNothingIsNamed) {
    const ScopedVariable compiler("SOLFFT_CXX", "true");
    EXPECT_THAT([] { open_emulator()->load(test_kernel(target, "")); },
                fails(Status::compile_failed, "made no code"));
    EXPECT_THAT(cache_files(), testing::IsEmpty());
}

TEST_F(EmulatorFailure, AfterAFailedCompileNothingIsLeftAndTheNextKernelWorks) {
    const ScopedVariable scratch("TMPDIR", folder);
    const auto device = open_emulator();
    EXPECT_THAT([&] { device->load(test_kernel(target, "nonsense")); },
                fails(Status::compile_failed, "nonsense"));
    EXPECT_TRUE(std::filesystem::is_empty(folder));
    EXPECT_EQ(run(*device, test_kernel(target, "out[t] = t;")), ramp(64));
}

TEST_F(EmulatorFailure, AFailureIsNotRemembered) {
    const auto device = open_emulator();
    const Kernel kernel = test_kernel(target, "out[t] = t;");
    {
        const ScopedVariable scratch("TMPDIR", folder / "absent");
        EXPECT_THAT([&] { device->load(kernel); }, fails(Status::compile_failed, "set TMPDIR"));
    }
    EXPECT_EQ(run(*device, kernel), ramp(64));
}

} // namespace
} // namespace solfft
