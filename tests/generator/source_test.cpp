#include "device/device.h"
#include "examples.h"
#include "kernel-generator/schedule.h"
#include "plan/chain.h"
#include "support/error.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const Target amd{.dialect = Dialect::amd, .arch = "amd"};

/// The column kernel, with a large twiddle, of a split of 4096.
Kernel column_kernel(Tuning tuning, const Target& target = amd) {
    tuning.axes = {{{8, 8}, 8}};
    tuning.tile = 16;
    tuning.threads = 128;
    const Recipe recipe{Cut{.split_axis = 0, .split_length = 64, .order = {1, 0}},
                        {{tuning}, {tuning}}};
    return build_plan(shaped(Kind::c2c, {4096}, 1), recipe, target).launches[0].kernel;
}

int64_t barriers(const Kernel& kernel) { return occurrences(kernel, "__syncthreads"); }

TEST(Source, HalfLdsHalvesTheLdsForMoreBarriers) {
    const Kernel whole = column_kernel({});
    const Kernel half = column_kernel({.half_lds = true});
    EXPECT_LT(half.lds_bytes, whole.lds_bytes * 0.6);
    EXPECT_EQ(barriers(whole), 1);
    EXPECT_EQ(barriers(half), 3);
}

TEST(Source, AKernelThatStartsEarlyWaitsAndLetsNoOtherIn) {
    const Kernel kernel = column_kernel({}, target_for_arch("sm_90"));
    EXPECT_TRUE(kernel.may_start_early);
    EXPECT_THAT(kernel.source, HasSubstr("griddepcontrol.wait;"));
    EXPECT_THAT(kernel.source, HasSubstr("(Buffers b) {\n    take_turn();"));
    EXPECT_THAT(kernel.source, Not(HasSubstr("launch_dependents")));
}

TEST(Source, StagingAddsASweepAtEachEnd) {
    EXPECT_EQ(barriers(column_kernel({.direct_load = false})), 2);
    EXPECT_EQ(barriers(column_kernel({.direct_load = false, .direct_store = false})), 3);
}

TEST(Source, RealsThatAreStagedStayRealForTheCompiler) {
    const auto kernel = [](Kind kind) {
        const Tuning tuning{.axes = {{{7, 5}}},
                            .tile = 4,
                            .threads = 32,
                            .direct_load = false,
                            .direct_store = false};
        return build_plan(shaped(kind, {35}, 8), {tuning}, amd).launches[0].kernel;
    };
    EXPECT_EQ(occurrences(kernel(Kind::r2c), "real_part(lds["), 7);
    EXPECT_EQ(occurrences(kernel(Kind::c2r), "] = real_part(x["), 5);
    EXPECT_EQ(occurrences(kernel(Kind::c2c), "= real_part("), 0);
}

TEST(Source, ThreeStepsKeepsThreeShortRowsOfTwiddlesInLds) {
    const Kernel kernel = column_kernel({.twiddles_in_lds = true});
    EXPECT_EQ(kernel.lds_bytes - column_kernel({}).lds_bytes, 3 * 16 * 8);
    EXPECT_THAT(kernel.source, HasSubstr("= lds_twiddles["));
}

TEST(Source, BufferInstructionsAreOnlyForAmd) {
    EXPECT_THAT(column_kernel({.buffer_instructions = true}).source,
                HasSubstr("llvm.amdgcn.raw.buffer.load"));
    const Target nvidia{.dialect = Dialect::nvidia};
    EXPECT_EQ(column_kernel({.buffer_instructions = true}, nvidia).source,
              column_kernel({}, nvidia).source);
}

