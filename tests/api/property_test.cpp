// Random problems against FFTW. RC_PARAMS="seed=7 max_success=1000" draws others, and more.

#include "c_plan.h"

#include <rapidcheck.h>

#include <bit>
#include <cstdlib>

namespace solfft {
namespace {

/// Both ends are included. It shrinks towards `least`.
int64_t draw(int64_t least, int64_t most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

bool one_in(int n) { return draw(1, n) == n; }

/// As likely in one octave as in the next, and smooth half of the time.
int64_t draw_length(int64_t most) {
    const int64_t limit = std::min(most, int64_t{2} << draw(0, std::bit_width<uint64_t>(most)));
    if (one_in(2)) return draw(limit / 2 + 1, limit);
    for (int64_t n = 1;;) {
        const int64_t factor = std::array{2, 2, 2, 3, 3, 5, 7, 11, 13}[draw(0, 8)];
        if (n * factor > limit) return n;
        n *= factor;
    }
}

/// Strides that nest in any order, with gaps at any level.
std::vector<int64_t> draw_strides(const std::vector<Extent>& dims, bool first_is_fastest = false) {
    std::vector<size_t> order(dims.size());
    for (size_t i = 0; i < order.size(); ++i)
        order[i] = i;
    if (one_in(2))
        for (size_t i = first_is_fastest ? 1 : 0; i < order.size(); ++i)
            std::swap(order[i], order[draw(i, order.size() - 1)]);
    const bool gaps = one_in(2);
    std::vector<int64_t> strides(dims.size());
    for (int64_t reach = 1; const size_t d : order) {
        strides[d] = reach + (gaps ? draw(0, 2) : 0);
        reach = strides[d] * dims[d].n;
    }
    return strides;
}

void draw_layout(Problem& problem) {
    const Side complex = problem.kind == Kind::c2r ? Side::input : Side::output;
    std::vector<int64_t> in, out;
    if (!problem.in_place) {
        in = draw_strides(extents(problem, Side::input));
        out = draw_strides(extents(problem, Side::output));
        if (one_in(10)) in[draw(0, in.size() - 1)] = draw(0, 3); // inputs may overlap
    } else if (problem.kind == Kind::c2c) {
        in = out = draw_strides(extents(problem, complex));
    } else {
        in = out = draw_strides(extents(problem, complex), true);
        std::vector<int64_t>& real = complex == Side::input ? out : in;
        for (size_t d = 1; d < real.size(); ++d)
            real[d] *= 2;
    }
    size_t d = 0;
    for (auto* dims : {&problem.axes, &problem.loops})
        for (Dim& dim : *dims) {
            dim = {dim.n, in[d], out[d]};
            ++d;
        }
}

Problem draw_problem(int64_t max_points) {
    using enum Precision;
    Problem problem =
        of_kind(all_kinds[draw(0, 2)],
                std::array{f32, f32, f32, f64, f64, f64, f16, bf16}[draw(0, 7)], one_in(3));
    if (problem.kind == Kind::c2c && one_in(2)) problem.sign = Sign::backward;
    if (problem.in_place) {
        problem.planar_input = problem.planar_output = problem.kind == Kind::c2c && one_in(4);
    } else {
        problem.planar_input = problem.kind != Kind::r2c && one_in(5);
        problem.planar_output = problem.kind != Kind::c2r && one_in(5);
        problem.may_overwrite_input = one_in(6);
    }
    if (one_in(4)) problem.scale = std::array{0.5, -0.37, 3.0}[draw(0, 2)];

    int64_t room = max_points;
    const auto draw_dims = [&](int64_t count, int64_t longest) {
        std::vector<Dim> dims;
        for (; count > 0; --count) { // each leaves a length of 2 for those to come
            const int64_t n = draw_length(std::clamp<int64_t>(room >> (count - 1), 1, longest));
            dims.insert(dims.begin() + draw(0, dims.size()), {n, 0, 0});
            room /= n;
        }
        return dims;
    };
    const int64_t rank = one_in(10) ? draw(4, 6) : draw(1, 3);
    problem.axes = draw_dims(rank, room);
    room *= 4;
    problem.loops = draw_dims(draw(0, 2), 40);
    draw_layout(problem);
    return problem;
}

TEST(Property, EveryProblemMatchesFftw) {
    setenv("RC_PARAMS", "seed=1 max_success=80", /*overwrite=*/0);
    const int64_t max_points = is_gpu(*test_device()) ? 1 << 20 : 1 << 16;
    EXPECT_TRUE(rc::check([&] {
        const Problem problem = draw_problem(max_points);
        const InputOptions input{.shift = one_in(4) ? 1 : 0};
        RC_LOG() << spell(problem) << ", shift " << input.shift << '\n';
        const testing::AssertionResult result = CPlan(problem).is_right(input);
        if (!result) RC_FAIL(result.message());
    }));
}

} // namespace
} // namespace solfft
