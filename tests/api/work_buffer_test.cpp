#include "c_plan.h"

#include <fmt/format.h>

namespace solfft {
namespace {

using Bytes = std::vector<unsigned char>;

Bytes downloaded(const void* memory, int64_t size) {
    Bytes bytes(size);
    ok(solfft_copy_to_host(nullptr, bytes.data(), memory, size));
    return bytes;
}

CPlan without_own_work(const Problem& problem) {
    const Description description = description_of(problem);
    ok(solfft_description_set_work_owner(description.get(), SOLFFT_WORK_OF_CALLER));
    return {problem, description.get()};
}

TEST(WorkBuffer, ItsOldContentsDoNotMatter) {
    for (const Problem& problem : {needs_work(), dense(of_kind(Kind::c2r), {64, 64, 64})}) {
        const CPlan plan = without_own_work(problem);
        const Reference reference(problem);
        Workbench bench(test_device());
        const int64_t size = plan.bytes(SOLFFT_BUFFER_WORK);
        std::byte* work = bench.work(size + 64);
        std::vector<Bytes> results;
        for (const unsigned char filling : {0, 0xff}) { // the second is NaN, as the output is
            bench.device().fill(work, filling, size + 64, bench.stream());
            EXPECT_TRUE(reference.check(plan.runner(work), bench).passed());
            EXPECT_EQ(downloaded(work + size, 64), Bytes(64, filling));
            results.push_back(
                downloaded(bench.buffers(problem).output, plan.bytes(SOLFFT_BUFFER_OUTPUT)));
        }
        EXPECT_TRUE(results[0] == results[1]);
    }
}

TEST(WorkBuffer, ShortMissingOrMisplacedIsRefusedAndNothingIsTouched) {
    const CPlan plan = without_own_work(needs_work());
    const int64_t size = plan.bytes(SOLFFT_BUFFER_WORK);
    const int64_t output_size = plan.bytes(SOLFFT_BUFFER_OUTPUT);
    ASSERT_GT(size, 0);
    Workbench bench(test_device());
    solfft_arguments arguments = arguments_of(bench.buffers(needs_work()));
    std::byte* work = bench.work(size + 8);
    bench.device().fill(work, 1, size, nullptr);
    bench.device().fill(arguments.output, 2, output_size, nullptr);
    const auto run = [&](void* memory, int64_t bytes) {
        arguments.work = memory;
        arguments.work_bytes = bytes;
        return solfft_execute_with(plan.get(), &arguments);
    };

    const std::string words = fmt::format("needs {} bytes", size);
    EXPECT_TRUE(refused(run(work, size - 1), words, SOLFFT_WORK_BUFFER_TOO_SMALL));
    EXPECT_TRUE(refused(run(nullptr, 0), words, SOLFFT_WORK_BUFFER_TOO_SMALL));
    EXPECT_TRUE(refused(run(work + 8, size), "aligned to 16 bytes"));
    EXPECT_TRUE(refused(run(arguments.output, size), "work overlaps"));
    EXPECT_TRUE(downloaded(work, size) == Bytes(size, 1));
    EXPECT_TRUE(downloaded(arguments.output, output_size) == Bytes(output_size, 2));
}

TEST(WorkBuffer, ItsSizeIsKnownBeforeThePlanIsMade) {
    const auto estimate = [](int64_t length, int64_t* bytes) {
        return solfft_estimate_work_bytes(bytes, SOLFFT_C2C_FORWARD, SOLFFT_SINGLE,
                                          SOLFFT_OUT_OF_PLACE, 1, &length, 1, nullptr);
    };
    int64_t bytes = -1;
    ok(estimate(needs_work().axes[0].n, &bytes));
    EXPECT_EQ(bytes, CPlan(needs_work()).bytes(SOLFFT_BUFFER_WORK));
    ok(estimate(8, &bytes));
    EXPECT_EQ(bytes, 0);
    EXPECT_TRUE(refused(estimate(0, &bytes), "length of axis 0 is 0"));
    EXPECT_TRUE(refused(estimate(8, nullptr), "bytes is null"));
}

TEST(WorkBuffer, OutlivesAPlanThatIsDestroyedWithARunEnqueued) {
    Workbench bench(test_device());
    const auto run_and_destroy = [](const Buffers& buffers, Stream stream) {
        CPlan(needs_work()).runner()(buffers, stream);
    };
    EXPECT_TRUE(Reference(needs_work()).check(run_and_destroy, bench).passed());
}

TEST(WorkBuffer, ACapIsKeptOrRefused) {
    const Description description = new_description();
    ok(solfft_description_set_max_work_bytes(description.get(), 0));
    solfft_plan* none = nullptr;
    EXPECT_TRUE(refused(create_plan(&none, needs_work(), description.get()), "bytes",
                        SOLFFT_WORK_BUFFER_TOO_SMALL));

    // The map's tree for this goes through a work buffer, and the planner has one that does not.
    ok(solfft_description_set_map(description.get(), "gfx90a.dat", nullptr));
    const CPlan plan(dense(of_kind(Kind::r2c), {75, 55, 55}), description.get());
    EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_WORK), 0);
    EXPECT_THAT(plan.explanation(), testing::HasSubstr("over the cap of 0"));
    EXPECT_TRUE(plan.is_right());
}

} // namespace
} // namespace solfft