TEST(Source, LeavesOutTheRoundsOfRowsThatAreZeroOrUnwanted) {
    // A round is one row of eight, or one column.
    const Recipe plane{Tuning{.axes = {{{8}}, {{4}}}, .tile = 1, .threads = 1}};
    const auto butterflies = [&](Range read, Range written, std::string_view name) {
        Problem problem = shaped(Kind::c2c, {8, 4});
        problem.axes[1].read = read;
        problem.axes[0].written = written;
        return occurrences(build_plan(packed(problem), plane, amd).launches[0].kernel, name);
    };
    EXPECT_EQ(butterflies({}, {}, "forward8(x["), 4);
    EXPECT_EQ(butterflies({-1, 2}, {}, "forward8(x["), 2);
    EXPECT_EQ(butterflies({}, {}, "forward4(x["), 8);
    EXPECT_EQ(butterflies({}, {2, 3}, "forward4(x["), 3);
}

TEST(Source, DoesNotDependOnABatchThatFillsItsTiles) {
    const auto source = [](int64_t batch) {
        const std::string text =
            build_plan(shaped(Kind::c2c, {64}, batch),
                       {Tuning{.axes = {{{8, 8}}}, .tile = 4, .threads = 32}}, amd)
                .launches[0]
                .kernel.source;
        EXPECT_THAT(text, Not(HasSubstr("#include")));
        return text;
    };
    EXPECT_EQ(source(400), source(8000));
}

/// The tiles of these lengths have a unit to themselves.
Kernel lone_tile_kernel(const Problem& problem, const std::vector<int>& factors) {
    const Tuning tuning{.axes = {{factors}}, .tile = 1, .threads = 512, .resident_blocks = 1};
    return build_plan(problem, {tuning}, target_for_arch("sm_90")).launches[0].kernel;
}

TEST(Source, PrefetchesAfterItsOwnLoadsForABlockThatIsAboutToStart) {
    const auto source = [](const Problem& problem) {
        return lone_tile_kernel(problem, {32, 32, 16}).source;
    };
    const Problem plain = shaped(Kind::r2c, {32768}, 2000);
    // With four sweeps, a fifth of the 132 blocks have started since this one. 33 make the lead.
    EXPECT_THAT(source(plain), ContainsRegex(R"(prefetch_tile\(block \+ 59, [^,]*, 131072\))"));
    EXPECT_THAT(source(with_functions(plain)), HasSubstr("prefetch_tile(block + 59, "));
    // A DCT-IV has three.
    EXPECT_THAT(source(with_functions(shaped(Symmetry::dct4, {32768}, 2000))),
                HasSubstr("prefetch_tile(block + 66, "));
    for (const std::string& text : {source(plain), source(with_functions(plain))})
        EXPECT_GT(text.find("prefetch_tile(block +"), text.find("__syncthreads"));
    const Problem longer = shaped(Kind::r2c, {32768}, 3000);
    EXPECT_EQ(source(plain), source(longer));
    EXPECT_EQ(source(with_functions(plain)), source(with_functions(longer)));
}

TEST(Source, PrefetchesAnInputThatItsOutputPushesOutOfL2) {
    const auto source = [](bool in_place) {
        const Problem problem = shaped(Kind::r2c, {32768}, 200, Precision::f32, in_place);
        return lone_tile_kernel(problem, {32, 32, 16}).source;
    };
    EXPECT_THAT(source(false), HasSubstr("prefetch_tile(block + 59, "));
    EXPECT_THAT(source(true), Not(HasSubstr("prefetch")));
}

TEST(Source, PrefetchesWhatMayBeInL2OnlyForAFunction) {
    const Problem plain = shaped(Kind::r2c, {32768}, 150);
    EXPECT_THAT(lone_tile_kernel(plain, {32, 32, 16}).source, Not(HasSubstr("prefetch")));
    EXPECT_THAT(lone_tile_kernel(with_functions(plain), {32, 32, 16}).source,
                HasSubstr("prefetch_tile(block, "));
}

