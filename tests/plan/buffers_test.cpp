#include "plan/chain.h"
#include "search/planner.h"

#include <gtest/gtest.h>

#include <map>

namespace solfft {
namespace {

/// For each byte that a port touches, the transform that touches it: its place in the loops.
std::map<int64_t, int64_t> owners(const Pass& pass, const Port& port,
                                  const std::vector<int64_t>& lengths) {
    const std::vector<bool> transformed = transformed_dims(pass);
    std::vector<std::pair<int64_t, int64_t>> places{{0, 0}};
    for (size_t dim = 0; dim < lengths.size(); ++dim) {
        std::vector<std::pair<int64_t, int64_t>> more;
        for (const auto& [scalar, owner] : places)
            for (int64_t i = 0; i < lengths[dim]; ++i)
                more.emplace_back(scalar + i * port.strides[dim],
                                  owner * 4096 + (transformed[dim] ? 0 : i));
        places = std::move(more);
    }
    std::map<int64_t, int64_t> result;
    for (const auto& [scalar, owner] : places) {
        result[scalar * scalar_bytes(port.precision)] = owner;
        if (port.imaginary == Imaginary::offset)
            result[(scalar + port.imaginary_offset) * scalar_bytes(port.precision)] = owner;
    }
    return result;
}

std::vector<Problem> small_problems() {
    std::vector<Problem> problems;
    for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r})
        for (const bool in_place : {false, true})
            for (const std::vector<int64_t>& lengths :
                 {std::vector<int64_t>{720}, {525}, {20, 30}, {9, 8, 10}}) {
                Problem problem =
                    packed({.kind = kind,
                            .sign = kind == Kind::c2r ? Sign::backward : Sign::forward,
                            .in_place = in_place},
                           lengths, 2);
                problems.push_back(problem);
                problem.loops[0].in *= 2; // and again with gaps
                problem.loops[0].out *= 2;
                problems.push_back(problem);
            }
    return problems;
}

TEST(Buffers, EnumeratedAddressesBearOutTheRoute) {
    const Target tiny{.max_lds = 2048};
    int in_place = 0;
    int through_output = 0;
    for (const Problem& problem : small_problems())
        for (const Recipe& recipe : candidate_recipes(problem, tiny, 6)) {
            const Chain chain = make_chain(canonical(problem), recipe);
            const Task root = root_task(problem);
            const Pass whole{root.lengths};
            auto allowed =
                owners(whole, root.out.port,
                       problem.kind == Kind::r2c ? root.complex_lengths() : root.lengths);
            if (problem.in_place)
                allowed.merge(
                    owners(whole, root.in.port,
                           problem.kind == Kind::c2r ? root.complex_lengths() : root.lengths));

            for (size_t i = 0; i < chain.links.size(); ++i) {
                const Pass& pass = chain.links[i].tuned.pass;
                const Buffer to = chain.route.buffers[i + 1];
                ASSERT_NE(to, Buffer::input);
                if (pass.store.fold || !pass.store.bounds.empty()) continue;
                const auto loaded = owners(pass, pass.load, pass.lengths);
                in_place += to == chain.route.buffers[i] ? 1 : 0;
                through_output += to == Buffer::output && i + 1 < chain.links.size() ? 1 : 0;
                for (const auto& [byte, owner] : owners(pass, pass.store, stored_lengths(pass))) {
                    ASSERT_TRUE(to == Buffer::output
                                    ? allowed.contains(byte)
                                    : byte <
                                          chain.route.scratch_bytes[to == Buffer::scratch0 ? 0 : 1])
                        << describe(recipe);
                    ASSERT_TRUE(to != chain.route.buffers[i] || !loaded.contains(byte) ||
                                loaded.at(byte) == owner)
                        << describe(recipe);
                }
            }
        }
    EXPECT_GT(in_place, 20);
    EXPECT_GT(through_output, 20);
}

TEST(Buffers, UsesTheLeastScratch) {
    const PassNeeds moves{.safe_in_place = false, .fits_output = true, .bytes = 100};
    const PassNeeds too_large{.safe_in_place = false, .fits_output = false, .bytes = 300};
    const auto bytes = [](const std::vector<PassNeeds>& passes, Buffer start) {
        const std::optional<Route> route = assign_buffers(passes, start);
        return route ? route->total_bytes() : -1;
    };
    EXPECT_EQ(bytes({moves}, Buffer::input), 0);
    EXPECT_EQ(bytes({moves}, Buffer::output), -1);
    EXPECT_EQ(bytes({moves, moves, moves}, Buffer::input), 100);
    EXPECT_EQ(bytes({moves, moves, moves}, Buffer::output), 200);
    EXPECT_EQ(bytes({too_large, moves, too_large, moves}, Buffer::input), 300);
}

} // namespace
} // namespace solfft
