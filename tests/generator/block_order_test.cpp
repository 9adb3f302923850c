// Blocks take their tiles in an order that spares memory.

#include "device/device.h"
#include "examples.h"
#include "search/planner.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::ElementsAre;

/// For each launch of the planner's plan.
std::vector<bool> launches_with(std::string_view text, const Problem& problem) {
    std::vector<bool> found;
    for (const Launch& launch : plan_by_model(problem, target_for_arch("sm_90")).launches)
        found.push_back(occurrences(launch.kernel, text) > 0);
    return found;
}

std::vector<bool> has_bands(const Problem& problem) {
    return launches_with("in_bands(block,", problem);
}

/// Where a band is four tiles of 16 complex points.
Target with_little_l2() {
    Target target = test_device()->target();
    target.l2_bytes = int64_t{16} * 3 * 256;
    return target;
}

/// The block that stores each of the output's rows of 16 points. `row` is an element's, as source.
std::vector<int> storing_blocks(Problem problem, const Recipe& recipe, std::string_view row,
                                bool has_pointer) {
    problem.store_function = fmt::format(
        "__device__ void store(void* out, element at, complex, void*) {{ ((int*)out)[{}] = "
        "blockIdx.x; }}",
        row);
    const std::shared_ptr<Device> device = test_device();
    const Executable executable(build_plan(problem, recipe, with_little_l2()), device);
    Workbench bench(device);
    Buffers buffers = bench.buffers(without_functions(problem));
    if (has_pointer) buffers.store_user = buffers.output;
    executable.run(buffers);
    device->synchronize(nullptr);
    std::vector<int> blocks(batch(problem) * points(problem) / 16);
    device->download(blocks.data(), buffers.output, std::ssize(blocks) * int64_t{sizeof(int)});
    return blocks;
}

TEST(BlockOrder, HasBandsInEachPassThatReadsWhatTheBatchShares) {
    const Problem grids = shaped(Kind::r2c, {256, 256, 128}, 4);
    EXPECT_THAT(has_bands(grids), ElementsAre(false, false));
    EXPECT_THAT(has_bands(with_functions(grids)), ElementsAre(true, true));
    EXPECT_THAT(has_bands(shaped(Kind::real_convolution, {2048, 2048}, 4)),
                ElementsAre(false, true, false));
    EXPECT_THAT(has_bands(shaped(Kind::c2c, {1000003}, 4)), ElementsAre(true, true, true));
    EXPECT_THAT(has_bands(with_channels(4096, 1024, 4)), ElementsAre(true));
    EXPECT_THAT(has_bands(filter_bank(4096, 4, 1024)), ElementsAre(true));
}

TEST(BlockOrder, HasNoBandsForAnArrayThatIsShortOrReadOnce) {
    EXPECT_THAT(has_bands(with_channels(4096, 8, 512)), ElementsAre(false));
    EXPECT_THAT(has_bands(with_channels(4096, 4096, 1)), ElementsAre(false));
    EXPECT_THAT(has_bands(with_functions(shaped(Kind::r2c, {4096}, 8192))), ElementsAre(false));
    EXPECT_THAT(has_bands(with_functions(shaped(Kind::r2c, {256, 256, 128}))),
                ElementsAre(false, false));
}

TEST(BlockOrder, HasNoBandsInASharedLaunch) {
    const Recipe half = pass({{{32, 32}}}, 8, 256);
    const Recipe recipe{Cut{.first = {0}, .lag_bytes = 12 << 20}, {half, half}};
    const Plan plan = build_plan(with_functions(shaped(Kind::r2c, {2048, 1024}, 32)), recipe,
                                 target_for_arch("sm_90"));
    ASSERT_EQ(plan.launches.size(), 1);
    EXPECT_EQ(occurrences(plan.launches[0].kernel, "in_bands"), 0);
}

