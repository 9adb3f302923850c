// Tiles of narrow columns are prefetched by the slab.

#include "../generator/examples.h"
#include "prefetch_log.h"

#include "common/workbench.h"
#include "device/emulator.h"
#include "search/planner.h"

#include <gmock/gmock.h>

#include <set>

namespace solfft {
namespace {

using testing::ElementsAre;

/// For each launch.
std::vector<bool> has_slabs(const Plan& plan) {
    std::vector<bool> found;
    found.reserve(plan.launches.size());
    for (const Launch& launch : plan.launches)
        found.push_back(occurrences(launch.kernel, "const int sharers = ") > 0);
    return found;
}

/// Down the columns of planes with 1024 rows, on an H100. The output's rows have this pitch.
Plan column_plan(int64_t columns, int tile, int64_t batch, int64_t pitch = 8192) {
    const Problem problem{.axes = {{1024, columns, pitch}},
                          .loops = {{columns, 1, 1}, {batch, 1024 * columns, 1024 * pitch}}};
    return build_plan(problem, pass({{{32, 32}}}, tile, 256, {.resident_blocks = 1}),
                      target_for_arch("sm_90"));
}

/// The first pass of a batch of two must ask for the second transform's lines, and for few twice.
void expect_all_asked_for(const Problem& problem, const Recipe& recipe) {
    SCOPED_TRACE(spell(problem));
    const auto emulator = open_emulator({});
    Target target = emulator->target();
    target.units = 2;
    target.l2_bytes = 4096;
    Plan plan = build_plan(problem, recipe, target);
    plan.launches.resize(1);
    ASSERT_THAT(has_slabs(plan), ElementsAre(true));

    Workbench bench(emulator);
    const Buffers buffers = bench.buffers(problem);
    const Bytes input = bytes_at(buffers.input, array_bytes(problem, Side::input));
    const uintptr_t second = (input.first + input.end) / 2;
    std::multiset<uintptr_t> lines;
    for (const Bytes request :
         prefetches_of(plan, emulator, buffers, bench.work(plan.work_bytes))) {
        ASSERT_TRUE(holds(input, request));
        if (request.first >= second) lines.insert(request.first / line_bytes);
    }
    const size_t all = (input.end - second) / line_bytes;
    // Half a row at the end may be left out, and the line in which the two ends of a row meet.
    EXPECT_GE(std::set(lines.begin(), lines.end()).size(), all * 19 / 20);
    EXPECT_LE(lines.size(), all * 5 / 4);
}

Recipe split(int64_t length, std::vector<int> first, std::vector<int> second) {
    const Tuning alone{.resident_blocks = 1};
    return {Cut{.split_axis = 0, .split_length = length},
            {pass({{std::move(first)}}, 8, 32, alone), pass({{std::move(second)}}, 8, 32, alone)}};
}

TEST(Slab, CoversPlainColumns) {
    const Recipe recipe = split(20, {4, 5}, {15, 20});
    expect_all_asked_for(shaped(Kind::c2c, {6000}, 2), recipe);
    expect_all_asked_for(shaped(Kind::c2c, {6000}, 2, Precision::f64), recipe);
    expect_all_asked_for(ranged(shaped(Kind::c2c, {6000}, 2), {0, 2400}, {0, 6000}), recipe);
    expect_all_asked_for(shaped(Kind::r2c, {12000}, 2), split(40, {4, 5}, {15, 20}));
}

TEST(Slab, CoversColumnsFromBothEnds) {
    for (const Symmetry symmetry : {Symmetry::dct2, Symmetry::dst2})
        expect_all_asked_for(shaped(symmetry, {12000}, 2), split(40, {4, 5}, {15, 20}));
    for (const Symmetry symmetry : {Symmetry::dct3, Symmetry::dst3})
        expect_all_asked_for(shaped(symmetry, {12000}, 2), split(600, {4, 5}, {15, 20}));
    expect_all_asked_for(shaped(Kind::c2r, {12000}, 2), split(600, {4, 5}, {15, 20}));
    expect_all_asked_for(shaped(Kind::c2r, {33075}, 2), split(315, {15, 7}, {15, 21}));
}

TEST(Slab, IsOnlyForRunsThatAreShortOrShareTheirSectors) {
    EXPECT_THAT(has_slabs(column_plan(4096, 4, 8)), ElementsAre(true));
    EXPECT_THAT(has_slabs(column_plan(4096, 16, 8)), ElementsAre(true));
    EXPECT_THAT(has_slabs(column_plan(4096, 24, 8)), ElementsAre(false));
    EXPECT_THAT(has_slabs(column_plan(4097, 24, 8)), ElementsAre(true));
}

TEST(Slab, IsNotForAPlainPassWhoseStoresShareTheirSectors) {
    EXPECT_THAT(has_slabs(column_plan(4096, 8, 8, 4100)), ElementsAre(true));
    EXPECT_THAT(has_slabs(column_plan(4096, 8, 8, 4098)), ElementsAre(false));
    EXPECT_THAT(has_slabs(column_plan(4096, 6, 8, 4100)), ElementsAre(false));
}

TEST(Slab, IsNotForColumnsWithGapsBetweenThem) {
    const auto plan = [](int64_t stride) {
        const Problem problem{.axes = {{1024, 1 << 16, 1 << 15}},
                              .loops = {{1 << 15, stride, 1}},
                              .planar_input = true};
        return build_plan(problem, pass({{{32, 32}}}, 8, 256, {.resident_blocks = 1}),
                          target_for_arch("sm_90"));
    };
    EXPECT_THAT(has_slabs(plan(1)), ElementsAre(true));
    EXPECT_THAT(has_slabs(plan(2)), ElementsAre(false));
}

TEST(Slab, IsOnlyForAnInputThatIsLargerThanL2) {
    EXPECT_THAT(has_slabs(column_plan(2048, 8, 3)), ElementsAre(false));
    EXPECT_THAT(has_slabs(column_plan(2048, 8, 4)), ElementsAre(true));
}

TEST(Slab, IsForLoneLaunches) {
    const auto planned = [](int64_t length, int64_t batch) {
        return plan_by_model(shaped(Kind::c2c, {length}, batch), target_for_arch("sm_90"));
    };
    EXPECT_THAT(has_slabs(planned(1 << 22, 8)), ElementsAre(true, true));
    EXPECT_THAT(has_slabs(planned(1 << 18, 128)), ElementsAre(false));
}

TEST(Slab, KeepsOneKernelForAllBatches) {
    EXPECT_EQ(column_plan(4096, 8, 5).launches[0].kernel.source,
              column_plan(4096, 8, 12).launches[0].kernel.source);
}

} // namespace
} // namespace solfft
