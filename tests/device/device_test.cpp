// What every device must do. SOLFFT_DEVICE picks the one under test.

#include "device/gpu_link.h"
#include "device/shared_library.h"
#include "fixtures.h"

#include <thread>

namespace solfft {
namespace {

using testing::Each;

class AnyDevice : public testing::Test {
protected:
    /// Adds one to each value, slowly enough that two launches at once would lose an update.
    Kernel slow_increment() const {
        return test_kernel(target, "const float old = out[t]; for (int i = 0; i < 200; ++i) "
                                   "atomicAdd(counters, 1u); __threadfence(); out[t] = old + 1;");
    }

    DeviceMemory zeros(int64_t count) const {
        auto memory = device->allocate(4 * count);
        device->upload(memory.get(), std::vector<float>(count).data(), 4 * count);
        return memory;
    }

    /// These kernels are HIP, which the cpu device does not take.
    const std::shared_ptr<Device> device =
        open_device(open_device()->target().dialect == Dialect::vector ? "emulator" : "");
    const Target& target = device->target();
    const DeviceMemory sums = zeros(64);
    const DeviceMemory counters = zeros(1);
    const KernelArguments arguments{.out = sums.get(), .counters = counters.get()};
};

TEST(OpenDevice, OneNameInAnySpellingIsOneDevice) {
    EXPECT_EQ(open_device(" Emulator:0\r\n"), open_device("emulator"));
    const ScopedVariable variable("SOLFFT_DEVICE", "EMULATOR");
    EXPECT_EQ(open_device(), open_device("emulator"));
}

TEST(OpenDevice, ABadNameIsExplained) {
    for (const char* name : {"opencl", "cuda:", "cuda:-1", "hip:x", "cuda:1:2", "cuda:99999999999"})
        EXPECT_THAT([&] { open_device(name); }, fails(Status::invalid_argument, "use auto, hip"))
            << name;
    for (const char* name : {"cuda:999", "hip:999", "emulator:1", "auto:999"})
        EXPECT_THAT([&] { open_device(name); }, fails(Status::no_device, "there is no device"))
            << name;
    const ScopedVariable variable("SOLFFT_DEVICE", "gpu");
    EXPECT_THAT([] { open_device(); }, fails(Status::invalid_argument, "'gpu' in SOLFFT_DEVICE"));
}

TEST_F(AnyDevice, ABlockCanUseAllItsThreadsAndAllItsLds) {
    const std::string body = fmt::format("lds[{0} - t] = in[1024 * block + t]; __syncthreads(); "
                                         "out[1024 * block + 1023 - t] = lds[{0} - 1023 + t];",
                                         target.max_lds / 4 - 1);
    EXPECT_EQ(run(*device, test_kernel(target, body, 1024, target.max_lds), 3), ramp(3072));
}

TEST_F(AnyDevice, ABlockCanWaitForEarlierTickets) {
    const Kernel kernel = test_kernel(target, R"(
        if (t == 0) {
            const unsigned ticket = atomicAdd(counters, 1u);
            while (atomicAdd(counters + 1, 0u) < ticket) {}
            lds[0] = ticket;
            atomicAdd(counters + 1, 1u);
        }
        __syncthreads();
        const unsigned i = 256 * lds[0] + t;
        out[i] = in[i];)",
                                      256, 4);
    EXPECT_EQ(run(*device, kernel, 200), ramp(51200));
}

TEST_F(AnyDevice, RunningOutOfMemoryDoesNoHarm) {
    EXPECT_THAT([&] { device->allocate(int64_t{1} << 60); },
                fails(Status::out_of_memory, "smaller batch"));
    EXPECT_EQ(run(*device, test_kernel(target, "out[t] = t;")), ramp(64));
}

TEST_F(AnyDevice, TimingRunsTheWorkOnce) {
    const auto kernel = device->load(slow_increment());
    EXPECT_GT(device->time_us(nullptr, [&] { kernel->launch(1, arguments, nullptr); }), 0);
    EXPECT_THAT(read_back(*device, sums, 64), Each(1));
}

TEST_F(AnyDevice, ThreadsLoadAtOnceAndTakeTurnsOnTheirOwnStreams) {
    const auto turnstile = device->create_turnstile();
    const auto work = [&](int id) {
        EXPECT_THAT(run(*device, test_kernel(target, fmt::format("out[t] = {};", id % 3))),
                    Each(id % 3));
        const auto kernel = device->load(slow_increment());
        const auto stream = device->create_stream();
        for (int i = 0; i < 20; ++i)
            turnstile->pass(stream.get(), [&] { kernel->launch(1, arguments, stream.get()); });
        device->synchronize(stream.get());
    };
    std::vector<std::jthread> threads(8);
    for (int id = 0; id < 8; ++id)
        threads[id] = std::jthread(work, id);
    threads.clear();
    EXPECT_THAT(read_back(*device, sums, 64), Each(160));
}

class Cuda : public AnyDevice {
protected:
    void SetUp() override {
        if (target.dialect != Dialect::nvidia) GTEST_SKIP() << "the device is not an NVIDIA card";
        std::string why;
        host = std::make_shared<GpuLink>(load_cuda(why), std::stoi(device->name().substr(5)));
    }

