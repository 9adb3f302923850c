#include "examples.h"
#include "kernel-generator/lds_layout.h"
#include "plan/chain.h"
#include "support/arithmetic.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

/// The layouts of two rows in single precision: without room for padding, and with it.
std::pair<LdsLayout, LdsLayout> layouts(const std::vector<int>& factors) {
    const Tuning tuning{.axes = {{factors}}, .tile = 2, .threads = 128};
    const int64_t n = product(factors);
    const Schedule schedule =
        make_schedule(make_chain(shaped(Kind::c2c, {n}, 8), {tuning}).links[0].tuned.pass, tuning);
    return {padded_layout(schedule, 8, 2 * n), padded_layout(schedule, 8, 4 * n)};
}

TEST(LdsLayout, PaddingRemovesEveryConflictWhereRadicesFillTheBanks) {
    for (const std::vector<int>& factors : {std::vector{16, 16}, {16, 16, 16}, {32, 16}}) {
        const auto [dense, padded] = layouts(factors);
        EXPECT_GT(dense.conflicts, 4);
        EXPECT_NEAR(padded.conflicts, 1, 1e-9);
        EXPECT_LE(padded.size, dense.size * 17 / 16);
    }
}

/// One layout serves all the sweeps, and with smaller radices they want different paddings.
TEST(LdsLayout, PaddingHalvesTheConflictsOfSmallerRadices) {
    for (const std::vector<int>& factors : {std::vector{8, 8, 8}, {8, 16, 4, 4}}) {
        const auto [dense, padded] = layouts(factors);
        EXPECT_LE(padded.conflicts, dense.conflicts / 2);
    }
}

TEST(LdsLayout, FourOddRadicesNeedNoPadding) {
    EXPECT_LT(layouts({15, 15, 15, 7}).first.conflicts, 1.2);
}

TEST(LdsLayout, ARowThatAnotherBlockSendsHasNoGaps) {
    const auto stride_of_first_radix = [](bool in_cluster) {
        const Tuning columns{.axes = {{{15, 14}}}, .tile = 32, .threads = 256};
        const Tuning rows{.axes = {{{16, 10}}}, .tile = 44, .threads = 256};
        const Cut cut{.split_axis = 0, .split_length = 420, .in_cluster = in_cluster};
        const Chain chain = make_chain(shaped(Kind::r2c, {67200}, 4), {cut, {{columns}, {rows}}});
        return padded_layout(make_schedule(chain.links[1].tuned.pass, rows), 8, 10000).strides[0];
    };
    EXPECT_EQ(stride_of_first_radix(false), 11);
    EXPECT_EQ(stride_of_first_radix(true), 10);
}

/// A DCT of planes whose second pass receives two rows in single precision, each times `columns`.
Example received_rows(const std::vector<int>& factors, int columns) {
    const Cut cut{.split_axis = 1, .split_length = 14, .late_twiddle = true, .in_cluster = true};
    const auto row = static_cast<int>(product(factors));
    const Recipe sender = pass({joined({7})}, row * columns / 4, 64);
    const Recipe receiver = pass({{{columns}}, {factors}}, 2, 64);
    return {"", shaped(Symmetry::dct2, {row, int64_t{14} * columns}, 2),
            columns_first({cut, {sender, receiver}})};
}

/// Its layout, and the distance there between the values of the row's first radix.
std::pair<LdsLayout, int64_t> received_layout(const Example& example) {
    const auto [pass, tuning] =
        make_chain(canonical(example.problem), example.recipe).links[1].tuned;
    const Schedule schedule = make_schedule(pass, tuning);
    const LdsLayout layout = padded_layout(schedule, 8, 20000);
    return {layout, layout.strides[schedule.lds_order[1]]};
}

TEST(LdsLayout, ThreadsGoAcrossRowsThatCannotBePadded) {
    const Example example = received_rows({14, 14}, 16);
    const auto [layout, stride] = received_layout(example);
    EXPECT_EQ(stride, 14);
    EXPECT_LT(layout.conflicts, 1.3);
    EXPECT_THAT(layout.deals, testing::Contains(testing::Gt(0)));
    expect_correct(example.problem, example.recipe, cluster_device());
}

TEST(LdsLayout, ARowThatIsSentHasGapsWhereItsStoresWouldAllMeetInOneBank) {
    const Example example = received_rows({8, 16}, 16);
    EXPECT_GT(received_layout(example).second, 16);
    expect_correct(example.problem, example.recipe, cluster_device());
}

} // namespace
} // namespace solfft
