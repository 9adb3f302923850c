#include "../device/fixtures.h"
#include "device/cpu.h"
#include "support/expect_correct.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <future>

namespace solfft {
namespace {

const Problem rows = packed({}, {60}, 4099);
const Recipe rows_recipe{Tuning{.axes = {{{10, 6}}}, .streaming = true}};

std::vector<float> transform(const Executable& executable) {
    const std::vector<float> input = ramp(span_bytes(rows, Side::input) / 4);
    std::vector<float> output(input.size());
    executable.run({.input = input.data(), .output = output.data()});
    return output;
}

Executable rows_on(int threads) {
    const auto device = open_cpu({.threads = threads});
    return {build_plan(rows, rows_recipe, device->target()), device};
}

TEST(Cpu, ComesBeforeTheEmulator) {
    EXPECT_NE(open_device("auto")->target().dialect, Dialect::portable);
    EXPECT_THAT(open_device("CPU:0")->name(), testing::StartsWith("cpu"));
    EXPECT_THAT([] { open_device("cpu:1"); }, fails(Status::no_device, "only index is 0"));
}

TEST(Cpu, TakesItsThreadsFromTheEnvironment) {
    for (const char* typed : {"3", " 3\r\n", "03"}) {
        const ScopedVariable variable("SOLFFT_THREADS", typed);
        EXPECT_EQ(open_cpu()->target().units, 3) << typed;
    }
    for (const char* typed : {"0", "-1", "two", "2.5", "4,2", "99999999999"}) {
        const ScopedVariable variable("SOLFFT_THREADS", typed);
        EXPECT_THAT([] { open_cpu(); }, fails(Status::invalid_argument, "SOLFFT_THREADS")) << typed;
    }
}

TEST(Cpu, NamesTheFixForAMissingCompiler) {
    const ScopedVariable variable("SOLFFT_CXX", "/nowhere/c++");
    EXPECT_THAT([] { open_cpu(); }, fails(Status::compile_failed, "install g++"));
}

TEST(Cpu, UsesThreadsOnlyForEnoughWork) {
    const Target target = open_cpu({.threads = 3})->target();
    EXPECT_EQ(build_plan(rows, rows_recipe, target).launches[0].kernel.threads, 3);
    EXPECT_EQ(build_plan(packed({}, {60}, 64), rows_recipe, target).launches[0].kernel.threads, 1);
}

TEST(Cpu, GivesTheSameBitsOnAnyThreadsAndToManyCallers) {
    expect_correct(rows, rows_recipe, open_cpu({.threads = 3}));
    const std::vector<float> alone = transform(rows_on(1));
    const Executable shared = rows_on(3);
    std::vector<std::future<std::vector<float>>> callers(6);
    for (auto& caller : callers)
        caller = std::async(std::launch::async, [&] { return transform(shared); });
    for (auto& caller : callers)
        EXPECT_TRUE(caller.get() == alone);
}

TEST(CpuDeathTest, RunsInAChildAfterFork) {
    const Executable executable = rows_on(3);
    const std::vector<float> before = transform(executable);
    EXPECT_EXIT(_exit(transform(executable) == before ? 0 : 1), testing::ExitedWithCode(0), "");
}

/// The last vector of each row, and the last rows of the last square, are partly past the end.
TEST(Cpu, ReadsNothingPastTheInput) {
    const Executable executable = rows_on(1);
    const int64_t bytes = span_bytes(rows, Side::input);
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t usable = (bytes / page + 1) * page;
    auto* memory = static_cast<std::byte*>(
        mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ASSERT_EQ(mprotect(memory + usable, page, PROT_NONE), 0);
    std::vector<float> output = ramp(bytes / 4);
    std::memcpy(memory + usable - bytes, output.data(), bytes);
    executable.run({.input = memory + usable - bytes, .output = output.data()});
    EXPECT_TRUE(output == transform(executable));
    munmap(memory, usable + page);
}

} // namespace
} // namespace solfft
