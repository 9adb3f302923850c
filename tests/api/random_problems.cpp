#include "random_problems.h"

#include "c_plan.h"
#include "plan/segments.h"
#include "search/planner.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <bit>

namespace solfft {
namespace {

int64_t draw_smooth_length(int64_t most) {
    for (int64_t n = 1;;) {
        const int64_t factor = std::array{2, 2, 2, 3, 3, 5, 7, 11, 13}[draw(0, 8)];
        if (n * factor > most) return n;
        n *= factor;
    }
}

/// As likely in one octave as in the next, and smooth half of the time.
int64_t draw_length(int64_t most) {
    const int64_t limit = std::min(most, int64_t{2} << draw(0, std::bit_width<uint64_t>(most)));
    return one_in(2) ? draw(limit / 2 + 1, limit) : draw_smooth_length(limit);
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

void draw_ranges(Problem& problem) {
    for (size_t axis = 0; axis < problem.axes.size(); ++axis)
        for (const Side side : {Side::input, Side::output}) {
            if (one_in(2)) continue;
            const int64_t n = whole_length(problem, axis, side);
            const bool may_wrap = axis > 0 || !is_halved(problem) || is_real(problem, side);
            Range& range =
                side == Side::input ? problem.axes[axis].read : problem.axes[axis].written;
            range.count = draw(1, n);
            if (one_in(2)) range.first = may_wrap ? draw(1 - n, n - 1) : draw(0, n - range.count);
        }
}

void draw_filter(Problem& problem, std::optional<FilterForm> form = {}) {
    problem.correlates = one_in(3);
    problem.filter = form ? *form : static_cast<FilterForm>(draw(0, 2));
    for (Dim& axis : problem.axes)
        if (problem.filter == FilterForm::samples) axis.taps = one_in(2) ? axis.n : draw(1, axis.n);
    const std::vector<Extent> held = filter_extents(problem);
    int64_t stride = 1;
    for (size_t axis = 0; axis < problem.axes.size(); ++axis)
        problem.axes[axis].filter = std::exchange(stride, stride * held[axis].n);
    for (Dim& loop : problem.loops)
        if (one_in(2)) loop.filter = std::exchange(stride, stride * loop.n + draw(0, 1));
}

/// A plain copy, which finds its element from the index and the batch, and so checks those too.
std::string copying_function(const Problem& problem, Side side) {
    const std::vector<Extent> dims = extents(problem, side);
    std::string text = "__device__ long long offset_of(element at) {\n long long offset = 0;\n";
    for (size_t i = 0; i < dims.size(); ++i) {
        const bool is_axis = i < problem.axes.size();
        const auto [n, stride] = dims[is_axis ? i : dims.size() + problem.axes.size() - 1 - i];
        text += fmt::format(" offset += at.{0} % {1} * {2}, at.{0} /= {1};\n",
                            is_axis ? "index" : "batch", n, stride);
    }
    text += " return offset == at.offset && at.index == 0 && at.batch == 0 ? offset : -1;\n}\n";
    const bool fetches = one_in(2);
    // The forms that a long function gets on an NVIDIA card.
    for (const char* form : {"LOOPS", "APART"})
        if (one_in(2))
            text += fmt::format("#define SOLFFT_{}_{} 1\n", side == Side::input ? "LOAD" : "STORE",
                                form);
    if (fetches)
        text +=
            "__device__ long long fetch(const void*, element at, void*) { return offset_of(at); }";
    constexpr std::string_view load = R"(
__device__ {0} load(const void* in, element at, void*{1}) {{
    {0} value = {{}};
    constexpr int parts = sizeof value / sizeof(real);
    if ({2} != at.offset) return value;
    for (int i = 0; i < parts; ++i) ((real*)&value)[i] = ((const real*)in)[parts * at.offset + i];
    return value;
}})";
    constexpr std::string_view store = R"(
__device__ void store(void* out, element at, {0} value, void*{1}) {{
    constexpr int parts = sizeof value / sizeof(real);
    if ({2} != at.offset) return;
    for (int i = 0; i < parts; ++i) ((real*)out)[parts * at.offset + i] = ((real*)&value)[i];
}})";
    return text + fmt::format(fmt::runtime(side == Side::input ? load : store),
                              is_real(problem, side) ? "real" : "complex",
                              fetches ? ", long long fetched" : "",
                              fetches ? "fetched" : "offset_of(at)");
}

void draw_symmetries(Problem& problem) {
    problem.orthogonal = one_in(3);
    for (Dim& axis : problem.axes)
        axis.symmetry = static_cast<Symmetry>(draw(axis.n > 1 ? 1 : 2, 8));
}

/// For a problem that has its layout.
void draw_functions(Problem& problem, int each_one_in) {
    const bool is_wide = problem.precision == arithmetic_of(problem.precision);
    if (is_wide && !problem.planar_input && one_in(each_one_in))
        problem.load_function = copying_function(problem, Side::input);
    if (is_wide && !problem.planar_output && one_in(each_one_in))
        problem.store_function = copying_function(problem, Side::output);
    if (problem.in_place || one_in(2)) {
        problem.loaded_bytes = element_bytes(problem, Side::input);
        problem.stored_bytes = element_bytes(problem, Side::output);
    }
}

/// Not far below `most`: a power of two, a smooth length or seldom any.
int64_t draw_usual_length(int64_t most) {
    if (one_in(3)) return static_cast<int64_t>(std::bit_floor<uint64_t>(most));
    return one_in(6) ? draw(most / 2 + 1, most) : std::max<int64_t>(2, draw_smooth_length(most));
}

} // namespace

