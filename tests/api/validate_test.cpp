#include "c_plan.h"
#include "support/error.h"

#include <map>
#include <random>

namespace solfft {
namespace {

using testing::HasSubstr;

std::string objection(const Problem& problem) {
    try {
        validate(problem);
        return "";
    } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::invalid_argument);
        return error.what();
    }
}

TEST(Validate, NamesWhatIsWrong) {
    const Dim eight{8, 1, 1};
    const std::vector<std::pair<Problem, std::string>> cases = {
        {{}, "rank is 0"},
        {dense({}, std::vector<int64_t>(9, 2)), "rank is 9"},
        {dense({}, {0, 4}), "length of axis 0 is 0"},
        {dense({}, {4, -3}), "length of axis 1 is -3"},
        {dense({}, {4}, -1), "length of batch loop 0 is -1"},
        {dense({}, {1LL << 32, 1LL << 32}), "overflows"},
        {dense(of_kind(Kind::r2c, Precision::f32, true), {INT64_MAX}), "overflows"},
        {{.axes = {{8, INT64_MAX, 1}}}, "input stride of axis 0 is 9223372036854775807"},
        {{.axes = {{8, 1, -1}}}, "output stride of axis 0 is -1, but negative"},
        {{.axes = {eight}, .loops = {{2, -8, 8}}}, "input stride of batch loop 0 is -8"},
        {{.axes = {{8, 1, 0}}}, "output strides make elements overlap"},
        {{.axes = {eight}, .loops = {{2, 8, 7}}}, "batch loop 0 has 2 elements 7 apart"},
        {{.axes = {eight}, .scale = NAN}, "scale is nan"},
        {{.axes = {eight}, .scale = 1e39}, "scale is 1e+39"},
        {{.axes = {eight}, .kind = Kind::r2c, .sign = Sign::backward}, "r2c is always forward"},
        {{.axes = {eight}, .kind = Kind::c2r}, "c2r is always backward"},
        {{.axes = {eight}, .kind = Kind::r2c, .planar_input = true}, "input is real"},
        {{.axes = {eight}, .in_place = true, .planar_input = true}, "both be planar"},
        {{.axes = {eight}, .kind = Kind::r2c, .in_place = true, .planar_output = true},
         "cannot be planar"},
        {{.axes = {{8, 1, 2}}, .in_place = true}, "axis 0 must step equally far"},
        {{.axes = {{8, 2, 1}}, .loops = {{2, 10, 5}}, .kind = Kind::r2c, .in_place = true},
         "overlap"},
    };
    for (const auto& [problem, words] : cases)
        EXPECT_THAT(objection(problem), HasSubstr(words));
}

TEST(Validate, AcceptsHugeLayoutsWithoutSearching) {
    constexpr int64_t n = 1LL << 26;
    EXPECT_EQ(objection(dense(of_kind(Kind::c2r, Precision::f64, true), {n / 2, n})), "");
    EXPECT_EQ(
        objection({.axes = {{n, 6, 3}}, .loops = {{3, 2, 1}}, .kind = Kind::r2c, .in_place = true}),
        "");
}

/// The rows that own each scalar of one side, a row being a choice of all but the first index.
std::multimap<int64_t, int64_t> owners(const Problem& problem, Side side) {
    const std::vector<Extent> dims = extents(problem, side);
    const int parts = is_real(problem, side) ? 1 : 2;
    std::multimap<int64_t, int64_t> result;
    for (int64_t i = 0; i < dims[0].n * dims[1].n * dims[2].n; ++i) {
        int64_t address = 0;
        for (int64_t rest = i; const auto [n, stride] : dims) {
            address += rest % n * stride;
            rest /= n;
        }
        for (int part = 0; part < parts; ++part)
            result.emplace(address * parts + part, i / dims[0].n);
    }
    return result;
}

bool is_legal_by_enumeration(const Problem& problem) {
    const auto input = owners(problem, Side::input);
    const auto output = owners(problem, Side::output);
    const auto clashes = [&](const auto& entry) {
        const auto other = output.find(entry.first);
        return input.count(entry.first) > 1 ||
               (other != output.end() && other->second != entry.second);
    };
    return std::ranges::none_of(output,
                                [&](auto entry) { return output.count(entry.first) > 1; }) &&
           !(problem.in_place && std::ranges::any_of(input, clashes));
}

TEST(Validate, FindsExactlyTheOverlapsThatEnumerationFinds) {
    std::mt19937 random(1);
    const auto draw = [&](int64_t least, int64_t most) {
        return std::uniform_int_distribution(least, most)(random);
    };
    int legal = 0;
    constexpr int trials = 4000;
    for (int trial = 0; trial < trials; ++trial) {
        Problem problem = of_kind(all_kinds[trial % 3], Precision::f32, trial % 2 == 0);
        for (int d = 0; d < 3; ++d) {
            Dim dim{draw(1, 4), draw(0, 14), draw(0, 14)};
            if (problem.in_place && problem.kind == Kind::c2c) dim.in = dim.out;
            if (problem.in_place && problem.kind == Kind::r2c && d > 0) dim.in = 2 * dim.out;
            if (problem.in_place && problem.kind == Kind::c2r && d > 0) dim.out = 2 * dim.in;
            (d < 2 ? problem.axes : problem.loops).push_back(dim);
        }
        const bool expected = is_legal_by_enumeration(problem);
        ASSERT_EQ(objection(problem).empty(), expected) << spell(problem) << objection(problem);
        legal += expected;
    }
    EXPECT_THAT(legal, testing::AllOf(testing::Gt(trials / 5), testing::Lt(trials * 4 / 5)));
}

} // namespace
} // namespace solfft
