#include "c_plan.h"

#include "support/parallel.h"

#include <ranges>

namespace solfft {
namespace {

struct Columns {
    std::vector<int64_t> n, in, out, filter, taps;
};

Columns columns_of(const auto& dims) {
    Columns columns;
    for (const Dim& dim : dims) {
        columns.n.push_back(dim.n);
        columns.in.push_back(dim.in);
        columns.out.push_back(dim.out);
        columns.filter.push_back(dim.filter);
        columns.taps.push_back(dim.taps > 0 ? dim.taps : dim.n);
    }
    return columns;
}

Dim first_loop(const Problem& problem) {
    return problem.loops.empty() ? Dim{1, 0, 0} : problem.loops[0];
}

solfft_kind c_kind_of(Symmetry symmetry) {
    return static_cast<solfft_kind>(SOLFFT_DCT_I + static_cast<int>(symmetry) - 1);
}

solfft_kind c_kind_of(const Problem& problem) {
    const bool real = is_real(problem, Side::input);
    if (problem.correlates) return real ? SOLFFT_REAL_CORRELATION : SOLFFT_COMPLEX_CORRELATION;
    if (is_convolution(problem)) return real ? SOLFFT_REAL_CONVOLUTION : SOLFFT_COMPLEX_CONVOLUTION;
    if (problem.kind == Kind::r2r) return c_kind_of(problem.axes[0].symmetry);
    if (problem.kind != Kind::c2c) return real ? SOLFFT_R2C : SOLFFT_C2R;
    return problem.sign == Sign::forward ? SOLFFT_C2C_FORWARD : SOLFFT_C2C_BACKWARD;
}

void describe_range(solfft_description* d, const Problem& problem, Side side) {
    std::vector<int64_t> firsts, counts;
    for (size_t axis = problem.axes.size(); axis-- > 0;) {
        const Dim& dim = problem.axes[axis];
        firsts.push_back((side == Side::input ? dim.read : dim.written).first);
        counts.push_back(extents(problem, side)[axis].n);
    }
    ok((side == Side::input ? solfft_description_set_input_range
                            : solfft_description_set_output_range)(d, std::ssize(counts),
                                                                   firsts.data(), counts.data()));
}

void describe_fusion(solfft_description* d, const Problem& problem) {
    if (has_ranges(problem))
        for (const Side side : {Side::input, Side::output})
            describe_range(d, problem, side);
    if (problem.kind == Kind::r2r) {
        std::vector<solfft_kind> kinds;
        for (const Dim& axis : problem.axes | std::views::reverse)
            kinds.push_back(c_kind_of(axis.symmetry));
        ok(solfft_description_set_axis_kinds(d, std::ssize(kinds), kinds.data()));
        ok(solfft_description_set_orthogonal(d, problem.orthogonal));
    }
    if (is_convolution(problem)) {
        const std::array forms{SOLFFT_FILTER_SPECTRUM, SOLFFT_FILTER_REAL_SPECTRUM,
                               SOLFFT_FILTER_SAMPLES};
        const std::vector<int64_t> taps = columns_of(problem.axes | std::views::reverse).taps;
        const std::vector<int64_t> distances = columns_of(problem.loops).filter;
        ok(solfft_description_set_filter(d, forms.at(static_cast<size_t>(problem.filter)),
                                         std::ssize(taps), taps.data()));
        ok(solfft_description_set_filter_distances(d, std::ssize(distances), distances.data()));
    }
    if (!problem.load_function.empty())
        ok(solfft_description_set_load_function(d, problem.load_function.c_str(),
                                                problem.loaded_bytes));
    if (!problem.store_function.empty())
        ok(solfft_description_set_store_function(d, problem.store_function.c_str(),
                                                 problem.stored_bytes));
}

} // namespace

void ok(solfft_status status) {
    if (status != SOLFFT_SUCCESS) throw std::runtime_error(solfft_last_error());
}

testing::AssertionResult refused(solfft_status status, std::string_view words,
                                 solfft_status expected) {
    const std::string_view text = solfft_last_error();
    if (status == expected && text.find(words) != std::string_view::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << status << ", last error: " << text;
}

Description new_description() {
    solfft_description* description = nullptr;
    ok(solfft_description_create(&description));
    return {description, solfft_description_destroy};
}

Description description_of(const Problem& problem) {
    Description description = new_description();
    solfft_description* d = description.get();
    const Columns axes = columns_of(problem.axes | std::views::reverse);
    const Columns loops = columns_of(problem.loops | std::views::drop(1));
    const Dim first = first_loop(problem);
    ok(solfft_description_set_layout(d, std::ssize(axes.n), axes.in.data(), first.in,
                                     axes.out.data(), first.out));
    ok(solfft_description_set_loops(d, std::ssize(loops.n), loops.n.data(), loops.in.data(),
                                    loops.out.data()));
    ok(solfft_description_set_storage(d, problem.planar_input ? SOLFFT_PLANAR : SOLFFT_INTERLEAVED,
                                      problem.planar_output ? SOLFFT_PLANAR : SOLFFT_INTERLEAVED));
    ok(solfft_description_set_scale(d, problem.scale));
    ok(solfft_description_set_may_overwrite_input(d, problem.may_overwrite_input));
    describe_fusion(d, problem);
    return description;
}

solfft_status create_plan(solfft_plan** plan, const Problem& problem,
                          const solfft_description* description) {
    const std::array precisions = {SOLFFT_HALF, SOLFFT_BFLOAT16, SOLFFT_SINGLE, SOLFFT_DOUBLE};
    const std::vector<int64_t> lengths = columns_of(problem.axes | std::views::reverse).n;
    return solfft_plan_create(
        plan, c_kind_of(problem), precisions.at(static_cast<size_t>(problem.precision)),
        problem.in_place ? SOLFFT_IN_PLACE : SOLFFT_OUT_OF_PLACE, std::ssize(lengths),
        lengths.data(), first_loop(problem).n, description);
}

CPlan::CPlan(const Problem& problem, const solfft_description* description) : problem_(problem) {
    solfft_plan* plan = nullptr;
    ok(create_plan(&plan, problem, description));
    plan_.reset(plan, solfft_plan_destroy);
}

int64_t CPlan::bytes(solfft_buffer buffer) const {
    int64_t result = -1;
    ok(solfft_plan_bytes(get(), buffer, &result));
    return result;
}

std::string CPlan::explanation() const {
    const char* text = nullptr;
    ok(solfft_plan_explain(get(), &text));
    return text;
}

solfft_arguments arguments_of(const Buffers& buffers, Stream stream) {
    return {.size = sizeof(solfft_arguments),
            .input = buffers.input,
            .input_imag = buffers.input_imag,
            .output = buffers.output,
            .output_imag = buffers.output_imag,
            .stream = stream,
            .filter = buffers.filter};
}

Runner CPlan::runner(void* work) const {
    return [*this, work](const Buffers& buffers, Stream stream) {
        solfft_arguments arguments = arguments_of(buffers, stream);
        arguments.work = work;
        arguments.work_bytes = work ? bytes(SOLFFT_BUFFER_WORK) : 0;
        ok(solfft_execute_with(get(), &arguments));
    };
}

testing::AssertionResult CPlan::is_right(const InputOptions& input) const {
    Workbench bench(test_device());
    const Verdict verdict = Reference(problem_, input).check(runner(), bench);
    if (verdict.passed()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << describe(verdict) << "\n"
                                       << spell(problem_) << "\n"
                                       << explanation();
}

void expect_right(const std::vector<Problem>& problems, const InputOptions& input) {
    parallel_for(problems.size(), [&](size_t i) {
        try {
            EXPECT_TRUE(CPlan(problems[i]).is_right(input));
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what() << "\n" << spell(problems[i]);
        }
    });
}

Problem of_kind(Kind kind, Precision precision, bool in_place) {
    return {.kind = kind,
            .sign = kind == Kind::c2r ? Sign::backward : Sign::forward,
            .precision = precision,
            .in_place = in_place};
}

Problem dense(const Problem& base, std::vector<int64_t> lengths, int64_t batch) {
    std::ranges::reverse(lengths);
    return packed(base, lengths, batch);
}

} // namespace solfft
