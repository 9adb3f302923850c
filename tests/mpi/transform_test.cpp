#include "mpi/world.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

namespace solfft::mpi {
namespace {

using enum Shape;

struct Division {
    Shape shape;
    int axis = 0;
};

TrialSetup setup_of(Problem problem, std::vector<int64_t> lengths, Division input, Division output,
                    int64_t batch = 1) {
    if (problem.kind == Kind::c2r) problem.sign = Sign::backward;
    problem = packed(problem, {lengths.rbegin(), lengths.rend()}, batch);
    return {problem,
            {box_of(MPI_COMM_WORLD, problem, Side::input, input.shape, input.axis)},
            {box_of(MPI_COMM_WORLD, problem, Side::output, output.shape, output.axis)}};
}

/// `order` lists the axes from the fastest, the batch being -1. Each leaves a gap after it.
void lay_out_with_gaps(Placement& side, const std::vector<int>& order, int64_t batch, int64_t gap) {
    side.strides.resize(order.size() - 1);
    int64_t stride = 1;
    for (const int axis : order) {
        (axis < 0 ? side.distance : side.strides[axis]) = stride;
        stride = stride * (axis < 0 ? batch : side.box.length[axis]) + gap;
    }
}

/// Afterwards, spies() has seen one run and nothing else. The plan's explanation must hold `words`.
Memory expect_right(const TrialSetup& setup, const std::string& words = "",
                    int64_t extra_estimated_bytes = 0) {
    spies() = {.extra_estimated_bytes = extra_estimated_bytes};
    Trial trial(world(), setup);
    const Memory memory = trial.memory();
    // Each of the trial's own arrays has two margins.
    EXPECT_EQ(spies().allocated_bytes,
              memory.arrays + memory.device + (setup.problem.in_place ? 512 : 1024));
    const char* explanation = nullptr;
    check_call(solfft_mpi_plan_explain(trial.plan(), &explanation));
    EXPECT_THAT(explanation, testing::HasSubstr(words));
    // On a GPU, staging copies do not wait for this stream by themselves.
    void* stream = nullptr;
    check_solfft(solfft_stream_create(trial.device(), &stream));
    const Verdict verdict = trial.check(stream);
    check_solfft(solfft_stream_destroy(stream));
    EXPECT_TRUE(verdict.passed()) << describe(verdict) << "\n" << explanation;
    spies() = {};
    trial.run();
    EXPECT_EQ(spies().sent_to_self_bytes, 0);
    return memory;
}

// Each shape of box costs a kernel, so few cases run on every number of ranks.

TEST(MpiTransform, ComplexSlabs) {
    expect_right(setup_of({.precision = Precision::f64}, {7, 5, 6}, {slab}, {slab}));
}

TEST(MpiTransform, RealToTransposedPencilsInPlace) {
    expect_right(
        setup_of({.kind = Kind::r2c, .in_place = true}, {5, 7, 9}, {pencil, 2}, {pencil, 0}));
}

TEST(MpiTransform, BricksToRealBricksIn2D) {
    expect_right(
        setup_of({.kind = Kind::c2r, .precision = Precision::f64}, {5, 14}, {brick}, {brick}));
}

// CMake runs MpiOnN.* where there are N ranks.

TEST(MpiOn1, InPlaceIntoAnotherOrder) {
    TrialSetup setup = setup_of({.in_place = true}, {5, 3}, {slab}, {slab});
    lay_out_with_gaps(setup.output, {0, 1, -1}, 1, 0);
    expect_right(setup);
}

TEST(MpiOn2, SlabsSendOnlyWhatMustMoveAndArePackedByTheTransform) {
    TrialSetup setup = setup_of({.precision = Precision::f64}, {4, 6, 5}, {slab, 0}, {slab, 1});
    setup.transport = SOLFFT_MPI_TRANSPORT_DEVICE;
    if (LocalDevice("").transport() == Transport::staged)
        setup.transport = SOLFFT_MPI_TRANSPORT_AUTO;
    expect_right(setup);
    EXPECT_EQ(spies().sent_bytes, 2 * 3 * 5 * 16);
    EXPECT_EQ(spies().scattered_messages, 0);
    EXPECT_LE(spies().launches, 4); // two transforms, the part that stays, and one unpacking
}

TEST(MpiOn2, StagesCutRealRowsInRounds) {
    TrialSetup setup = setup_of({.kind = Kind::r2c}, {8, 6}, {slab, 1}, {slab, 1});
    setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
    setup.slice_bytes = 64;
    EXPECT_GT(expect_right(setup).staging, 0);
    EXPECT_EQ(spies().staged_bytes, spies().sent_bytes);
    EXPECT_EQ(spies().scattered_messages, 0);
}

// Small slices hold even a small grid to three shares.

TEST(MpiOn2, TwoPassesHalveTheSpectrumAndSendNoMore) {
    TrialSetup setup = setup_of({.kind = Kind::c2r}, {8, 16, 15}, {slab, 1}, {slab, 0});
    setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
    setup.slice_bytes = 128;
    EXPECT_LE(expect_right(setup, "2 passes, each for a part of axis 0").shares(), 3);
    EXPECT_EQ(spies().sent_bytes, 4 * 8 * 8 * 8);
}

TEST(MpiOn2, AThirdArrayThatJustFitsNeedsNoPasses) {
    TrialSetup setup = setup_of({.kind = Kind::c2r}, {256, 256, 256}, {slab, 1}, {slab, 0});
    setup.device = "cpu";
    spies() = {.compile_nothing = true};
    const Memory memory = Trial(world(), setup).memory();
    EXPECT_EQ(memory.device, memory.share);
    EXPECT_LE(memory.shares(), 3);
    spies() = {};
}

TEST(MpiOn2, PassesOverABatchRepeatNothing) {
    TrialSetup setup = setup_of({.kind = Kind::c2r}, {8, 7}, {slab, 0}, {slab, 0}, 16);
    setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
    setup.slice_bytes = 128;
    EXPECT_LE(expect_right(setup, "2 passes, each for a part of the batch").shares(), 3);
}

TEST(MpiOn2, ALoneRankTakesPassesWithoutMessages) {
    TrialSetup setup = setup_of({.kind = Kind::c2r}, {20, 38}, {slab}, {slab});
    setup.input.box = is_last_rank() ? solfft_mpi_box{.length = {20, 20}} : solfft_mpi_box{};
    setup.output.box = is_last_rank() ? solfft_mpi_box{.length = {20, 38}} : solfft_mpi_box{};
    setup.slice_bytes = 160;
    expect_right(setup, "2 passes", 1 << 20);
    EXPECT_EQ(spies().collectives, 0);
}

TEST(MpiOn2, PlanesThatNeedMuchWorkGoAxisByAxis) {
    const TrialSetup forward =
        setup_of({.kind = Kind::r2c, .scale = 0.5}, {2, 4, 6}, {slab, 0}, {slab, 1});
    const TrialSetup backward =
        setup_of({.kind = Kind::c2r, .scale = 0.5}, {2, 4, 6}, {slab, 1}, {slab, 0});
    for (const TrialSetup& setup : {forward, backward}) {
        expect_right(setup, "axes 1 2", 1 << 30);
        EXPECT_GE(spies().launches, 3); // on a GPU, copies come on top
    }
}

TEST(MpiOn3, BatchesWithGapsInAnyOrderAndAScale) {
    TrialSetup setup =
        setup_of({.sign = Sign::backward, .scale = 0.25}, {3, 4, 3}, {slab, 2}, {slab}, 2);
    lay_out_with_gaps(setup.input, {-1, 0, 2, 1}, 2, 1);
    lay_out_with_gaps(setup.output, {1, 2, -1, 0}, 2, 3);
    setup.slice_bytes = 100;
    expect_right(setup);
}

TEST(MpiOn3, OverwritesTheInputInsteadOfAllocating) {
    TrialSetup setup = setup_of({.kind = Kind::c2r}, {6, 6, 8}, {slab}, {slab});
    setup.slice_bytes = 6 * 5 * 8;
    const int64_t preserving = expect_right(setup).device;
    setup.problem.may_overwrite_input = true;
    EXPECT_LT(expect_right(setup).device, preserving);
}

TEST(MpiOn4, FromOneRankToRanksOfWhichSomeHoldNothing) {
    TrialSetup setup =
        setup_of({.kind = Kind::r2c, .precision = Precision::f64}, {2, 17}, {slab}, {slab});
    setup.input.box = is_last_rank() ? solfft_mpi_box{.length = {2, 17}} : solfft_mpi_box{};
    expect_right(setup);
}

TEST(MpiOn6, APinwheelOfBoxesThatNoCutDivides) {
    TrialSetup setup = setup_of({.in_place = true}, {6, 6}, {slab}, {slab});
    setup.output.box = std::array<solfft_mpi_box, 6>{{{{0, 0}, {2, 4}},
                                                      {{0, 4}, {4, 2}},
                                                      {{99, 99}, {0, 5}},
                                                      {{4, 2}, {2, 4}},
                                                      {{2, 0}, {4, 2}},
                                                      {{2, 2}, {2, 2}}}}[world().rank()];
    expect_right(setup);
}

TEST(MpiOn6, ThreePhasesWhereSlabsWouldLeaveRanksIdle) {
    const TrialSetup setup = setup_of({}, {3, 2, 2}, {brick}, {brick});
    int exchanges = 0;
    check_call(solfft_mpi_plan_exchanges(Trial(world(), setup).plan(), &exchanges));
    EXPECT_EQ(exchanges, 3);
    expect_right(setup);
}

/// Only plans, on a grid that no number of ranks divides, with the way to MPI that takes the most.
TEST(MpiTransform, MemoryStaysWithinThreeShares) {
    const std::vector<std::pair<Division, Division>> divisions = {{{slab}, {slab}},
                                                                  {{slab, 0}, {slab, 1}},
                                                                  {{pencil, 2}, {pencil, 0}},
                                                                  {{brick}, {slab, 2}},
                                                                  {{brick}, {brick}}};
    spies() = {.compile_nothing = true};
    for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r})
        for (const auto& [input, output] : divisions)
            for (const bool in_place : {false, true}) {
                TrialSetup setup =
                    setup_of({.kind = kind, .precision = Precision::f64, .in_place = in_place},
                             {125, 175, 245}, input, output);
                setup.device = "cpu";
                setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
                const Memory memory = Trial(world(), setup).memory();
                EXPECT_LE(memory.shares(), 3);
            }
    spies() = {};
}

