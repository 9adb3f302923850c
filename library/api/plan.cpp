#include "api/boundary.h"
#include "api/description.h"
#include "api/run_check.h"
#include "runtime/explain.h"

#include <algorithm>

using namespace solfft;

struct solfft_plan {
    solfft_plan(ChosenPlan chosen, std::shared_ptr<Device> device, WorkOwner owner)
        : executable(std::move(chosen.plan), std::move(device), owner), check(executable.plan()),
          explanation(explain(executable, chosen.origin, chosen.reason)) {}

    void run(const solfft_arguments& a) const {
        check(a);
        executable.run({a.input, a.input_imag, a.output, a.output_imag}, a.work, a.stream);
    }

    Executable executable;
    RunCheck check;
    std::string explanation;
};

namespace {

std::pair<Kind, Sign> kind_of(solfft_kind kind) {
    return meaning_of<std::pair<Kind, Sign>>(kind, "kind",
                                             {{Kind::c2c, Sign::forward},
                                              {Kind::c2c, Sign::backward},
                                              {Kind::r2c, Sign::forward},
                                              {Kind::c2r, Sign::backward}});
}

/// Gives `problem` its lengths, which are fastest first, and the description's layout.
Problem laid_out(Problem problem, const std::vector<int64_t>& lengths, int64_t batch,
                 const solfft_description& description) {
    const Problem& given = description.problem;
    problem = packed(problem, lengths, batch);
    if (!given.axes.empty()) {
        if (given.axes.size() != lengths.size())
            throw Error(Status::invalid_argument,
                        "rank is {}, but the description's layout has rank {}", lengths.size(),
                        given.axes.size());
        for (size_t i = 0; i < lengths.size(); ++i)
            problem.axes[i] = {lengths[i], given.axes[i].in, given.axes[i].out};
        problem.loops = {{batch, description.input_distance, description.output_distance}};
    }
    problem.loops.insert(problem.loops.end(), given.loops.begin(), given.loops.end());
    return problem;
}

solfft_description with_defaults(const solfft_description* description) {
    solfft_description result = description ? *description : solfft_description{};
    if (!result.device) result.device = open_device();
    return result;
}

ChosenPlan choose(solfft_kind kind, solfft_precision precision, solfft_placement placement,
                  int rank, const int64_t* lengths, int64_t batch,
                  const solfft_description& description) {
    using enum Precision;
    Problem problem = description.problem;
    std::tie(problem.kind, problem.sign) = kind_of(kind);
    problem.precision = meaning_of(precision, "precision", {f32, f64, f16, bf16});
    problem.in_place = meaning_of(placement, "placement", {false, true});
    std::vector<int64_t> fastest_first = read_array(lengths, "lengths", rank, "rank");
    std::ranges::reverse(fastest_first);
    problem = laid_out(problem, fastest_first, non_negative(batch, "batch"), description);
    return choose_plan(problem, description.device->target(), description.options);
}

} // namespace

solfft_status solfft_plan_create(solfft_plan** plan, solfft_kind kind, solfft_precision precision,
                                 solfft_placement placement, int rank, const int64_t* lengths,
                                 int64_t batch, const solfft_description* description) {
    return guarded(__func__, [&] {
        *non_null(plan, "plan") = nullptr;
        const solfft_description given = with_defaults(description);
        *plan = new solfft_plan(choose(kind, precision, placement, rank, lengths, batch, given),
                                given.device, given.work_owner);
    });
}

solfft_status solfft_estimate_work_bytes(int64_t* bytes, solfft_kind kind,
                                         solfft_precision precision, solfft_placement placement,
                                         int rank, const int64_t* lengths, int64_t batch,
                                         const solfft_description* description) {
    return guarded(__func__, [&] {
        const solfft_description given = with_defaults(description);
        *non_null(bytes, "bytes") =
            choose(kind, precision, placement, rank, lengths, batch, given).plan.work_bytes;
    });
}

solfft_status solfft_plan_destroy(solfft_plan* plan) {
    return guarded(__func__, [&] { delete plan; });
}

solfft_status solfft_execute(const solfft_plan* plan, const void* input, void* output,
                             void* stream) {
    return guarded(__func__, [&] {
        non_null(plan, "plan")->run({.input = input, .output = output, .stream = stream});
    });
}

solfft_status solfft_execute_with(const solfft_plan* plan, const solfft_arguments* arguments) {
    return guarded(__func__, [&] {
        // When the struct grows, the older sizes stay valid and the new members read as zero.
        if (non_null(arguments, "arguments")->size != sizeof(solfft_arguments))
            throw Error(Status::invalid_argument,
                        "arguments->size is {}, but sizeof(solfft_arguments) is {} in solfft {}",
                        arguments->size, sizeof(solfft_arguments), solfft_version());
        non_null(plan, "plan")->run(*arguments);
    });
}

solfft_status solfft_plan_bytes(const solfft_plan* plan, solfft_buffer buffer, int64_t* bytes) {
    return guarded(__func__, [&] {
        const Plan& built = non_null(plan, "plan")->executable.plan();
        int64_t input = span_bytes(built.problem, Side::input);
        int64_t output = span_bytes(built.problem, Side::output);
        if (built.problem.in_place) input = output = std::max(input, output);
        *non_null(bytes, "bytes") = meaning_of(buffer, "buffer", {input, output, built.work_bytes});
    });
}

solfft_status solfft_plan_explain(const solfft_plan* plan, const char** text) {
    return guarded(__func__,
                   [&] { *non_null(text, "text") = non_null(plan, "plan")->explanation.c_str(); });
}

solfft_status solfft_next_fast_length(solfft_kind kind, int64_t length, int64_t* fast) {
    return guarded(__func__, [&] {
        if (length < 1 || length > int64_t{1} << 52)
            throw Error(Status::invalid_argument, "length is {}, but it must be 1 to 2^52", length);
        *non_null(fast, "fast") = next_fast_length(length, kind_of(kind).first != Kind::c2c);
    });
}
