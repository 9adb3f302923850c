#include "device/thread_pool.h"

#include <gmock/gmock.h>

#include <latch>

namespace solfft {
namespace {

TEST(ThreadPool, RunsEachTaskOnceForCallersThatOverlap) {
    ThreadPool pool(3);
    const auto call = [&] {
        for (int count = 0; count < 300; ++count) {
            std::vector<int> runs(count);
            pool.run(count, count % 5, [&](int task) { ++runs[task]; });
            ASSERT_EQ(runs, std::vector(count, 1));
        }
    };
    const std::jthread other(call);
    call();
}

/// No task can end until all have begun, which takes every helper.
TEST(ThreadPool, WakesHelpersThatHaveGoneToSleep) {
    ThreadPool pool(2);
    for (int round = 0; round < 3; ++round) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        std::latch all(3);
        pool.run(3, 2, [&](int) { all.arrive_and_wait(); });
        EXPECT_TRUE(all.try_wait());
    }
}

} // namespace
} // namespace solfft
