#include "plan/problem.h"

#include <algorithm>
#include <numbers>
#include <ranges>
#include <tuple>
#include <utility>

namespace solfft {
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

int64_t elements_spanned(const std::vector<Extent>& extents) {
    int64_t elements = 1;
    for (const auto [n, stride] : extents) {
        if (n == 0) return 0;
        elements += (n - 1) * stride;
    }
    return elements;
}

/// What a real-to-real transform does to a lone number.
double lone_factor(Symmetry symmetry, bool orthogonal) {
    using enum Symmetry;
    if (symmetry == none) return 1;
    if (symmetry == dst1) return 2;
    if (orthogonal || symmetry == dct4 || symmetry == dst4) return std::numbers::sqrt2;
    return symmetry == dct2 || symmetry == dst2 ? 2 : 1;
}

void simplify_ranges(Problem& problem) {
    for (size_t axis = 0; axis < problem.axes.size(); ++axis)
        for (const Side side : {Side::input, Side::output}) {
            const int64_t n = whole_length(problem, axis, side);
            Range& range =
                side == Side::input ? problem.axes[axis].read : problem.axes[axis].written;
            if (range.count == n || range.count == 0) range = {};
            if (range.first < 0) range.first += n;
        }
}

/// From 1, the fastest first: the axes, and then the loops from the last.
void number_places(Problem& problem) {
    int place = 0;
    const auto number = [&](Dim& dim) { dim.place = dim.place > 0 ? dim.place : ++place; };
    std::ranges::for_each(problem.axes, number);
    std::ranges::for_each(std::views::reverse(problem.loops), number);
}

} // namespace

bool is_convolution(const Problem& problem) {
    return problem.kind == Kind::complex_convolution || problem.kind == Kind::real_convolution;
}

bool is_real(const Problem& problem, Side side) {
    return problem.kind == (side == Side::input ? Kind::r2c : Kind::c2r) ||
           problem.kind == Kind::r2r || problem.kind == Kind::real_convolution;
}

bool has_function(const Problem& problem, Side side) {
    return !(side == Side::input ? problem.load_function : problem.store_function).empty();
}

bool changes_type(const Problem& problem) {
    return is_real(problem, Side::input) != is_real(problem, Side::output);
}

bool has_functions(const Problem& problem) {
    return has_function(problem, Side::input) || has_function(problem, Side::output);
}

int64_t function_element_bytes(const Problem& problem, Side side) {
    return side == Side::input ? problem.loaded_bytes : problem.stored_bytes;
}

Problem without_functions(Problem problem) {
    problem.load_function.clear();
    problem.store_function.clear();
    problem.loaded_bytes = problem.stored_bytes = 0;
    return problem;
}

bool is_halved(Kind kind) {
    return kind == Kind::r2c || kind == Kind::c2r || kind == Kind::real_convolution;
}

bool is_halved(const Problem& problem) { return is_halved(problem.kind); }

bool has_ranges(const Problem& problem) {
    return std::ranges::any_of(problem.axes, [](const Dim& axis) {
        return axis.read.count > 0 || axis.written.count > 0 || axis.period > 0;
    });
}

int64_t whole_length(const Problem& problem, size_t axis, Side side) {
    const Dim& dim = problem.axes[axis];
    const int64_t n = dim.period > 0 ? dim.period : dim.n;
    return axis == 0 && is_halved(problem) && !is_real(problem, side) ? n / 2 + 1 : n;
}

std::vector<Extent> extents(const Problem& problem, Side side) {
    const bool input = side == Side::input;
    std::vector<Extent> result;
    for (const Dim& axis : problem.axes) {
        const int64_t count = (input ? axis.read : axis.written).count;
        result.push_back({count > 0 ? count : whole_length(problem, result.size(), side),
                          input ? axis.in : axis.out});
    }
    for (const Dim& loop : problem.loops)
        result.push_back({loop.n, input ? loop.in : loop.out});
    return result;
}

int64_t element_bytes(const Problem& problem, Side side) {
    const bool planar = side == Side::input ? problem.planar_input : problem.planar_output;
    return scalar_bytes(problem.precision) * (planar || is_real(problem, side) ? 1 : 2);
}

int64_t span_bytes(const Problem& problem, Side side) {
    return elements_spanned(extents(problem, side)) * element_bytes(problem, side);
}

int64_t array_bytes(const Problem& problem, Side side) {
    if (!has_function(problem, side)) return span_bytes(problem, side);
    return elements_spanned(extents(problem, side)) * function_element_bytes(problem, side);
}