TEST(Source, PrefetchesAtOnceWhereLargeTilesFillMuchOfL2UnlessAFunctionLoadsThem) {
    const auto source = [](const Problem& problem, int resident_blocks) {
        const Tuning tuning{
            .axes = {{{31, 11}}}, .tile = 8, .threads = 128, .resident_blocks = resident_blocks};
        return build_plan(problem, {tuning}, target_for_arch("sm_90")).launches[0].kernel.source;
    };
    const Problem plain = shaped(Kind::c2c, {341}, 40000);
    EXPECT_THAT(source(plain, 4), HasSubstr("prefetch_tile(block + 376, ")); // 200 and 528 / 3
    EXPECT_THAT(source(plain, 5), HasSubstr("prefetch_tile(block + 75, "));  // 1.5 MiB ahead
    Problem loaded = with_functions(plain);
    loaded.loaded_bytes = 8;
    EXPECT_THAT(source(loaded, 5), HasSubstr("prefetch_tile(block + 420, "));
    // With three sweeps, a quarter of 660.
    EXPECT_THAT(source(with_functions(shaped(Kind::r2c, {682}, 40000)), 5),
                HasSubstr("prefetch_tile(block + 365, "));
}

TEST(Source, PrefetchesNothingPastTheArray) {
    const auto source = [](const Problem& problem, const Recipe& recipe) {
        return build_plan(with_functions(packed(problem)), recipe, target_for_arch("sm_90"))
            .launches[0]
            .kernel.source;
    };
    const Recipe eights{Tuning{.axes = {{{8, 8}}}, .tile = 4, .threads = 32}};
    EXPECT_THAT(source(shaped(Kind::c2c, {64}, 42), eights),
                ContainsRegex(R"(if \(i[0-9]+ < 39\) prefetch_tile\(block, )"));
    // Most tiles of columns start past the few elements that this array holds.
    Problem padded = shaped(Kind::c2c, {4096}, 8);
    padded.axes[0].read = {0, 40};
    EXPECT_THAT(source(padded, {Cut{.split_axis = 0, .split_length = 64}, {eights, eights}}),
                Not(HasSubstr("prefetch")));
}

TEST(Source, LoopsOverRoundsOnlyWhereItsCodeWouldBeTooLong) {
    const auto loops = [](Kind kind, int threads) {
        const Plan plan = build_plan(shaped(kind, {20010}, 4), pass({{{30, 29, 23}}}, 1, threads),
                                     target_for_arch("sm_90"));
        return occurrences(plan.launches[0].kernel, "for (int item = thread;");
    };
    EXPECT_EQ(loops(Kind::c2c, 352), 0);
    EXPECT_EQ(loops(Kind::c2c, 128), 1); // the first and the last sweep move global memory
    EXPECT_EQ(loops(Kind::complex_convolution, 128), 2); // and so does the filter's
}

TEST(Source, AWholeTileIsStagedWithoutAGuardForEachRound) {
    const auto source = [](int64_t batch) {
        const Tuning tuning{.axes = {{{5}}}, .tile = 32, .threads = 32, .direct_load = false};
        return build_plan(shaped(Kind::c2c, {5}, batch), {tuning}, amd).launches[0].kernel;
    };
    // Five rounds for a whole tile, and five more for the last one.
    EXPECT_EQ(occurrences(source(96), "= load(in + "), 5);
    EXPECT_EQ(occurrences(source(100), "= load(in + "), 10);
}

TEST(Source, PaddingLeavesNvidiasL1ItsLastStep) {
    const auto lds_bytes = [](Dialect dialect) {
        Target target = target_for_arch("sm_90");
        target.dialect = dialect;
        const Tuning tuning{
            .axes = {{{16, 16, 8, 12}}}, .tile = 1, .threads = 1024, .resident_blocks = 1};
        return build_plan(shaped(Kind::r2c, {49152}, 8), {tuning}, target)
            .launches[0]
            .kernel.lds_bytes;
    };
    EXPECT_LE(lds_bytes(Dialect::nvidia), 195 << 10);
    EXPECT_GT(lds_bytes(Dialect::nvidia), 49152 * 4);
    EXPECT_GT(lds_bytes(Dialect::portable), 195 << 10);
}

