#include "examples.h"
#include "kernel-generator/addresses.h"
#include "plan/chain.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

#include <numeric>

namespace solfft {
namespace {

using enum Symmetry;

/// Where the first threads of a plan have their first elements on one side, part by part.
std::vector<int64_t> first_places(const Problem& problem, const Recipe& recipe, Side side,
                                  int threads) {
    const Chain chain = make_chain(canonical(problem), recipe);
    const bool loads = side == Side::input;
    const auto& [pass, tuning] = (loads ? chain.links.front() : chain.links.back()).tuned;
    const Schedule schedule = make_schedule(pass, tuning);
    const Sweep& sweep = loads ? schedule.sweeps.front() : schedule.sweeps.back();
    std::vector<int64_t> places;
    for (int thread = 0; thread < threads; ++thread) {
        const Geometry geometry(schedule, 0, thread);
        Code code;
        for (const Address& address :
             AddressFinder(pass, geometry, code, true)
                 .find(loads ? pass.load : pass.store, geometry.rounds(sweep)[0].elements[0], sweep,
                       loads ? sweep.before : sweep.after))
            places.push_back(address.offset.constant());
    }
    return places;
}

std::vector<int64_t> in_order(size_t count) {
    std::vector<int64_t> places(count);
    std::iota(places.begin(), places.end(), 0);
    return places;
}

/// For type III of 10 rows of 35: a cluster whose last pass has `tile` of the columns.
Recipe columns_in_tiles(int tile) {
    return columns_first({Cut{.first = {0}, .in_cluster = true},
                          {pass({{{5, 7}}}, 2, 32), pass({{{5}}}, tile, 32)}});
}

/// For type II of 20 rows of 35: two passes, of which the first has `tile` of the columns.
Recipe split_columns(int tile, int64_t lag_bytes) {
    return columns_first({Cut{.split_axis = 1, .split_length = 5, .lag_bytes = lag_bytes},
                          {pass({{{5}}}, tile, 32), pass({{{4}}, {{5, 7}}}, 1, 32)}});
}

TEST(Walk, AStagedRowMovesInTheOrderOfMemory) {
    const Recipe pairs = pass({{{4, 4}}}, 4, 32, staged);
    EXPECT_EQ(first_places(shaped(dct2, {32}, 9), pairs, Side::input, 32), in_order(64));
    EXPECT_EQ(first_places(shaped(dst3, {32}, 9), pairs, Side::output, 32), in_order(64));
    const Recipe reals = pass({{{3, 5}}}, 4, 32, staged);
    EXPECT_EQ(first_places(shaped(dst2, {15}, 9), reals, Side::input, 30), in_order(30));
}

TEST(Walk, TypeFourMovesOnePartFromTheStartAndTheOtherFromTheEnd) {
    const Recipe recipe = pass({{{4, 4}}}, 4, 32, staged);
    EXPECT_THAT(first_places(shaped(dct4, {32}, 9), recipe, Side::output, 4),
                testing::ElementsAre(0, 31, 1, 30, 2, 29, 3, 28));
    EXPECT_THAT(first_places(shaped(dst4, {32}, 9), recipe, Side::output, 4),
                testing::ElementsAre(31, 0, 30, 1, 29, 2, 28, 3));
}

TEST(Walk, GoesOnAcrossShortRows) {
    EXPECT_EQ(first_places(shaped(dct3, {6, 15}, 3), pass({{{3}}, {{3, 5}}}, 1, 64, staged),
                           Side::output, 45),
              in_order(90));
}

TEST(Walk, AStepAlongColumnsStoresRowsInTheOrderOfMemory) {
    const auto real_parts = [](const std::vector<int64_t>& places) {
        std::vector<int64_t> result;
        for (size_t i = 0; i < places.size(); i += 2)
            result.push_back(places[i]);
        return result;
    };
    EXPECT_EQ(
        real_parts(first_places(shaped(dct3, {35, 10}, 3),
                                columns_first(pass({{{5}}, {{5, 7}}}, 2, 32)), Side::output, 32)),
        in_order(32));
    EXPECT_EQ(
        real_parts(first_places(shaped(dct3, {35, 10}, 3), columns_in_tiles(12), Side::output, 12)),
        in_order(12));
}

TEST(Walk, AStepAlongColumnsLoadsInTheOrderOfMemoryWhereThatSparesL2) {
    const auto loaded = [](int tile, int64_t lag_bytes) {
        return first_places(shaped(dct2, {35, 20}, 3), split_columns(tile, lag_bytes), Side::input,
                            12);
    };
    EXPECT_EQ(loaded(12, 0), in_order(12));
    EXPECT_EQ(loaded(35, 4000), in_order(12));
    EXPECT_NE(loaded(35, 0), in_order(12)); // L1 joins the halves of a whole row
}

TEST(Walk, MatchesFftwWhateverIsLeftForTheLastTileToLoad) {
    for (const int tile : {12, 16, 35})
        for (const Symmetry symmetry : {dst2, dct4})
            expect_correct(shaped(symmetry, {35, 20}, 3), split_columns(tile, 4000));
    const Problem problem = shaped(dct2, {35, 20}, 3);
    expect_correct(ranged(problem, {3, 14}, {1, 17}), split_columns(12, 0));
    expect_correct(with_functions(problem), split_columns(12, 4000));
}

TEST(Walk, StagedRowsOfEveryInterleavedTypeMatchFftw) {
    for (const Symmetry symmetry : {dct2, dst2, dct3, dst3, dct4, dst4}) {
        expect_correct(shaped(symmetry, {14}, 9), pass({{{7}}}, 4, 32, staged));
        expect_correct(shaped(symmetry, {15}, 9), pass({{{3, 5}}}, 4, 32, staged));
        expect_correct(shaped(symmetry, {8, 15}, 3), pass({{{4}}, {{3, 5}}}, 2, 32, staged),
                       test_device(), {.shift = 1});
    }
}

TEST(Walk, MatchesFftwWhateverIsLeftForTheLastTileOfACluster) {
    for (const int tile : {12, 14, 16})
        expect_correct(shaped(dst3, {35, 10}, 3), columns_in_tiles(tile), cluster_device());
}

TEST(Walk, MatchesFftwWithPaddingAndRanges) {
    expect_correct(shaped(dst2, {22}, 9), pass({{{4, 6}}}, 4, 32, staged)); // Bluestein's
    expect_correct(shaped(dst3, {11}, 9), pass({{{2, 5}}}, 4, 32, staged)); // Rader's
    for (const Symmetry symmetry : {dst2, dst3})
        expect_correct(ranged(shaped(symmetry, {14}, 9), {1, 11}, {2, 9}),
                       pass({{{7}}}, 4, 32, staged));
}

TEST(Walk, MatchesFftwWhereFramesOverlap) {
    Problem problem = shaped(dct2, {32}, 9);
    problem.loops[0].in = 6; // between the strides of the two digits
    expect_correct(problem, pass({{{4, 4}}}, 4, 32, staged));
}

} // namespace
} // namespace solfft
