#include "c_plan.h"

#include "support/parallel.h"

#include <ranges>

namespace solfft {
namespace {

struct Columns {
    std::vector<int64_t> n, in, out;
};

Columns columns_of(const auto& dims) {
    Columns columns;
    for (const Dim& dim : dims) {
        columns.n.push_back(dim.n);
        columns.in.push_back(dim.in);
        columns.out.push_back(dim.out);
    }
    return columns;
}

Dim first_loop(const Problem& problem) {
    return problem.loops.empty() ? Dim{1, 0, 0} : problem.loops[0];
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
    return description;
}

solfft_status create_plan(solfft_plan** plan, const Problem& problem,
                          const solfft_description* description) {
    const std::array kinds = {problem.sign == Sign::forward ? SOLFFT_C2C_FORWARD
                                                            : SOLFFT_C2C_BACKWARD,
                              SOLFFT_R2C, SOLFFT_C2R};
    const std::array precisions = {SOLFFT_HALF, SOLFFT_BFLOAT16, SOLFFT_SINGLE, SOLFFT_DOUBLE};
    const std::vector<int64_t> lengths = columns_of(problem.axes | std::views::reverse).n;
    return solfft_plan_create(plan, kinds.at(static_cast<size_t>(problem.kind)),
                              precisions.at(static_cast<size_t>(problem.precision)),
                              problem.in_place ? SOLFFT_IN_PLACE : SOLFFT_OUT_OF_PLACE,
                              std::ssize(lengths), lengths.data(), first_loop(problem).n,
                              description);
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
            .stream = stream};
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