/// A split of a real length in one launch, with a ring of 5 transforms of 21 rows of 15.
Kernel ring_kernel(const Problem& problem, const Target& target = target_for_arch("sm_90")) {
    const bool forward = problem.kind == Kind::r2c;
    const Recipe real{Tuning{.axes = {{{4, 5}}}, .tile = 4, .threads = 16, .streaming = true}};
    const Recipe rows{Tuning{.axes = {{{5, 3}}}, .tile = 8, .threads = 16, .streaming = true}};
    const Cut cut{.split_axis = 0, .split_length = 40, .lag_bytes = 5000};
    return build_plan(problem, {cut, {forward ? real : rows, forward ? rows : real}}, target)
        .launches[0]
        .kernel;
}

TEST(Source, DiscardsItsTileOfARingAndNoMore) {
    // 8 rows of 15 complex numbers, or the 5 rows that are left.
    EXPECT_THAT(ring_kernel(shaped(Kind::r2c, {600}, 9)).source,
                HasSubstr(" < 16 ? 240 : 150, 1, 0, 16);"));
    // 4 of 15 columns, or the 3 that are left, in each of 21 rows.
    EXPECT_THAT(ring_kernel(shaped(Kind::c2r, {600}, 9)).source,
                HasSubstr(" < 12 ? 8 : 6, 21, 30, 16);"));
    // With no ring, each transform has a place of its own.
    EXPECT_THAT(ring_kernel(shaped(Kind::r2c, {600}, 4)).source, Not(HasSubstr("discard")));
}

TEST(Source, AFunctionStreamsItsInputAndLoadsItsRoundsUnderOneGuard) {
    const Kernel kernel = ring_kernel(with_functions(shaped(Kind::r2c, {600}, 9)));
    EXPECT_EQ(occurrences(kernel, "    in = streamed(in);"), 1);
    EXPECT_EQ(occurrences(kernel, "    out = streamed(out);"), 1);
    // Two rounds of four pairs together, and apart for threads that have only one; or in a loop.
    EXPECT_EQ(occurrences(kernel, "= user::fetch_and_read<real>("), 2 * 16 + 8);
}

TEST(Source, StreamsAPlainArrayThroughItsPointerOnlyIfItHoldsNoPairs) {
    // The last pass of a split c2r stores reals that are a row apart.
    EXPECT_EQ(occurrences(ring_kernel(shaped(Kind::c2r, {600}, 9)), "    out = streamed(out);"), 1);
    EXPECT_EQ(occurrences(ring_kernel(shaped(Kind::c2r, {600}, 9)), "    in = streamed(in);"), 0);
}

TEST(Source, NoValueOutlivesTheGuardThatSetItUnlessItComesFromMemory) {
    // The first sweep has two groups of rounds, and every sweep ends on a ragged one.
    const Tuning tuning{.axes = {{{20, 15, 15}}}, .tile = 1, .threads = 128, .resident_blocks = 8};
    const Kernel kernel =
        build_plan(shaped(Kind::c2c, {4500}, 8), {tuning}, target_for_arch("sm_90"))
            .launches[0]
            .kernel;
    EXPECT_EQ(occurrences(kernel, "cplx x[20];"), 1);
    EXPECT_EQ(occurrences(kernel, "cplx x[20] = {};"), 1);
    EXPECT_EQ(occurrences(kernel, "if (thread < 44) {\n        cplx x[15];"), 2);
    EXPECT_EQ(occurrences(kernel, "if (thread < 44)"), 2);
}

