#include "device/compiler.h"
#include "examples.h"
#include "support/error.h"
#include "support/expect_correct.h"

#include <thread>

namespace solfft {
namespace {

TEST_P(EachKind, MatchesFftw) { expect_correct(GetParam().problem, GetParam().recipe); }

TEST_P(EachKind, MatchesFftwWithOnlyScalarAlignment) {
    expect_correct(GetParam().problem, GetParam().recipe, test_device(), {.shift = 1});
}

TEST_P(EachKind, MatchesFftwInPlace) {
    Problem problem = GetParam().problem;
    problem.in_place = true;
    expect_correct(packed(problem), GetParam().recipe);
}

TEST_P(EachKind, CompilesForGfx90aWithinItsLds) {
    const Target target = target_for_arch("gfx90a");
    for (const Launch& launch :
         build_plan(GetParam().problem, GetParam().recipe, target).launches) {
        try {
            const CompiledKernel compiled = compile_for(launch.kernel, target);
            EXPECT_FALSE(compiled.code.empty());
            EXPECT_LE(compiled.lds_bytes, 65536);
        } catch (const Error& error) {
            if (error.status() == Status::no_device) GTEST_SKIP() << error.what();
            throw;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Kernel, EachKind, testing::ValuesIn(examples()), example_name);

TEST(RealStep, ItsTwiddlesAreNoWorseForManyRounds) {
    const Problem problem = shaped(Kind::r2c, {96000});
    const Reference reference(problem);
    Workbench bench(test_device());
    const auto error = [&](int threads) {
        const Tuning columns{
            .axes = {{{10, 25}}}, .tile = 16, .threads = threads, .derived_twiddles = true};
        const Tuning rows{.axes = {{{16, 12}}}, .tile = 8, .threads = 64};
        const Recipe recipe{Cut{.split_axis = 0, .split_length = 500}, {{columns}, {rows}}};
        const Executable executable(build_plan(problem, recipe, test_device()->target()),
                                    test_device(), WorkOwner::caller);
        return reference.check(executable, bench).error;
    };
    EXPECT_LT(error(16), 1.1 * error(64)); // 126 rounds, and 32
}

/// On a GPU each launch has many more blocks than fit at once, and competes with the others.
TEST(SharedLaunch, FinishesWithOtherStreamsBusy) {
    const Tuning columns{.axes = {{{8, 8}}}, .tile = 8, .threads = 64};
    const Recipe recipe{Cut{.split_axis = 0, .split_length = 64, .lag_bytes = 1},
                        {{columns}, {columns}}};
    Problem problem = shaped(Kind::c2c, {4096}, is_gpu(*test_device()) ? 2000 : 5);
    problem.in_place = true; // so that both passes wait, the first for its turn at the ring
    const Executable executable(build_plan(problem, recipe, test_device()->target()), test_device(),
                                WorkOwner::caller);
    ASSERT_EQ(executable.plan().launches.size(), 1);
    ASSERT_LT(executable.plan().work_bytes, span_bytes(problem, Side::output));

    const Reference reference(problem);
    std::vector<std::jthread> users(6);
    for (std::jthread& user : users)
        user = std::jthread([&] {
            Workbench bench(test_device());
            for (int run = 0; run < 4; ++run)
                EXPECT_TRUE(reference.check(executable, bench).passed());
        });
}

} // namespace
} // namespace solfft
