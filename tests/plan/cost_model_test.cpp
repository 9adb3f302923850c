#include "device/device.h"
#include "kernel-generator/occupancy.h"
#include "search/cost_model.h"
#include "solution_map/token.h"

#include <gtest/gtest.h>

namespace solfft {
namespace {

TEST(CostModel, NvidiasL1ShrinksInStepsAndAmdsNotAtAll) {
    const Target h100 = target_for_arch("sm_90");
    // It gives LDS 164, 196 or 228 of its 256 KiB, and each block takes a KiB more than it asks.
    EXPECT_DOUBLE_EQ(l1_scarcity(80 << 10, 2, h100), 28.0 / 92);
    EXPECT_DOUBLE_EQ(l1_scarcity(82 << 10, 2, h100), 28.0 / 60);
    EXPECT_DOUBLE_EQ(l1_scarcity(96 << 10, 2, h100), 28.0 / 60);
    EXPECT_DOUBLE_EQ(l1_scarcity(98 << 10, 2, h100), 1);
    EXPECT_DOUBLE_EQ(l1_scarcity(h100.max_lds, 1, h100), 1);
    EXPECT_EQ(l1_scarcity(64 << 10, 1, target_for_arch("gfx90a")), 0);
}

TEST(CostModel, AThreadsRegistersAreThoseOfTheFullestScheduler) {
    const Target h100 = target_for_arch("sm_90");
    EXPECT_EQ(thread_registers(512, 1, h100), 128);
    // 17 wavefronts put five on one scheduler, and registers come in eights.
    EXPECT_EQ(thread_registers(544, 1, h100), 96);
    EXPECT_EQ(thread_registers(96, 3, h100), 168);
}

TEST(CostModel, AWindowsTrafficCostsTimeOnEveryCard) {
    for (const char* arch : {"sm_90", "gfx90a"}) {
        const Target target = target_for_arch(arch);
        const Traffic data{.bytes = 16 << 10,
                           .run = 16 << 10,
                           .wave_run = 512,
                           .wave_pitch = 512,
                           .alignment = 128,
                           .element_bytes = 8};
        const auto us_with = [&](double window_bytes, bool takes_half_sectors = false) {
            Workload workload{.sweeps = {{.items = 256, .points = 8}},
                              .load = data,
                              .store = data,
                              .blocks = 8192,
                              .point_bytes = 8,
                              .registers = 64};
            workload.window = data;
            workload.window.takes_half_sectors = takes_half_sectors;
            workload.window_bytes = window_bytes;
            return CostModel(target, 1e9).launch_us(std::array{LaunchedLoad{&workload, 256, 2}});
        };
        EXPECT_GT(us_with(1 << 20), 1.01 * us_with(64)) << arch;
        EXPECT_GT(us_with(1 << 20, true), 1.01 * us_with(1 << 20)) << arch;
    }
}

TEST(CostModel, RunsCostMoreIfWavefrontsStraddleThem) {
    const Target h100 = target_for_arch("sm_90");
    const auto us_with = [&](double wave_run) {
        const Traffic traffic{.bytes = 32 << 10,
                              .run = 1024,
                              .wave_run = wave_run,
                              .wave_pitch = 4096,
                              .alignment = 128,
                              .element_bytes = 8};
        const Workload workload{.sweeps = {{.items = 256, .points = 16}},
                                .load = traffic,
                                .store = traffic,
                                .blocks = 8192,
                                .point_bytes = 8,
                                .registers = 64};
        return CostModel(h100, 1e9).launch_us(std::array{LaunchedLoad{&workload, 256, 2}});
    };
    EXPECT_DOUBLE_EQ(us_with(32 * 8), us_with(64 * 8));
    EXPECT_DOUBLE_EQ(us_with(32 * 8), us_with(16 * 8));
    EXPECT_GT(us_with(30 * 8), 1.05 * us_with(16 * 8));
}

PlanLoad load_for(const char* token, const Recipe& recipe, int64_t batch = 1 << 16) {
    const Problem problem = canonical(problem_from_token(token, batch));
    return load_of(problem, make_chain(problem, recipe), target_for_arch("sm_90"));
}

TEST(CostModel, TheTwoPartsOfACosineSpectrumFillItsRow) {
    const Tuning tuning{.axes = {{{6}}, {{5, 8}}}, .tile = 4, .threads = 128};
    const Traffic store = load_for("12_40_sp_op_real_dct2", {tuning}).steps[0].workload.store;
    EXPECT_EQ(store.run, 4 * 12 * 40 * 4);
    EXPECT_GT(store.wave_run, 12 * 4);
}

TEST(CostModel, CountsOnlyTheScalarsThatHaveAPlaceInTheArray) {
    const auto bytes_of = [](const PlanLoad::Step& step, const Traffic Workload::* side) {
        return (step.workload.*side).bytes * static_cast<double>(step.workload.blocks);
    };
    const Recipe eights{Tuning{.axes = {{{8, 8}}}, .tile = 4, .threads = 32}};
    // A DST-I stores only imaginary parts.
    EXPECT_DOUBLE_EQ(
        bytes_of(load_for("63_sp_op_real_dst1", {eights}, 4).steps[0], &Workload::store),
        4 * 63 * 4);

    // The real part of a split has only half of the spectrum to begin with.
    const Recipe split{Cut{.split_axis = 0, .split_length = 128}, {eights, eights}};
    const PlanLoad::Step last = load_for("4097_sp_op_real_dct1", split, 1).steps[1];
    EXPECT_DOUBLE_EQ(bytes_of(last, &Workload::store) * last.workload.fill, 4097 * 4);

    // Bluestein's padding is also outside the window, and is left out only once.
    const Recipe convolution{Cut{.split_axis = 0, .split_length = 64}, {eights, eights, eights}};
    const PlanLoad padded = load_for("2039_sp_op_real_dct4", {Bluestein{4096}, {convolution}}, 1);
    EXPECT_DOUBLE_EQ(bytes_of(padded.steps[0], &Workload::load), 2039 * 4);
}

TEST(CostModel, AJoinedMirrorTearsTheSectorsOfShortRows) {
    // Eight threads store 32 bytes, though not from the start of a sector.
    const auto us_with = [](bool joined) {
        const Tuning tuning{.axes = {{.factors = {14, 10}, .joined_mirror = joined}},
                            .tile = 16,
                            .threads = 224,
                            .resident_blocks = 4};
        return expected_us(load_for("280_sp_op_real_dct2", {tuning}), target_for_arch("sm_90"));
    };
    EXPECT_GT(us_with(true), 1.2 * us_with(false));
}

TEST(CostModel, TornSectorsCostMostInATransformThatIsTooLongForL2) {
    const Target h100 = target_for_arch("sm_90");
    const auto loss = [&](const char* token, int64_t batch, std::vector<int> factors, int tile) {
        const Tuning first{.axes = {{{16, 16, 8}}}, .tile = 8, .threads = 512};
        const Tuning second{.axes = {{std::move(factors)}}, .tile = tile, .threads = 512};
        const Recipe recipe{Cut{.split_axis = 0, .split_length = 4096}, {{first}, {second}}};
        const PlanLoad load = load_for(token, recipe, batch);
        return expected_us(load, h100) / expected_us(load, h100, {.scattered_store = 0});
    };
    // Eight columns are a whole sector for the runs that go forwards, but twelve are not.
    EXPECT_EQ(loss("8388608_sp_op_real_dct2", 8, {16, 16, 8}, 8), 1);
    EXPECT_GT(loss("8388608_sp_op_real_dct2", 8, {16, 16, 8}, 12), 1.05);
    EXPECT_EQ(loss("1048576_sp_op_real_dct2", 64, {16, 16}, 12), 1);
}

TEST(CostModel, ATileWithAUnitToItselfIsLoadedSoonerIfItCanBePrefetched) {
    const Target h100 = target_for_arch("sm_90");
    const auto gain = [&](int64_t batch) {
        const Tuning tuning{
            .axes = {{{16, 15, 10, 10}}}, .tile = 1, .threads = 768, .resident_blocks = 1};
        PlanLoad load = load_for("24000_sp_op_complex", {tuning}, batch);
        const double prefetched = expected_us(load, h100);
        load.steps[0].workload.prefetchable_bytes = 0;
        return expected_us(load, h100) / prefetched;
    };
    EXPECT_GT(gain(1400), 1.02);
    EXPECT_EQ(gain(200), 1); // the input fits in L2, though not with the output
}

TEST(CostModel, APrefetchedTileWaitsNoLongerWithTheLeastL1) {
    const Target h100 = target_for_arch("sm_90");
    const Tuning tuning{
        .axes = {{{18, 15, 10, 10}}}, .tile = 1, .threads = 768, .resident_blocks = 1};
    PlanLoad load = load_for("27000_sp_op_complex", {tuning}, 1200);
    EXPECT_EQ(expected_us(load, h100), expected_us(load, h100, {.crowded_wait = 0}));
    load.steps[0].workload.prefetchable_bytes = 0;
    EXPECT_GT(expected_us(load, h100), expected_us(load, h100, {.crowded_wait = 0}));
}

TEST(CostModel, ASenderThatIsShortOfRegistersCostsMore) {
    const Target h100 = target_for_arch("sm_90");
    const Problem problem = canonical(problem_from_token("70560_sp_op_complex", 475));
    const auto us_with = [&](const Tuning& sender, const CostConstants& constants = {}) {
        Tuning receiver = sender;
        receiver.axes = {{{12, 15}}};
        receiver.tile = 68;
        const Cut cut{
            .split_axis = 0, .split_length = 392, .late_twiddle = true, .in_cluster = true};
        const Chain chain = make_chain(problem, {cut, {{sender}, {receiver}}});
        return expected_us(load_of(problem, chain, h100), h100, constants);
    };
    // 28 points and their twiddles spill from 72 registers, and not from 128.
    Tuning sender{.axes = {{{14, 28}}},
                  .tile = 32,
                  .threads = 448,
                  .derived_twiddles = true,
                  .resident_blocks = 2};
    const double tight = us_with(sender);
    EXPECT_GT(tight, us_with(sender, {.held_spill = 0}));
    Tuning roomy = sender;
    roomy.resident_blocks = 1;
    EXPECT_DOUBLE_EQ(us_with(roomy), us_with(roomy, {.held_spill = 0}));
    sender.threads = 256;
    EXPECT_GT(tight, us_with(sender));
}

} // namespace
} // namespace solfft