TEST(BlockOrder, KeepsOneKernelForAllBatchesAndPrefetchesInItsOrder) {
    const auto kernel = [](int64_t batch) {
        const Recipe recipe = pass({{{16, 16, 16}}}, 1, 256, {.resident_blocks = 3});
        return build_plan(with_channels(4096, 1024, batch), recipe, target_for_arch("sm_90"))
            .launches[0]
            .kernel;
    };
    EXPECT_EQ(kernel(5).source, kernel(12).source);
    EXPECT_EQ(occurrences(kernel(5), "in_bands(block, 1024, 52)"), 1);
    EXPECT_EQ(occurrences(kernel(5), "in_bands(block + "), 1);
    EXPECT_EQ(occurrences(kernel(5), "prefetch(filter + "), 16);
}

TEST(BlockOrder, TakesABandOfEveryTransformAndThenTheNext) {
    // The channels come first among the loops, so a row of `at.batch` is one of them.
    for (const bool has_pointer : {false, true})
        EXPECT_THAT(storing_blocks(with_channels(16, 6, 3), pass({{{4, 4}}}, 1, 4), "at.batch",
                                   has_pointer),
                    ElementsAre(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, 12, 14, 16, 13, 15, 17));
}

TEST(BlockOrder, HasBandsForAFunctionOnlyInARunThatGivesItAPointer) {
    const auto blocks_of_rows = [](bool has_pointer) {
        const Recipe columns_first{Cut{.first = {1}},
                                   {pass({{{6}}}, 16, 16), pass({{{4, 4}}}, 1, 4)}};
        return storing_blocks(shaped(Kind::c2c, {16, 6}, 3), columns_first, "at.offset / 16",
                              has_pointer);
    };
    EXPECT_THAT(blocks_of_rows(true),
                ElementsAre(0, 1, 2, 3, 12, 13, 4, 5, 6, 7, 14, 15, 8, 9, 10, 11, 16, 17));
    EXPECT_THAT(blocks_of_rows(false),
                ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17));
}

TEST(BlockOrder, MatchesFftwWhateverIsLeftForTheLastBand) {
    for (const int64_t channels : {5, 6, 7, 8, 9}) {
        const Problem problem = with_channels(16, channels, 3);
        const Plan plan = build_plan(problem, pass({{{4, 4}}}, 1, 4), with_little_l2());
        ASSERT_EQ(occurrences(plan.launches[0].kernel, "in_bands(block,"), 1);
        EXPECT_TRUE(Reference(problem).check({plan, test_device(), WorkOwner::caller}).passed())
            << channels << " channels";
    }
}

TEST(BlockOrder, StartsASecondLaunchAtTheEndOfABatchThatIsTooLargeForL2) {
    const auto starts_at_end = [](Kind kind, int64_t side, int64_t batch) {
        return launches_with("from_the_end(block,", shaped(kind, {side, side, side}, batch));
    };
    EXPECT_THAT(starts_at_end(Kind::r2c, 192, 3), ElementsAre(false, true));
    EXPECT_THAT(starts_at_end(Kind::r2c, 144, 2), ElementsAre(false, false));
    EXPECT_THAT(starts_at_end(Kind::r2c, 256, 1), ElementsAre(false, false)); // its columns span it
    EXPECT_THAT(starts_at_end(Kind::real_convolution, 192, 3), ElementsAre(false, false, false));
}

TEST(BlockOrder, MatchesFftwFromTheEndWhateverIsLeftForTheStart) {
    const Recipe half = pass({{{4, 4}}}, 1, 4);
    for (const int64_t batch : {10, 11, 12}) {
        for (const int64_t l2_bytes : {4096, 20000}) { // bands of 2 and 6 tiles
            Target target = test_device()->target();
            target.l2_bytes = l2_bytes;
            const Problem problem = shaped(Kind::c2c, {16, 16}, batch);
            const Plan plan = build_plan(problem, {Cut{.first = {0}}, {half, half}}, target);
            ASSERT_EQ(occurrences(plan.launches[1].kernel, "from_the_end(block,"), 1);
            EXPECT_TRUE(Reference(problem).check({plan, test_device(), WorkOwner::caller}).passed())
                << spell(problem) << " with " << l2_bytes << " bytes of L2";
        }
    }
}

} // namespace
} // namespace solfft
