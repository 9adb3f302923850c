#include "plan/problem.h"

#include <algorithm>
#include <tuple>

namespace solfft {

bool is_real(const Problem& problem, Side side) {
    return problem.kind == (side == Side::input ? Kind::r2c : Kind::c2r);
}

std::vector<Extent> extents(const Problem& problem, Side side) {
    std::vector<Extent> result;
    for (const auto* dims : {&problem.axes, &problem.loops})
        for (const Dim& dim : *dims)
            result.push_back({dim.n, side == Side::input ? dim.in : dim.out});
    if (problem.kind != Kind::c2c && !is_real(problem, side)) result[0].n = result[0].n / 2 + 1;
    return result;
}

int64_t element_bytes(const Problem& problem, Side side) {
    const bool planar = side == Side::input ? problem.planar_input : problem.planar_output;
    return scalar_bytes(problem.precision) * (planar || is_real(problem, side) ? 1 : 2);
}

int64_t span_bytes(const Problem& problem, Side side) {
    int64_t elements = 1;
    for (const auto [n, stride] : extents(problem, side)) {
        if (n == 0) return 0;
        elements += (n - 1) * stride;
    }
    return elements * element_bytes(problem, side);
}

namespace {

int64_t volume(const std::vector<Dim>& dims) {
    int64_t result = 1;
    for (const Dim& dim : dims)
        result *= dim.n;
    return result;
}

/// Lengths come here before they are validated, so a product must not wrap round to a small one.
int64_t saturating_product(int64_t a, int64_t b) {
    int64_t result = 0;
    return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
}

} // namespace

int64_t points(const Problem& problem) { return volume(problem.axes); }

int64_t batch(const Problem& problem) { return volume(problem.loops); }

Problem packed(Problem problem, const std::vector<int64_t>& lengths, int64_t batch) {
    problem.axes.clear();
    int64_t in = 1;
    int64_t out = 1;
    for (const int64_t n : lengths) {
        const bool halved = problem.kind != Kind::c2c && problem.axes.empty();
        const int64_t complex = halved ? n / 2 + 1 : n;
        const int64_t real = halved && problem.in_place ? saturating_product(2, complex) : n;
        problem.axes.push_back({n, in, out});
        in = saturating_product(in, is_real(problem, Side::input) ? real : complex);
        out = saturating_product(out, is_real(problem, Side::output) ? real : complex);
    }
    problem.loops = {{batch, in, out}};
    return problem;
}

Problem canonical(Problem problem) {
    const auto tidy = [](std::vector<Dim>& dims, int fixed) {
        dims.erase(std::remove_if(dims.begin() + fixed, dims.end(), [](Dim d) { return d.n == 1; }),
                   dims.end());
        std::ranges::sort(dims.begin() + fixed, dims.end(), {},
                          [](Dim d) { return std::tuple(d.in, d.out, d.n); });
    };
    tidy(problem.axes, problem.kind == Kind::c2c ? 0 : 1);
    tidy(problem.loops, 0);

    std::vector<Dim> joined;
    for (const Dim& loop : problem.loops) {
        if (!joined.empty() && loop.in == joined.back().n * joined.back().in &&
            loop.out == joined.back().n * joined.back().out)
            joined.back().n *= loop.n;
        else
            joined.push_back(loop);
    }
    problem.loops = std::move(joined);
    return problem;
}

} // namespace solfft
