#include "api/request.h"
#include "api/run_check.h"
#include "runtime/explain.h"

#include <algorithm>
#include <cstring>

using namespace solfft;

struct solfft_plan {
    solfft_plan(const Problem& problem, const solfft_description& description)
        : solfft_plan(choose_plan(problem, description.device->target(), description.options),
                      description) {
        for (const Dim& axis : problem.axes)
            lengths.insert(lengths.begin(), axis.n);
    }

    solfft_plan(ChosenPlan chosen, const solfft_description& description)
        : executable(std::move(chosen.plan), description.device, description.work_owner),
          check(executable.plan()), explanation(explain(executable, chosen.origin, chosen.reason)) {
    }

    void run(const solfft_arguments& a) const {
        check(a);
        executable.run(
            {a.input, a.input_imag, a.output, a.output_imag, a.filter, a.load_user, a.store_user},
            a.work, a.stream);
    }

    Executable executable;
    RunCheck check;
    std::string explanation;
    std::vector<int64_t> lengths; ///< as the caller counts them
};

namespace {

solfft_description with_defaults(const solfft_description* description) {
    solfft_description result = description ? *description : solfft_description{};
    if (!result.device) result.device = open_device();
    return result;
}

} // namespace

solfft_status solfft_plan_create(solfft_plan** plan, solfft_kind kind, solfft_precision precision,
                                 solfft_placement placement, int rank, const int64_t* lengths,
                                 int64_t batch, const solfft_description* description) {
    return guarded(__func__, [&] {
        *non_null(plan, "plan") = nullptr;
        const solfft_description given = with_defaults(description);
        *plan = new solfft_plan(
            requested_problem(kind, precision, placement, rank, lengths, batch, given), given);
    });
}

solfft_status solfft_estimate_work_bytes(int64_t* bytes, solfft_kind kind,
                                         solfft_precision precision, solfft_placement placement,
                                         int rank, const int64_t* lengths, int64_t batch,
                                         const solfft_description* description) {
    return guarded(__func__, [&] {
        const solfft_description given = with_defaults(description);
        const Problem problem =
            requested_problem(kind, precision, placement, rank, lengths, batch, given);
        *non_null(bytes, "bytes") =
            choose_plan(problem, given.device->target(), given.options).plan.work_bytes;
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
        // Programs built before the struct grew pass a smaller size, and the rest reads as zero.
        const size_t size = non_null(arguments, "arguments")->size;
        if (size != sizeof(solfft_arguments) && size != offsetof(solfft_arguments, filter))
            throw Error(Status::invalid_argument,
                        "arguments->size is {}, but sizeof(solfft_arguments) is {} in solfft {}",
                        size, sizeof(solfft_arguments), solfft_version());
        solfft_arguments whole{};
        std::memcpy(&whole, arguments, size);
        non_null(plan, "plan")->run(whole);
    });
}

solfft_status solfft_plan_bytes(const solfft_plan* plan, solfft_buffer buffer, int64_t* bytes) {
    return guarded(__func__, [&] {
        const Plan& built = non_null(plan, "plan")->executable.plan();
        int64_t input = array_bytes(built.problem, Side::input);
        int64_t output = array_bytes(built.problem, Side::output);
        if (built.problem.in_place) input = output = std::max(input, output);
        *non_null(bytes, "bytes") = meaning_of(
            buffer, "buffer", {input, output, built.work_bytes, filter_bytes(built.problem)});
    });
}

solfft_status solfft_plan_lengths(const solfft_plan* plan, int rank, int64_t* lengths) {
    return guarded(__func__, [&] {
        if (rank != std::ssize(non_null(plan, "plan")->lengths))
            throw Error(Status::invalid_argument, "rank is {}, but the plan's is {}", rank,
                        plan->lengths.size());
        std::ranges::copy(plan->lengths, non_null(lengths, "lengths"));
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
        const KindMeaning meaning = kind_of(kind);
        const bool real = meaning.kind != Kind::c2c && meaning.kind != Kind::complex_convolution;
        int64_t& result = *non_null(fast, "fast");
        // Type I is a real transform of twice the intervals between its samples.
        if (meaning.symmetry == Symmetry::dct1)
            result = next_fast_length(std::max<int64_t>(length - 1, 1), false) + 1;
        else if (meaning.symmetry == Symmetry::dst1)
            result = next_fast_length(length + 1, false) - 1;
        else
            result = next_fast_length(length, real);
    });
}
