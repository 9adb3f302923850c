// The GPU class and the HIP table, against a stand-in library. No card takes part.

#include "device/gpu.h"
#include "device/shared_library.h"
#include "fixtures.h"
#include "stand_in_hip.h"

namespace solfft {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class Hip : public WithFolder {
protected:
    Hip() {
        hip = {};
        device = open(1);
    }

    /// Whatever a test does, nothing leaks and the thread's settings are as they were.
    void TearDown() override {
        device.reset();
        EXPECT_THAT(hip.live, IsEmpty());
        EXPECT_THAT(hip.programs, IsEmpty());
        EXPECT_EQ(hip.device, 0);
        EXPECT_EQ(hip.capture_mode, 0);
        EXPECT_EQ(hip.last_error, 0);
    }

    static std::shared_ptr<Device> open(int index) {
        std::string why;
        return open_gpu(load_hip(why), index);
    }

    void expect_that_a_kernel_runs() {
        EXPECT_THAT(run(*device, kernel, 2), ElementsAre(1, 2, 3, 4, 5, 6));
    }

    StandInHip& hip = stand_in_hip();
    std::shared_ptr<Device> device;
    Kernel kernel = test_kernel(target_for_arch("gfx90a"),
                                "out[3 * block + t] = in[3 * block + t] + 1;", 3, 40);
};

TEST_F(Hip, DescribesTheCard) {
    EXPECT_EQ(device->name(), "hip:1 (Stand-in)");
    const Target& target = device->target();
    EXPECT_EQ(target.dialect, Dialect::amd);
    EXPECT_EQ(target.arch, "gfx90a");
    EXPECT_EQ(target.units, 111);
    EXPECT_DOUBLE_EQ(target.clock_ghz, 1.5);
    EXPECT_EQ(target.l2_bytes, 8 << 20) << "the table fills in what the driver does not know";
}

TEST_F(Hip, CompilesLaunchesAndTimes) {
    expect_that_a_kernel_runs();
    EXPECT_THAT(hip.options, testing::Contains("--offload-arch=gfx90a"));
    EXPECT_THAT(hip.launched, ElementsAre(2, 3, 40));
    EXPECT_EQ(device->time_us(nullptr, [] {}), 250);
}

TEST_F(Hip, RunsOnACardThatIsNotInOurTable) {
    hip.arch = "gfx906:xnack-";
    device = open(0);
    expect_that_a_kernel_runs();
    EXPECT_THAT(hip.options, testing::Contains("--offload-arch=gfx906"));
}

TEST_F(Hip, CompilesAKernelOnceForAllCardsOfAKind) {
    EXPECT_EQ(device->load(kernel), device->load(kernel));
    open(0)->load(kernel);
    EXPECT_EQ(hip.compilations, 1);
}

TEST_F(Hip, LoadedModulesStayBoundedAndThoseInUseStayLoaded) {
    const auto first = device->load(kernel);
    for (int i = 0; i < 300; ++i)
        device->load(test_kernel(device->target(), std::to_string(i)));
    EXPECT_EQ(hip.live.size(), 128 + 2) << "the cache's, the one in use, and a stream";
    const auto data = device->allocate(12);
    EXPECT_NO_THROW(first->launch(1, {.in = data.get(), .out = data.get()}, nullptr));
}

TEST_F(Hip, EachFailureHasAStatusAndARemedyAndTheNextRunWorks) {
    const std::vector<std::tuple<const char*, int, Status, const char*>> cases{
        {"hipMalloc", 2, Status::out_of_memory, "allocate 24 bytes, as the GPU is out of memory"},
        {"hiprtcCompileProgram", 6, Status::compile_failed, "stand-in report"},
        {"hipModuleLoadData", 2, Status::out_of_memory, "use a smaller batch"},
        {"hipModuleGetFunction", 500, Status::device_failed, "load the kernel probe"},
        {"hipModuleLaunchKernel", 719, Status::device_failed, "stand-in error (error 719)"},
        {"hipStreamSynchronize", 700, Status::device_failed, "until the program restarts"},
        {"hipStreamSynchronize", 999, Status::device_failed, "Check the driver"}};
    for (const auto& [call, result, status, words] : cases) {
        kernel.source += ' '; // in neither cache
        hip.failures = {{call, result}};
        EXPECT_THAT([&] { run(*device, kernel, 2); }, fails(status, words)) << call;
        hip.failures.clear();
        expect_that_a_kernel_runs();
    }
}

TEST_F(Hip, RefusesWhatIsOverTheLimits) {
    hip.function_max_threads = 256;
    EXPECT_THAT([&] { device->load(test_kernel(device->target(), "", 512)); },
                fails(Status::unsupported, "only 256 fit"));
    EXPECT_THAT([&] { device->load(kernel)->launch(1'431'655'766, {}, nullptr); },
                fails(Status::unsupported, "limit of 1431655765"));
}

TEST_F(Hip, AFailedCardNeverBecomesTheEmulator) {
    for (const char* call :
         {"hipGetDeviceCount", "hipGetDeviceProperties", "hipStreamCreateWithFlags"}) {
        hip.failures = {{call, 999}};
        EXPECT_THAT([] { open_device("auto"); }, fails(Status::device_failed, "error 999")) << call;
    }
}

TEST_F(Hip, AnAbsentCardIsNamed) {
    EXPECT_THAT([] { open_device("hip:2"); }, fails(Status::no_device, "the last index is 1"));
    hip.failures = {{"hipGetDeviceCount", 100}};
    EXPECT_THAT([] { open_device("hip"); }, fails(Status::no_device, "finds no AMD card"));
    hip.last_error = 0; // with no card, the host program's own calls fail in the same way
}

TEST_F(Hip, PlanningDoesNotSpoilACapture) {
    hip.captures = {{nullptr, 1}};
    device->load(kernel);
    device->create_turnstile();
    const auto table = device->allocate(12);
    device->upload(table.get(), ramp(3).data(), 12);
    EXPECT_THAT(read_back(*device, table, 3), ElementsAre(0, 1, 2));
}

TEST_F(Hip, Rocm5RefusesALaunchThatItWouldLeaveOutOfAGraph) {
    const auto stream = device->create_stream();
    const auto data = device->allocate(12);
    const KernelArguments arguments{.in = data.get(), .out = data.get()};
    hip.captures = {{stream.get(), 1}};
    EXPECT_THAT([&] { device->load(kernel)->launch(1, arguments, stream.get()); },
                fails(Status::unsupported, "use ROCm 6 or later"));
    EXPECT_THAT(hip.enqueued, IsEmpty());
    expect_that_a_kernel_runs(); // on another stream
}

TEST_F(Hip, Rocm5NeedNotKnowWhetherTheDefaultStreamIsCaptured) {
    hip.failures = {{"hipStreamGetCaptureInfo", 999}};
    expect_that_a_kernel_runs();
}

TEST_F(Hip, AnErrorThatTheHostProgramHasYetToReadStays) {
    hip.last_error = 9;
    expect_that_a_kernel_runs();
    EXPECT_EQ(std::exchange(hip.last_error, 0), 9);
}

// The build puts a copy of the stand-in, named as a newer release, on the test's search path.
TEST_F(Hip, TheRuntimeThatIsLoadedGoesBeforeANewerOne) {
    EXPECT_FALSE(SharedLibrary::is_loaded("libamdhip64.so.7"));
    EXPECT_TRUE(SharedLibrary({"libamdhip64.so.7"}, SharedLibrary::Lifetime::last_owner,
                              Status::no_device));
}

class HipTurnstile : public Hip {
protected:
    void TearDown() override {
        turnstile.reset();
        work = a = b = nullptr;
        Hip::TearDown();
    }

    /// What one run adds to the streams.
    auto pass(Stream stream) {
        hip.enqueued.clear();
        turnstile->pass(stream, [&] { device->fill(work.get(), 0, 1, stream); });
        return hip.enqueued;
    }

    static auto in_turn(Stream s) {
        return ElementsAre(Pair("wait", s), Pair("fill", s), Pair("record", s));
    }

    std::unique_ptr<Turnstile> turnstile = device->create_turnstile();
    DeviceMemory work = device->allocate(1);
    std::shared_ptr<void> a = device->create_stream();
    std::shared_ptr<void> b = device->create_stream();
};

TEST_F(HipTurnstile, CostsNothingUntilASecondStreamComesEvenIfTheFirstWasReleased) {
    Stream first = a.get();
    for (int i = 0; i < 3; ++i)
        EXPECT_THAT(pass(first), ElementsAre(Pair("fill", first)));
    a.reset();
    EXPECT_THAT(pass(b.get()), ElementsAre(Pair("record", first), Pair("wait", b.get()),
                                           Pair("fill", b.get()), Pair("record", b.get())));
    EXPECT_THAT(pass(nullptr), in_turn(nullptr));
}

TEST_F(HipTurnstile, NeverReturnsToAStreamThatTheCallerMayHaveDestroyed) {
    auto foreign = open(1)->create_stream();
    EXPECT_THAT(pass(foreign.get()), in_turn(foreign.get()));
    foreign.reset();
    EXPECT_THAT(pass(a.get()), in_turn(a.get()));
}

TEST_F(HipTurnstile, ACaptureWaitsOnlyForRunsInTheSameCapture) {
    pass(nullptr);
    hip.captures = {{a.get(), 7}, {b.get(), 7}};
    EXPECT_THAT(pass(a.get()), ElementsAre(Pair("fill", a.get()), Pair("record", a.get())));
    EXPECT_THAT(pass(b.get()), in_turn(b.get()));
    hip.captures = {{a.get(), 8}};
    EXPECT_THAT(pass(a.get()), ElementsAre(Pair("fill", a.get()), Pair("record", a.get())));
    hip.captures.clear();
    EXPECT_THAT(pass(nullptr), ElementsAre(Pair("fill", nullptr)));
}

TEST_F(HipTurnstile, RefusesToWaitForAStreamThatIsNowInACapture) {
    pass(a.get());
    hip.captures = {{a.get(), 7}};
    EXPECT_THAT([&] { pass(b.get()); }, fails(Status::invalid_argument, "work buffer of its own"));
    EXPECT_THAT(hip.enqueued, IsEmpty());
}

} // namespace
} // namespace solfft