int64_t draw(int64_t least, int64_t most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

bool one_in(int n) { return draw(1, n) == n; }

Problem draw_problem(Kind kind, int64_t max_points) {
    using enum Precision;
    Problem problem =
        of_kind(kind, std::array{f32, f32, f32, f64, f64, f64, f16, bf16}[draw(0, 7)], one_in(3));
    if (problem.kind == Kind::c2c && one_in(2)) problem.sign = Sign::backward;
    if (problem.in_place) {
        problem.planar_input = problem.planar_output =
            !is_halved(problem) && kind != Kind::r2r && one_in(4);
    } else {
        problem.planar_input = !is_real(problem, Side::input) && one_in(5);
        problem.planar_output = !is_real(problem, Side::output) && one_in(5);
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
    return problem;
}

void draw_layout(Problem& problem) {
    std::vector<int64_t> in, out;
    std::vector<Extent> inputs = extents(problem, Side::input);
    std::vector<Extent> outputs = extents(problem, Side::output);
    if (!problem.in_place) {
        in = draw_strides(inputs);
        out = draw_strides(outputs);
        if (one_in(10)) in[draw(0, in.size() - 1)] = draw(0, 3); // inputs may overlap
    } else {
        int64_t& reals = (problem.kind == Kind::r2c ? inputs : outputs)[0].n;
        if (changes_type(problem)) reals = (reals + 1) / 2;
        for (size_t d = 0; d < inputs.size(); ++d)
            inputs[d].n = std::max(inputs[d].n, outputs[d].n);
        in = out = draw_strides(inputs, changes_type(problem));
        std::vector<int64_t>& real = problem.kind == Kind::r2c ? in : out;
        for (size_t d = 1; d < real.size() && changes_type(problem); ++d)
            real[d] *= 2;
    }
    size_t d = 0;
    for (auto* dims : {&problem.axes, &problem.loops})
        for (Dim& dim : *dims) {
            dim.in = in[d];
            dim.out = out[d++];
        }
}

Problem draw_fused_problem(int64_t max_points, int functions_one_in) {
    Problem problem = draw_problem(static_cast<Kind>(draw(0, 5)), max_points);
    if (problem.kind == Kind::r2r) draw_symmetries(problem);
    if (problem.kind < Kind::r2r || one_in(2)) draw_ranges(problem);
    if (is_convolution(problem)) draw_filter(problem);
    draw_layout(problem);
    draw_functions(problem, functions_one_in);
    return problem;
}

Problem draw_convolution_by_samples(int64_t max_points) {
    Problem problem =
        draw_problem(one_in(2) ? Kind::complex_convolution : Kind::real_convolution, max_points);
    if (problem.loops.empty()) problem.loops = {{draw(1, 40), 0, 0}};
    if (one_in(2)) draw_ranges(problem);
    draw_filter(problem, FilterForm::samples);
    draw_layout(problem);
    draw_functions(problem, 4);
    return problem;
}

std::pair<Problem, Problem> draw_segmented_convolution(int64_t max_points) {
    const bool wants_long_rows = one_in(2); // which a small LDS has to split
    while (true) {
        Problem problem = draw_convolution_by_samples(max_points);
        for (Dim& axis : problem.axes)
            if (!one_in(4)) axis.taps = 1 + (axis.taps - 1) / draw(2, 20);
        Problem segmented = canonical(problem);
        for (size_t axis = 0; axis < segmented.axes.size(); ++axis) {
            Dim& dim = segmented.axes[axis];
            if (dim.n < 4 || one_in(4)) continue;
            dim.period = dim.n;
            const int64_t least = dim.taps + (problem.in_place ? dim.n : 2);
            dim.n = next_fast_length(least + draw_length(dim.n), axis == 0 && is_halved(problem));
        }
        const int64_t count = count_segments(segmented);
        const bool is_as_wanted = wants_long_rows ? count > 1 && segmented.axes[0].n > 256
                                                  : count > 0 && segmented != canonical(problem);
        if (is_as_wanted && count * points(segmented) < 8 * max_points) return {problem, segmented};
    }
}

Problem draw_usual_problem(int64_t max_points, int64_t batch_points) {
    using enum Precision;
    Problem problem = of_kind(one_in(4) ? Kind::r2r : static_cast<Kind>(draw(0, 5)),
                              std::array{f32, f32, f32, f32, f64, f64, f16}[draw(0, 6)], one_in(3));
    int64_t bits = draw(5, std::bit_width<uint64_t>(max_points) - 1);
    for (int64_t left = one_in(2) ? 1 : draw(2, 3); left > 0; --left) {
        const int64_t share = left == 1 ? bits : draw(1, bits - left + 1);
        problem.axes.push_back({draw_usual_length(int64_t{1} << share), 0, 0});
        bits -= share;
    }
    problem.loops = {{std::max<int64_t>(1, batch_points / points(problem)) + draw(0, 2), 0, 0}};
    if (problem.kind == Kind::r2r) draw_symmetries(problem);
    if (problem.kind == Kind::r2r && !one_in(3))
        for (Dim& axis : problem.axes)
            axis.symmetry = problem.axes[0].symmetry;
    if (one_in(4)) draw_ranges(problem);
    if (is_convolution(problem)) draw_filter(problem);
    if (one_in(5))
        draw_layout(problem);
    else
        problem = packed(problem);
    draw_functions(problem, 3);
    return problem;
}

Problem draw_problem_with_long_functions(int64_t max_points) {
    const Kind kind = one_in(2) ? Kind::r2r : static_cast<Kind>(draw(0, 2));
    std::vector lengths{draw_smooth_length(max_points)};
    if (one_in(2)) {
        lengths[0] = draw_smooth_length(128);
        lengths.push_back(draw_smooth_length(max_points / lengths[0]));
    }
    Problem problem = packed(of_kind(kind, Precision::f32, false), lengths, draw(1, 3));
    for (Dim& axis : problem.axes)
        if (kind == Kind::r2r) axis.symmetry = static_cast<Symmetry>(draw(1, 8));
    problem.load_function =
        "#define SOLFFT_LOAD_LOOPS 1\n" + copying_function(problem, Side::input);
    problem.store_function =
        "#define SOLFFT_STORE_LOOPS 1\n" + copying_function(problem, Side::output);
    problem.loaded_bytes = element_bytes(problem, Side::input);
    problem.stored_bytes = element_bytes(problem, Side::output);
    return problem;
}

} // namespace solfft