    template <class... Args>
    void call(const char* name, Args... args) const {
        int (*function)(Args...) = nullptr;
        library.bind(function, name);
        const auto scope = host->enqueuing();
        EXPECT_EQ(function(args...), 0) << name;
    }

    const SharedLibrary library{
        {"libcuda.so.1"}, SharedLibrary::Lifetime::process, Status::no_device};
    std::shared_ptr<GpuLink> host; ///< the host program's own way to the card
};

TEST_F(Cuda, TheCardAgreesWithTheTableAndTheCallersContextIsKept) {
    EXPECT_EQ(target.max_lds, target_for_arch(target.arch).max_lds);
    EXPECT_EQ(target.unit_lds, target_for_arch(target.arch).unit_lds);
    EXPECT_GT(device->load(slow_increment())->resources().registers, 0);
    Context context = 1;
    host->driver().get_context(&context);
    EXPECT_EQ(context, 0);
}

// Otherwise kernels that were compiled for its architecture are not the ones that it asks for.
TEST_F(Cuda, AnH100HasTheLimitsThatOurTableGivesIt) {
    if (device->name().find("H100 80GB HBM3") == std::string::npos)
        GTEST_SKIP() << "the device is not the card that the table describes";
    const auto limits = [](const Target& of) {
        return std::tuple(of.max_lds, of.units, of.unit_lds, of.unit_threads, of.l2_bytes,
                          of.max_cluster, of.unit_registers, of.memory_gb_per_s,
                          of.double_slowdown);
    };
    const Target listed = target_for_arch("sm_90");
    EXPECT_EQ(limits(target), limits(listed));
    EXPECT_DOUBLE_EQ(target.clock_ghz, listed.clock_ghz);
}

TEST_F(Cuda, KernelsThatStartEarlyStillFollowOneAnother) {
    if (!target.overlaps_launches) GTEST_SKIP() << "this card cannot overlap launches";
    Kernel kernel = test_kernel(target, R"(
        asm volatile("griddepcontrol.launch_dependents;");
        asm volatile("griddepcontrol.wait;" ::: "memory");
        out[t] += 1;)");
    kernel.may_start_early = true;
    for (int i = 0; i < 1000; ++i)
        device->load(kernel)->launch(1, arguments, nullptr);
    EXPECT_THAT(read_back(*device, sums, 64), Each(1000));
}

TEST_F(Cuda, PlanningAndRunningWorkInsideACapture) {
    const auto turnstile = device->create_turnstile();
    const auto warm = device->load(slow_increment());
    turnstile->pass(nullptr, [&] { warm->launch(1, arguments, nullptr); });
    device->synchronize(nullptr);

    Stream stream = nullptr;
    call("cuStreamCreate", &stream, 0); // blocking, which is the harder kind
    call("cuStreamBeginCapture_v2", stream, 0);
    const auto kernel = device->load(test_kernel(target, "out[t] += 10;"));
    const auto table = zeros(1);
    zeros(1); // and freed
    for (int i = 0; i < 2; ++i)
        turnstile->pass(stream, [&] {
            device->fill(table.get(), 0, 4, stream);
            kernel->launch(1, arguments, stream);
        });
    void* graph = nullptr;
    void* executable = nullptr;
    call("cuStreamEndCapture", stream, &graph);
    call("cuGraphInstantiateWithFlags", &executable, graph, 0ULL);
    for (int i = 0; i < 3; ++i)
        call("cuGraphLaunch", executable, stream);
    turnstile->pass(stream, [&] { warm->launch(1, arguments, stream); });
    call("cuStreamDestroy_v2", stream);
    turnstile->pass(nullptr, [&] { warm->launch(1, arguments, nullptr); });
    EXPECT_THAT(read_back(*device, sums, 64), Each(63));
    call("cuGraphExecDestroy", executable);
    call("cuGraphDestroy", graph);
}

} // namespace
} // namespace solfft
