// Passes that share a launch or a cluster take one transform at a time, whatever loops it is in.

#include "../generator/examples.h"
#include "plan/groups.h"
#include "search/planner.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::ElementsAre;

/// The lengths of the loops that number the groups, the fastest first.
std::vector<int64_t> group_lengths(const Problem& problem) {
    Task task = root_task(canonical(problem));
    std::vector<int64_t> lengths;
    for (const int loop : choose_group_loops(task))
        lengths.push_back(task.lengths[loop]);
    return lengths;
}

TEST(Groups, FollowTheOutputUnlessALoopReadsTheSameAgain) {
    EXPECT_THAT(group_lengths(frames(1024, 7, 3)), ElementsAre(7, 3));
    EXPECT_THAT(group_lengths(with_channels(1024, 3, 7)), ElementsAre(7, 3));
    EXPECT_THAT(group_lengths(filter_bank(1024, 3, 7)), ElementsAre(3, 7));
    EXPECT_THAT(group_lengths(filter_bank(1024, 7, 3)), ElementsAre(3, 7));
}

TEST(Groups, KeepColumnsTogether) {
    Problem columns = shaped(Kind::c2c, {1024});
    columns.axes[0].in = columns.axes[0].out = 1000;
    columns.loops = {{5, 100, 100}, {3, 1 << 20, 1 << 20}};
    EXPECT_THAT(group_lengths(columns), ElementsAre(3));

    Problem short_rows = shaped(Kind::c2c, {4, 1024});
    short_rows.axes[1].in = short_rows.axes[1].out = 20;
    short_rows.loops = {{5, 4, 4}, {3, 1 << 20, 1 << 20}};
    EXPECT_THAT(group_lengths(short_rows), ElementsAre(3));
}

TEST(Groups, GiveTwoLoopsThePlanThatOneHas) {
    const Target h100 = target_for_arch("sm_90");
    const auto launch_of = [&](const Problem& problem) {
        const Plan plan = plan_by_model(problem, h100);
        EXPECT_EQ(plan.launches.size(), 1) << spell(problem);
        EXPECT_LT(plan.work_bytes, h100.l2_bytes) << spell(problem);
        return plan.launches[0].kernel;
    };
    for (const Problem& problem :
         {frames(65536, 64, 16), with_channels(32768, 128, 8), filter_bank(32768, 8, 128)})
        EXPECT_GT(launch_of(problem).cluster, 1) << spell(problem);
    for (const Problem& problem : {with_functions(frames(1 << 19, 16, 8)),
                                   with_channels(1 << 18, 16, 8), filter_bank(1 << 18, 8, 16)})
        EXPECT_GT(launch_of(problem).counter_bytes, 0) << spell(problem);
}

TEST(Groups, OfTwoLoopsMatchFftwInARingAndInACluster) {
    Problem in_place = with_channels(600, 4, 3);
    in_place.in_place = true;
    Problem stored_by_function = frames(600, 5, 3);
    stored_by_function.store_function = with_functions(stored_by_function).store_function;
    for (const Problem& problem : {frames(600, 5, 3), stored_by_function, with_channels(600, 4, 3),
                                   in_place, filter_bank(600, 5, 2), filter_bank(600, 2, 5)}) {
        const bool is_real = problem.kind == Kind::r2c;
        const Recipe outer = pass({{{4, is_real ? 5 : 10}}}, 5, 32);
        std::vector passes{outer, pass({{{5, 3}}}, is_real ? 7 : 14, 32)};
        if (!is_real) passes.push_back(outer);
        Cut cut{.split_axis = 0, .split_length = 40, .lag_bytes = 1};
        expect_correct(problem, {cut, passes});
        cut.in_cluster = cut.late_twiddle = true;
        expect_correct(problem, {cut, passes}, cluster_device());
    }
}

} // namespace
} // namespace solfft