TEST(MpiOn2, LargePlanesOfAwkwardLengthsStayWithinThreeShares) {
    spies() = {.compile_nothing = true};
    for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r})
        for (const int64_t planes : {1, 8}) {
            TrialSetup setup =
                setup_of({.kind = kind}, {planes * world().size(), 4306, 433}, {slab}, {slab});
            setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
            EXPECT_LE(Trial(world(), setup).memory().shares(), 3) << planes << " planes";
        }
    spies() = {};
}

/// The same on every rank.
class Dice {
public:
    explicit Dice(int seed) : engine_(seed) {}

    int64_t below(int64_t n) { return static_cast<int64_t>(engine_() % n); }
    template <class Value>
    Value one_of(std::initializer_list<Value> values) {
        return values.begin()[below(values.size())];
    }
    std::vector<int> shuffled(int first, int count) {
        std::vector<int> values(count);
        std::iota(values.begin(), values.end(), first);
        std::ranges::shuffle(values, engine_);
        return values;
    }

    /// Cuts boxes in two anywhere, even at an end, and deals them out in any order.
    solfft_mpi_box box(const std::vector<int64_t>& grid) {
        std::vector<solfft_mpi_box> boxes(1);
        std::ranges::copy(grid, boxes[0].length);
        while (std::ssize(boxes) < world().size()) {
            solfft_mpi_box& lower = boxes[below(boxes.size())];
            solfft_mpi_box upper = lower;
            const int64_t axis = below(grid.size());
            lower.length[axis] = below(lower.length[axis] + 1);
            upper.start[axis] += lower.length[axis];
            upper.length[axis] -= lower.length[axis];
            boxes.push_back(upper);
        }
        return boxes[shuffled(0, world().size())[world().rank()]];
    }

private:
    std::mt19937 engine_;
};