std::vector<Extent> filter_extents(const Problem& problem) {
    std::vector<Extent> result;
    for (const Dim& axis : problem.axes) {
        const int64_t modes = result.empty() && is_halved(problem) ? axis.n / 2 + 1 : axis.n;
        result.push_back({problem.filter == FilterForm::samples ? axis.taps : modes, axis.filter});
    }
    for (const Dim& loop : problem.loops)
        result.push_back({loop.filter == 0 ? std::min<int64_t>(loop.n, 1) : loop.n, loop.filter});
    return result;
}

int64_t filter_element_bytes(const Problem& problem) {
    const bool real = problem.filter == FilterForm::real_spectrum ||
                      (problem.filter == FilterForm::samples && is_real(problem, Side::input));
    return scalar_bytes(arithmetic_of(problem.precision)) * (real ? 1 : 2);
}

int64_t filter_bytes(const Problem& problem) {
    if (!is_convolution(problem)) return 0;
    return elements_spanned(filter_extents(problem)) * filter_element_bytes(problem);
}

Problem filter_as_input(const Problem& problem) {
    const bool samples = problem.filter == FilterForm::samples;
    const Kind real_kind = samples ? Kind::r2c : Kind::c2r;
    Problem filter{.kind = is_halved(problem) ? real_kind : Kind::c2c,
                   .precision = arithmetic_of(problem.precision),
                   .planar_input = problem.filter == FilterForm::real_spectrum};
    for (const Dim& axis : problem.axes)
        filter.axes.push_back({axis.n, axis.filter, 0, {.count = samples ? axis.taps : 0}});
    for (const Dim& loop : problem.loops)
        if (loop.filter != 0) filter.loops.push_back({loop.n, loop.filter, 0});
    return filter;
}

int64_t points(const Problem& problem) { return volume(problem.axes); }

int64_t batch(const Problem& problem) { return volume(problem.loops); }

Problem packed(Problem problem) {
    std::vector<Extent> in = extents(problem, Side::input);
    std::vector<Extent> out = extents(problem, Side::output);
    const std::vector<Extent> filter = filter_extents(problem);
    Dim next{.in = 1, .out = 1, .filter = is_convolution(problem) ? 1 : 0};
    for (size_t i = 0; i < problem.axes.size(); ++i) {
        if (problem.in_place && i == 0 && changes_type(problem)) {
            auto [real, complex] = problem.kind == Kind::r2c ? std::tie(in[0].n, out[0].n)
                                                             : std::tie(out[0].n, in[0].n);
            complex = std::max(complex, real - real / 2);
            real = saturating_product(2, complex);
        } else if (problem.in_place) {
            in[i].n = out[i].n = std::max(in[i].n, out[i].n);
        }
        Dim& axis = problem.axes[i];
        axis.in = std::exchange(next.in, saturating_product(next.in, in[i].n));
        axis.out = std::exchange(next.out, saturating_product(next.out, out[i].n));
        axis.filter = std::exchange(next.filter, saturating_product(next.filter, filter[i].n));
    }
    problem.loops.at(0).in = next.in;
    problem.loops.at(0).out = next.out;
    return problem;
}

Problem packed(Problem problem, const std::vector<int64_t>& lengths, int64_t batch) {
    problem.axes.clear();
    for (const int64_t n : lengths)
        problem.axes.push_back({n});
    problem.loops = {{batch}};
    return packed(std::move(problem));
}

Problem canonical(Problem problem) {
    simplify_ranges(problem);
    if (has_functions(problem)) number_places(problem);
    for (const Dim& axis : problem.axes)
        if (axis.n == 1) problem.scale *= lone_factor(axis.symmetry, problem.orthogonal);

    const auto tidy = [](std::vector<Dim>& dims, int fixed) {
        dims.erase(
            std::remove_if(dims.begin() + fixed, dims.end(), [](const Dim& d) { return d.n == 1; }),
            dims.end());
        std::ranges::sort(dims.begin() + fixed, dims.end(), {},
                          [](const Dim& d) { return std::tuple(d.in, d.out, d.n); });
    };
    tidy(problem.axes, is_halved(problem) ? 1 : 0);
    tidy(problem.loops, 0);

    std::vector<Dim> joined;
    for (const Dim& loop : problem.loops) {
        const auto continues = [&](int64_t Dim::* stride) {
            return loop.*stride == joined.back().n * joined.back().*stride;
        };
        if (!joined.empty() && loop.place == 0 && continues(&Dim::in) && continues(&Dim::out) &&
            continues(&Dim::filter))
            joined.back().n *= loop.n;
        else
            joined.push_back(loop);
    }
    problem.loops = std::move(joined);
    return problem;
}

} // namespace solfft
