#include "device/emulator.h"
#include "examples.h"
#include "runtime/choose_plan.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

const std::shared_ptr<Device>& reversed_with_asan() {
    static const auto device =
        open_emulator({.reversed = true, .address_sanitizer = true, .target = with_clusters()});
    return device;
}

TEST_P(EachKind, IsCleanUnderAddressSanitizerWithThreadsReversed) {
    for (const int shift : {0, 1})
        expect_correct(GetParam().problem, GetParam().recipe, reversed_with_asan(),
                       {.shift = shift});
}

INSTANTIATE_TEST_SUITE_P(Kernel, EachKind, testing::ValuesIn(examples()), example_name);
INSTANTIATE_TEST_SUITE_P(Cluster, EachKind, testing::ValuesIn(cluster_examples()), example_name);

TEST(Segments, StayWithinTheirArrays) {
    for (const bool correlates : {false, true}) {
        Problem problem = with_samples(shaped(Kind::real_convolution, {301, 250}, 2), {6, 5});
        problem.correlates = correlates;
        const ChosenPlan chosen = choose_plan(problem, reversed_with_asan()->target());
        ASSERT_THAT(chosen.reason, testing::HasSubstr("segments"));
        EXPECT_TRUE(Reference(problem, {.shift = 1})
                        .check(Executable(chosen.plan, reversed_with_asan()))
                        .passed());
    }
}

/// Removes each of these barriers in turn and expects a wrong result. Returns their number.
int expect_each_needed(const Example& example, std::string_view barrier) {
    const std::array devices{open_emulator({.target = with_clusters()}),
                             open_emulator({.reversed = true, .target = with_clusters()})};
    const Reference reference(example.problem);
    const Plan whole = build_plan(example.problem, example.recipe, devices[0]->target());
    const std::string& source = whole.launches[0].kernel.source;
    int removed = 0;
    for (size_t at = 0; (at = source.find(barrier, at + 1)) != std::string::npos; ++removed) {
        Plan broken = whole;
        broken.launches[0].kernel.source.erase(at, barrier.size());
        EXPECT_FALSE(reference.check(Executable(broken, devices[0])).passed() &&
                     reference.check(Executable(broken, devices[1])).passed())
            << example.name << " does not need its barrier at " << at;
    }
    return removed;
}

TEST(Emulator, CatchesEachRemovedBarrier) {
    int removed = 0;
    for (const Example& example : examples())
        if (example.name == "rows" || example.name == "half_lds")
            removed += expect_each_needed(example, "__syncthreads();");
    EXPECT_EQ(removed, 8);
}

TEST(Emulator, CatchesEachRemovedBarrierOfAFilterPass) {
    EXPECT_EQ(expect_each_needed(filter_pass_examples().front(), "__syncthreads();"), 7);
}

TEST(Emulator, CatchesEachRemovedBarrierOfACluster) {
    for (const char* barrier : {" free_lds();", "await_free_lds();", "await_senders();"})
        EXPECT_EQ(expect_each_needed(cluster_examples().front(), barrier), 1);
}

TEST(EmulatorDeathTest, CatchesAnOverrunOfLds) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const Example example = examples().front();
    Plan plan = build_plan(example.problem, example.recipe, reversed_with_asan()->target());
    plan.launches[0].kernel.lds_bytes /= 2; // its last few bytes are padding that nothing touches
    EXPECT_DEATH(Reference(example.problem).check(Executable(plan, reversed_with_asan())),
                 "AddressSanitizer");
}

} // namespace
} // namespace solfft
