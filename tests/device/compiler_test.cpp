#include "device/compiler.h"

#include "device/rtc.h"
#include "fixtures.h"

#include <sys/resource.h>

#include <future>
#include <thread>

namespace solfft {
namespace {

TEST(Architectures, NamesMayBeTypedAsToolsPrintThem) {
    EXPECT_EQ(target_for_arch("GFX90A").arch, "gfx90a");
    EXPECT_EQ(target_for_arch("gfx90a:sramecc+:xnack-").arch, "gfx90a");
    EXPECT_EQ(target_for_arch("sm_90").max_lds, 232448);
}

TEST(Architectures, AnUnknownOneNeverReachesTheCompiler) {
    const Target target{.dialect = Dialect::amd, .arch = "gfx9999"};
    EXPECT_THAT([&] { compile_for(test_kernel(target, ""), target); },
                fails(Status::unsupported, "'gfx9999': use one of gfx908, gfx90a"));
}

TEST(Architectures, EachGetsOnlyCompilersThatKnowItAndSuitTheDriver) {
    using testing::ElementsAre;
    EXPECT_THAT(rtc_libraries(target_for_arch("gfx942"), 99),
                ElementsAre("libhiprtc.so.7", "libhiprtc.so.6"));
    EXPECT_THAT(rtc_libraries(target_for_arch("sm_70"), 13), ElementsAre("libnvrtc.so.12"));
    EXPECT_THAT(rtc_libraries(target_for_arch("sm_90"), 12), ElementsAre("libnvrtc.so.12"));
    EXPECT_THAT([] { rtc_libraries(target_for_arch("sm_90"), 11); },
                fails(Status::compile_failed, "update the driver"));
}

TEST(Architectures, SoDoesACardThatIsNotInOurTable) {
    using testing::ElementsAre;
    EXPECT_THAT(rtc_libraries({.dialect = Dialect::amd, .arch = "gfx1201"}, 6),
                ElementsAre("libhiprtc.so.6"));
    EXPECT_THAT(rtc_libraries({.dialect = Dialect::nvidia, .arch = "sm_72"}, 13),
                ElementsAre("libnvrtc.so.12"));
    EXPECT_THAT(rtc_libraries({.dialect = Dialect::nvidia, .arch = "sm_121"}, 13),
                ElementsAre("libnvrtc.so.13", "libnvrtc.so.12"));
}

TEST(Rtc, AMissingOneIsNamed) {
    EXPECT_THAT([] { Rtc(target_for_arch("sm_90"), {"libabsent.so"}); },
                fails(Status::compile_failed, "needs libabsent.so: install CUDA's NVRTC"));
}

using CompileForDeathTest = WithFolder;

// Death tests run first, so this process has not loaded a compiler yet.
TEST_F(CompileForDeathTest, AHitInTheCacheLoadsNoCompiler) {
    const Target target = target_for_arch("sm_90");
    const auto compiler_loaded = [&] {
        return std::ranges::any_of(rtc_libraries(target, 99), SharedLibrary::is_loaded);
    };
    if (compiler_loaded()) GTEST_SKIP() << "an earlier test has loaded NVRTC";
    const auto compile_and_exit = [&] {
        try {
            compile_for(test_kernel(target, "out[t] = 1;"), target);
        } catch (const Error& error) {
            std::cerr << error.what();
        }
        std::_Exit(0);
    };
    ASSERT_EXIT(compile_and_exit(), testing::ExitedWithCode(0), "^$|install CUDA's NVRTC");
    if (cache_files().empty()) GTEST_SKIP() << "NVRTC is not installed";
    EXPECT_THAT(compile_for(test_kernel(target, "out[t] = 1;"), target).code,
                testing::StartsWith("\177ELF"));
    EXPECT_FALSE(compiler_loaded());
}

class CompileFor : public WithFolder, public testing::WithParamInterface<const char*> {
protected:
    void SetUp() override {
        if (!SharedLibrary(libraries, SharedLibrary::Lifetime::process, Status::compile_failed))
            GTEST_SKIP() << "no compiler for " << target.arch << " is installed";
    }

    const Target target = target_for_arch(GetParam());
    const std::vector<std::string> libraries = rtc_libraries(target, 99);
};

TEST_P(CompileFor, ManyThreadsMayCompileAtOnce) {
    std::vector<std::jthread> threads(4);
    for (int id = 0; id < 4; ++id)
        threads[id] = std::jthread([this, id] {
            const Kernel kernel = test_kernel(target, fmt::format("out[t] = {};", id));
            EXPECT_THAT(compile_for(kernel, target).code, testing::StartsWith("\177ELF"));
        });
}

TEST_P(CompileFor, LeavesTheProcessItsStackLimit) {
    const auto stack_limit = [] {
        rlimit limit{};
        getrlimit(RLIMIT_STACK, &limit);
        return limit.rlim_cur;
    };
    const rlim_t before = stack_limit();
    auto compiling = std::async(std::launch::async,
                                [&] { compile_for(test_kernel(target, "out[t] = 1;"), target); });
    while (compiling.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
        ASSERT_EQ(stack_limit(), before);
    compiling.get();
}

TEST_P(CompileFor, ReportsCodeAndResourcesAlsoFromTheCache) {
    const Kernel lean =
        test_kernel(target, "lds[t] = in[t]; __syncthreads(); out[t] = lds[63 - t];", 64, 256);
    const Kernel spilling = test_kernel(target, R"(
        __shared__ volatile float fixed[25];
        volatile float a[1000];
        a[t] = fixed[t]; out[t] = a[block];)");
    const CompiledKernel first = compile_for(lean, target);
    EXPECT_TRUE(first.code.starts_with("\177ELF"));
    EXPECT_THAT(first.resources.registers, testing::AllOf(testing::Gt(1), testing::Lt(32)));
    EXPECT_EQ(first.resources.scratch_bytes, 0);
    EXPECT_EQ(first.lds_bytes, 256);
    EXPECT_NEAR(compile_for(spilling, target).resources.scratch_bytes, 4000, 16);
    EXPECT_NEAR(compile_for(spilling, target).lds_bytes, 100, 12);

    const CompiledKernel again = compile_for(lean, target);
    EXPECT_EQ(again.code, first.code);
    EXPECT_EQ(again.resources.registers, first.resources.registers);
}

TEST_P(CompileFor, PassesOnWhatTheCompilerSaid) {
    EXPECT_THAT([&] { compile_for(test_kernel(target, "nonsense;"), target); },
                fails(Status::compile_failed, "nonsense"));
}

TEST_P(CompileFor, RefusesAKernelOverTheLimits) {
    EXPECT_THAT([&] { compile_for(test_kernel(target, "", 1025), target); },
                fails(Status::unsupported, "fewer threads"));
    EXPECT_THAT([&] { compile_for(test_kernel(target, "", 64, target.max_lds + 1), target); },
                fails(Status::unsupported, "smaller tile"));
}

INSTANTIATE_TEST_SUITE_P(, CompileFor, testing::Values("gfx90a", "sm_90"));

} // namespace
} // namespace solfft