TEST(Source, ACosineTransformLoadsPairsAndLooksUpItsRealStepOnce) {
    const Tuning tuning{.axes = {{{16, 16}}}, .tile = 1, .threads = 16, .derived_twiddles = true};
    const Kernel kernel =
        build_plan(shaped(Symmetry::dct2, {512}, 4), {tuning}, amd).launches[0].kernel;
    EXPECT_EQ(occurrences(kernel, "= load(in + "), 16);
    EXPECT_EQ(occurrences(kernel, "widen(in["), 0);
    EXPECT_EQ(occurrences(kernel, "separate(x["), 9);
    // Two for the second radix, and one each for the real step and the phases. The last round has
    // one thread, whose index is a constant.
    EXPECT_LE(occurrences(kernel, "= lookup("), 6);
}

TEST(Source, ThreadsFromBothEndsOfAnInterleavedRowStoreItTogether) {
    const auto kernel = [](Symmetry symmetry, int tile, const std::vector<int>& factors = {8, 4}) {
        const Tuning tuning{.axes = {{factors}}, .tile = tile, .threads = 32};
        return build_plan(shaped(symmetry, {64}, 4), {tuning}, amd).launches[0].kernel;
    };
    for (const int tile : {1, 4}) {
        // Four pairs, aligned or not; and eight reals, of which half change their sign.
        EXPECT_EQ(occurrences(kernel(Symmetry::dct3, tile), "? cplx{"), 2 * 4);
        EXPECT_EQ(occurrences(kernel(Symmetry::dct4, tile), "? x["), 4);
        EXPECT_EQ(occurrences(kernel(Symmetry::dct2, tile), "? x["), 0);
    }
    // Bluestein's padding parts the two ends.
    EXPECT_EQ(occurrences(kernel(Symmetry::dct3, 1, {8, 8}), "? cplx{"), 0);
}

TEST(Source, AFunctionStoresFromBothEndsToo) {
    const Problem problem = with_functions(shaped(Symmetry::dct4, {64}, 4));
    const Plan plan = build_plan(problem, pass({{{8, 4}}}, 4, 32), amd);
    EXPECT_EQ(occurrences(plan.launches[0].kernel, "? x["), 4);
}

/// The calls of a store function's fetch that come before the first store.
int64_t first_fetches(const Problem& problem, const std::vector<int>& factors,
                      int resident_blocks = 0) {
    const Plan plan = build_plan(with_functions(problem),
                                 pass({{factors}}, 1, 32, {.resident_blocks = resident_blocks}),
                                 target_for_arch("sm_90"));
    const Kernel& kernel = plan.launches[0].kernel;
    const size_t first_store = kernel.source.find("user::write(");
    constexpr std::string_view fetch = "user::before_store::read_ahead(";
    return occurrences(kernel, fetch) - occurrences(kernel, fetch, first_store);
}

TEST(Source, ALargeButterflyFetchesInEqualGroups) {
    EXPECT_EQ(first_fetches(shaped(Kind::c2c, {441}, 4), {21, 21}), 21);
    EXPECT_EQ(first_fetches(shaped(Kind::c2c, {1024}, 4), {32, 32}), 16);
    EXPECT_EQ(first_fetches(shaped(Kind::c2r, {1250}, 4), {25, 25}), 26); // 13 whole pairs
}

TEST(Source, AButterflyFetchesNoMoreAtFirstThanItLeavesRegistersFor) {
    const Problem problem = shaped(Kind::c2r, {2048}, 4); // its points take 64
    EXPECT_EQ(first_fetches(problem, {32, 32}, 16), 32);  // of 128
    EXPECT_EQ(first_fetches(problem, {32, 32}, 20), 16);  // of 96
    EXPECT_EQ(first_fetches(problem, {32, 32}, 24), 8);   // of 80
}

TEST(Source, SmallRoundsFetchTogether) {
    EXPECT_EQ(first_fetches(shaped(Kind::r2c, {2048}, 4), {32, 32}), 12);
    EXPECT_EQ(first_fetches(shaped(Symmetry::dct2, {2048}, 4), {32, 32}), 24);
}

