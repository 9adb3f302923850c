// What needs neither a second rank nor a kernel.
#include "mpi/datatype.h"
#include "mpi/route.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

namespace solfft::mpi {
namespace {

constexpr Axes x_axis = 0b0010, y_axis = 0b0100, z_axis = 0b1000, no_axis = 0;

/// With balanced boxes that divide these axes. With none, rank 0 holds everything.
Job balanced_job(Terms terms, int ranks, Axes input, Axes output) {
    std::vector<Request> requests;
    for (int rank = 0; rank < ranks; ++rank) {
        const auto holding = [&](Axes axes, bool real) {
            Box box{.length = rank == 0 ? terms.grid(real) : Index{}};
            if (axes.any()) box = balanced_box(terms.grid(real), process_grid(ranks, axes), rank);
            return Holding{box, packed_strides(box.length)};
        };
        requests.push_back({terms, holding(input, terms.kind == SOLFFT_R2C),
                            holding(output, terms.kind == SOLFFT_C2R)});
    }
    return Job(requests);
}

TEST(MpiOn1Boxes, BalancedBoxesCoverTheGridOnce) {
    for (int ranks = 1; ranks <= 30; ++ranks)
        for (const Axes axes : {x_axis, x_axis | z_axis, x_axis | y_axis | z_axis}) {
            const Job job = balanced_job({.lengths = {2, 7, 10, 5}}, ranks, axes, axes);
            for (int rank = 0; rank < ranks; ++rank)
                EXPECT_NO_THROW(check_no_overlap(job, rank));
            EXPECT_NO_THROW(check_no_hole(job));
        }
    EXPECT_EQ(process_grid(12, x_axis | y_axis | z_axis), (Index{1, 3, 2, 2}));
    EXPECT_EQ(balanced_box({1, 7, 1, 1}, {1, 3, 1, 1}, 1), (Box{{0, 3, 0, 0}, {1, 2, 1, 1}}));
}

TEST(MpiOn1Boxes, SlicesKeepTheirLimitAndTheirWholeAxes) {
    const Box box{{0, 3, 0, 5}, {2, 7, 6, 11}};
    for (int64_t limit = 1; limit < 1000; limit += 7) {
        int64_t total = 0;
        for (const Box& slice : slices(box, y_axis, limit)) {
            EXPECT_LE(volume(slice), std::max<int64_t>(limit, 6));
            EXPECT_EQ(slice.length[2], 6);
            EXPECT_EQ(intersection(slice, box), slice);
            total += volume(slice);
        }
        EXPECT_EQ(total, volume(box));
    }
}

TEST(MpiOn1Route, TakesTheFewestExchanges) {
    const Axes xy = x_axis | y_axis, yz = y_axis | z_axis, xyz = xy | z_axis;
    for (const auto& [ranks, input, output, exchanges] :
         std::initializer_list<std::tuple<int, Axes, Axes, int>>{
             {1, xyz, xyz, 0},
             {6, no_axis, no_axis, 0},
             {6, no_axis, x_axis, 1},
             {6, xyz, no_axis, 1},
             {6, x_axis, y_axis, 1},
             {6, x_axis, x_axis, 2},
             {6, xy, yz, 2},
             {6, xy, xy, 2},
             {8, xyz, x_axis, 2},
             {8, xyz, xyz, 3},
             {1024, xy, yz, 2}, // too many ranks for slabs
             {1024, xy, xy, 3},
             {1024, xyz, xyz, 4},
         }) {
        SCOPED_TRACE(
            fmt::format("{} ranks, {} to {}", ranks, input.to_string(), output.to_string()));
        Terms terms{.lengths = {1, 250, 300, 200}};
        EXPECT_EQ(choose_route(balanced_job(terms, ranks, input, output)).exchanges(), exchanges);
        terms.kind = SOLFFT_R2C;
        EXPECT_EQ(choose_route(balanced_job(terms, ranks, input, output)).exchanges(), exchanges);
        terms.kind = SOLFFT_C2R;
        EXPECT_EQ(choose_route(balanced_job(terms, ranks, output, input)).exchanges(), exchanges);
    }
}

TEST(MpiOn1Route, PaysForMemoryOnlyWhereAThirdArrayWouldNotFit) {
    const Axes xy = x_axis | y_axis, yz = y_axis | z_axis, xyz = xy | z_axis;
    using Cost = std::pair<int, int>; // exchanges and passes
    const solfft_kind c2c = SOLFFT_C2C_FORWARD, c2r = SOLFFT_C2R;
    for (const auto& [kind, ranks, input, output, keeping, overwriting, fastest] :
         std::initializer_list<std::tuple<solfft_kind, int, Axes, Axes, Cost, Cost, int>>{
             {c2c, 8, x_axis, y_axis, {1, 1}, {1, 1}, 1},
             {c2c, 8, x_axis, x_axis, {2, 1}, {2, 1}, 2},
             {c2c, 8, xy, yz, {2, 1}, {2, 1}, 2},
             {c2c, 8, xy, xy, {2, 1}, {2, 1}, 2},
             {c2c, 8, x_axis, xyz, {2, 2}, {2, 1}, 2},
             {c2c, 8, xyz, xyz, {4, 1}, {4, 1}, 3},
             {c2c, 512, xy, yz, {2, 2}, {2, 2}, 2},
             {c2c, 512, xy, xy, {3, 2}, {3, 2}, 3},
             {c2c, 512, xyz, xyz, {5, 2}, {5, 2}, 4},
             {c2r, 8, y_axis, x_axis, {1, 2}, {1, 1}, 1},
             {c2r, 8, x_axis, x_axis, {2, 2}, {2, 1}, 2},
             {c2r, 8, yz, xy, {2, 2}, {2, 1}, 2},
             {c2r, 8, xy, xy, {3, 2}, {2, 1}, 2},
             {c2r, 8, xyz, xyz, {4, 2}, {4, 1}, 3},
             {c2r, 512, yz, xy, {2, 2}, {2, 2}, 2},
             {c2r, 512, xy, xy, {4, 2}, {4, 2}, 3},
             {c2r, 512, xyz, xyz, {5, 2}, {5, 2}, 4},
         }) {
        SCOPED_TRACE(fmt::format("kind {}, {} ranks, {} to {}", static_cast<int>(kind), ranks,
                                 input.to_string(), output.to_string()));
        Job job =
            balanced_job({.kind = kind, .lengths = {1, 1024, 1024, 1024}}, ranks, input, output);
        const auto cost = [&] {
            const Route route = choose_route(job, Aim::memory);
            return Cost(route.exchanges(), route.passes);
        };
        EXPECT_EQ(cost(), keeping);
        job.may_overwrite_input = true;
        EXPECT_EQ(cost(), overwriting);
        job.may_overwrite_input = false;
        job.slice_bytes = job.share_bytes(0) / 8;
        EXPECT_EQ(cost(), Cost(fastest, 1));
    }
}

TEST(MpiOn1Route, PencilsExchangeWithinRowsAndColumnsOfRanks) {
    const Job job =
        balanced_job({.lengths = {1, 256, 256, 256}}, 1024, x_axis | y_axis, y_axis | z_axis);
    const Route route = choose_route(job);
    for (const Spread* side : {&job.input, &job.output})
        EXPECT_EQ(std::ranges::count_if(side->boxes,
                                        [&](const Box& box) {
                                            return !is_empty(intersection(box, route.middle[77]));
                                        }),
                  32);
}

/// The largest count anywhere in a derived type.
int largest_count(MPI_Datatype type) {
    int ints = 0, addresses = 0, types = 0, combiner = 0;
    MPI_Type_get_envelope(type, &ints, &addresses, &types, &combiner);
    if (combiner == MPI_COMBINER_NAMED) return 0;
    std::vector<int> counts(ints);
    std::vector<MPI_Aint> offsets(addresses);
    std::vector<MPI_Datatype> parts(types);
    MPI_Type_get_contents(type, ints, addresses, types, counts.data(), offsets.data(),
                          parts.data());
    for (MPI_Datatype part : parts)
        counts.push_back(largest_count(part));
    return std::ranges::max(counts);
}

TEST(MpiOn1Datatype, CountsPastTheLimitSelectTheSameElements) {
    std::vector<float> array(9 * 50 * 101);
    std::iota(array.begin(), array.end(), 0);
    const View whole = packed_view(input_array, {.length = {1, 9, 50, 101}}, row_major, 4);
    for (const Box& box : {whole.box, Box{{0, 2, 1, 3}, {1, 7, 49, 97}}}) {
        std::vector<float> expected;
        for (int64_t y = 0; y < box.length[2]; ++y)
            for (int64_t x = 0; x < box.length[1]; ++x)
                for (int64_t z = 0; z < box.length[3]; ++z)
                    expected.push_back(((box.start[1] + x) * 50 + box.start[2] + y) * 101 +
                                       box.start[3] + z);
        for (const int limit : {2, 7, 100, 1 << 30}) {
            const Datatype type = datatype_of(whole.part(box), {0, 2, 1, 3}, MPI_FLOAT, limit);
            std::vector<float> message(expected.size());
            MPI_Sendrecv(array.data(), 1, *type, 0, 0, message.data(), message.size(), MPI_FLOAT, 0,
                         0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
            EXPECT_EQ(message, expected) << "limit " << limit;
            EXPECT_LE(largest_count(*type), limit);
        }
    }
}

TEST(MpiOn1Datatype, SizesAndOffsetsHave64Bits) {
    const int64_t n = (int64_t{1} << 33) + 5;
    const Datatype type =
        datatype_of(packed_view(input_array, {.length = {1, 1, 3, n}}, row_major, 16, 8 * n),
                    row_major, MPI_DOUBLE);
    MPI_Count bytes = 0, start = 0, extent = 0;
    MPI_Type_size_x(*type, &bytes);
    MPI_Type_get_true_extent_x(*type, &start, &extent);
    EXPECT_EQ(std::tuple(bytes, start, extent), std::tuple(48 * n, 8 * n, 48 * n));
}

} // namespace
} // namespace solfft::mpi