TrialSetup random_setup(Dice dice, int64_t longest_in_2d, int64_t longest_in_3d, int64_t gap) {
    std::vector<int64_t> lengths(2 + dice.below(2));
    const int dimensions = static_cast<int>(lengths.size());
    for (int64_t& n : lengths)
        n = 1 + dice.below(dimensions == 2 ? longest_in_2d : longest_in_3d);
    const auto division = [&] {
        return Division{dice.one_of({slab, pencil, brick}),
                        static_cast<int>(dice.below(dimensions))};
    };
    const Problem problem{.kind = dice.one_of({Kind::c2c, Kind::r2c, Kind::c2r}),
                          .precision = dice.one_of({Precision::f32, Precision::f64}),
                          .in_place = dice.below(2) == 0,
                          .may_overwrite_input = dice.below(3) == 0,
                          .scale = dice.one_of({1.0, 0.5})};
    const Division input = division();
    const Division output = dice.below(3) == 0 ? input : division();
    const int64_t batch = dice.one_of({1, 1, 3});
    TrialSetup setup = setup_of(problem, lengths, input, output, batch);
    for (const Side side : {Side::input, Side::output}) {
        Placement& placement = side == Side::input ? setup.input : setup.output;
        if (dice.below(3) == 0) placement.box = dice.box(grid_of(setup.problem, side));
        if (dice.below(3) == 0)
            lay_out_with_gaps(placement, dice.shuffled(-1, dimensions + 1), batch, gap);
    }
    setup.slice_bytes = dice.one_of({0, 1, 1000});
    if ((dice.below(3) + world().rank()) % 3 == 0) setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
    return setup;
}

int sweep_cases() {
    const char* count = std::getenv("SOLFFT_MPI_SWEEP");
    return count ? std::stoi(count) : 2;
}

TEST(MpiTransform, RandomPlansStayWithinThreeShares) {
    spies() = {.compile_nothing = true};
    for (int i = 0; i < sweep_cases(); ++i) {
        TrialSetup setup = random_setup(Dice(1000 * world().size() + i), 5000, 300, 0);
        setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
        setup.slice_bytes = 0;
        const Trial trial(world(), setup);
        const Memory memory = trial.memory();
        const char* explanation = nullptr;
        check_call(solfft_mpi_plan_explain(trial.plan(), &explanation));
        EXPECT_LE(memory.arrays + memory.device + memory.staging,
                  3 * std::max<int64_t>(memory.share, 4 << 20))
            << "case " << i << ": " << explanation;
    }
    spies() = {};
}

TEST(MpiTransform, RandomSweep) {
    for (int i = 0; i < sweep_cases(); ++i) {
        const TrialSetup setup =
            random_setup(Dice(1000 * world().size() + i), 18, 18, world().rank() % 3);
        SCOPED_TRACE(fmt::format("case {}, input {}", i, grid_of(setup.problem, Side::input)));
        expect_right(setup);
    }
}

} // namespace
} // namespace solfft::mpi