TEST(Source, AFunctionsOffsetsArePlainlyEvenInAZigzag) {
    const auto doubled = [](const Problem& problem, std::string_view call) {
        const Plan plan = build_plan(with_functions(problem), pass({{{8, 16, 16}}}, 1, 64), amd);
        return occurrences(plan.launches[0].kernel, std::string(call) + ", {2LL * ");
    };
    // Those of all the rounds, and of one in the loop that a long function gets.
    EXPECT_EQ(doubled(shaped(Symmetry::dct3, {4096}, 4), "write(aligned(out)"), 64 + 32);
    EXPECT_EQ(doubled(shaped(Symmetry::dct2, {4096}, 4), "(aligned(in)"), 64 + 16);
    EXPECT_EQ(doubled(shaped(Kind::r2c, {4096}, 4), "(aligned(in)"), 0);
}

TEST(Source, RowsOfAnOddPitchAreStoredInPairsIfTheyCanBe) {
    const Problem problem = ranged(shaped(Kind::c2r, {64}, 4), {}, {0, 63});
    const Kernel kernel = build_plan(problem, pass({{{4, 8}}}, 4, 32), amd).launches[0].kernel;
    EXPECT_EQ(occurrences(kernel, "if (is_aligned(out + "), 1);
    EXPECT_EQ(occurrences(kernel, " store(out + "), 8);
}

TEST(Source, EachWavefrontStoresACosineTransformWithinOneRow) {
    const auto threads_along = [](int64_t n, const std::vector<int>& factors, int tile) {
        const Tuning tuning{.axes = {{factors}}, .tile = tile, .threads = 128};
        const Chain chain = make_chain(shaped(Symmetry::dct2, {n}, 100), {tuning});
        const auto& [pass, tuned] = chain.links[0].tuned;
        return make_schedule(pass, tuned).sweeps.back().lanes.front().threads;
    };
    EXPECT_EQ(threads_along(1536, {24, 32}, 4), 32); // 385 items in 13 rounds, where 128 take 16
    EXPECT_EQ(threads_along(640, {20, 16}, 6), 64);
    EXPECT_EQ(threads_along(64, {4, 8}, 14), 17);   // a row shorter than a wavefront
    EXPECT_EQ(threads_along(104, {4, 13}, 9), 128); // which is not cut up to save a round
}

TEST(Source, TheRoundsOfARealStepShareTheLookupsOfItsTwiddle) {
    const auto lookups = [](int tile, bool late_twiddle) {
        const Cut cut{.split_axis = 0, .split_length = 512, .late_twiddle = late_twiddle};
        const Tuning columns{
            .axes = {{{16, 16}}}, .tile = tile, .threads = 384, .derived_twiddles = true};
        const Tuning rows{.axes = {{{15, 8}}}, .tile = 16, .threads = 128};
        const Plan plan = build_plan(shaped(Kind::r2c, {61440}), {cut, {{columns}, {rows}}}, amd);
        return occurrences(plan.launches[0].kernel, "= lookup(");
    };
    // Four roots of two digits each. The ragged last round may look them up again.
    for (const int tile : {24, 20})
        EXPECT_LE(lookups(tile, false) - lookups(tile, true), 2 * 4 * 2) << tile;
}

TEST(Source, LimitsAreNamed) {
    const auto build = [](const Tuning& tuning) {
        build_plan(shaped(Kind::c2c, {4096}, 8), {tuning}, amd);
    };
    EXPECT_THAT([&] { build({.axes = {{{16, 16, 16}}}, .tile = 4, .threads = 256}); },
                ThrowsMessage<Error>(HasSubstr("131072 bytes of LDS")));
    EXPECT_THAT([&] { build({.axes = {{{16, 16, 16}}}, .tile = 1, .threads = 2048}); },
                ThrowsMessage<Error>(HasSubstr("2048 threads")));
    EXPECT_THAT([&] { build({.axes = {{{16, 16, 8}}}, .tile = 1, .threads = 256}); },
                ThrowsMessage<Error>(HasSubstr("multiply to 2048, but the length is 4096")));
}

} // namespace
} // namespace solfft
