#include "api/boundary.h"
#include "mpi/arguments.h"

#include <algorithm>

using namespace solfft;
using namespace solfft::mpi;

struct solfft_mpi_plan {
    std::unique_ptr<Communicator> comm;
    std::optional<DistributedPlan> local;
};

namespace {

thread_local std::array<char, 4096> last_error;

template <class Setter>
solfft_status set(const char* function, solfft_mpi_description* description, Setter setter) {
    return guarded(function, [&] { setter(*non_null(description, "description")); });
}

const DistributedPlan::Facts& facts_of(const solfft_mpi_plan* plan) {
    return non_null(plan, "plan")->local->facts();
}

Axes one_axis(int axis, const char* name, int dimensions) {
    if (axis < 0 || axis >= read_dimensions(dimensions))
        throw Error(Status::invalid_argument, "{} is {}, but the axes are 0 to {}", name, axis,
                    dimensions - 1);
    return Axes().set(axis_count - dimensions + axis);
}

void divide(solfft_mpi_box* box, MPI_Comm comm, int dimensions, const int64_t* lengths, Axes axes) {
    const auto [rank, ranks] = place_in(comm);
    const Box mine =
        balanced_box(read_lengths(dimensions, lengths, 1), process_grid(ranks, axes), rank);
    *non_null(box, "box") = {.length = {1, 1, 1}};
    std::copy(mine.start.end() - dimensions, mine.start.end(), box->start);
    std::copy(mine.length.end() - dimensions, mine.length.end(), box->length);
}

} // namespace

/// guarded() calls this. libsolfft has its own, since no other library can set its last error.
solfft_status solfft::record_exception(const char* function) noexcept {
    const Failure failure = Failure::current();
    std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, failure.text.data());
    return static_cast<solfft_status>(failure.status);
}

const char* solfft_mpi_last_error() { return last_error.data(); }

solfft_status solfft_mpi_slab(solfft_mpi_box* box, MPI_Comm comm, int dimensions,
                              const int64_t* lengths, int split_axis) {
    return guarded(__func__, [&] {
        divide(box, comm, dimensions, lengths, one_axis(split_axis, "split_axis", dimensions));
    });
}

solfft_status solfft_mpi_pencil(solfft_mpi_box* box, MPI_Comm comm, int dimensions,
                                const int64_t* lengths, int whole_axis) {
    return guarded(__func__, [&] {
        divide(box, comm, dimensions, lengths,
               space_axes(dimensions) ^ one_axis(whole_axis, "whole_axis", dimensions));
    });
}

solfft_status solfft_mpi_brick(solfft_mpi_box* box, MPI_Comm comm, int dimensions,
                               const int64_t* lengths) {
    return guarded(__func__,
                   [&] { divide(box, comm, dimensions, lengths, space_axes(dimensions)); });
}

solfft_status solfft_mpi_plan_create(solfft_mpi_plan** plan, MPI_Comm comm, solfft_kind kind,
                                     solfft_precision precision, solfft_placement placement,
                                     int dimensions, const int64_t* lengths, int64_t batch,
                                     const solfft_mpi_box* input, const solfft_mpi_box* output,
                                     const solfft_mpi_description* description) {
    return guarded(__func__, [&] {
        using enum Communicator::Task;
        if (plan) *plan = nullptr;
        const solfft_mpi_description defaults;
        const solfft_mpi_description& given = description ? *description : defaults;
        auto made = std::make_unique<solfft_mpi_plan>(std::make_unique<Communicator>(comm));
        const Communicator& ranks = *made->comm;

        std::vector<Request> requests;
        ranks.together(own, [&] {
            non_null(plan, "plan");
            requests.assign(ranks.size(), read_request(kind, precision, placement, dimensions,
                                                       lengths, batch, input, output, given));
        });
        check_mpi(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, requests.data(), sizeof(Request),
                                MPI_BYTE, ranks.handle()),
                  "collect the boxes");
        std::optional<Job> job;
        ranks.together(common, [&] { job.emplace(requests); });
        ranks.together(own, [&] { check_no_overlap(*job, ranks.rank()); });
        ranks.together(common, [&] { check_no_hole(*job); });
        made->local.emplace(ranks, *job, given.local);
        *plan = made.release();
    });
}

solfft_status solfft_mpi_plan_destroy(solfft_mpi_plan* plan) {
    return guarded(__func__, [&] { delete plan; });
}

solfft_status solfft_mpi_execute(solfft_mpi_plan* plan, const void* input, void* output,
                                 void* stream) {
    return guarded(__func__, [&] {
        place_in(non_null(plan, "plan")->comm->handle());
        plan->local->execute(input, output, stream);
    });
}

solfft_status solfft_mpi_plan_bytes(const solfft_mpi_plan* plan, solfft_mpi_memory memory,
                                    int64_t* bytes) {
    return guarded(__func__, [&] {
        const auto& facts = facts_of(plan);
        *non_null(bytes, "bytes") = meaning_of(
            memory, "memory",
            {facts.input_bytes, facts.output_bytes, facts.device_bytes, facts.staging_bytes});
    });
}

solfft_status solfft_mpi_plan_exchanges(const solfft_mpi_plan* plan, int* count) {
    return guarded(__func__, [&] { *non_null(count, "count") = facts_of(plan).exchanges; });
}

solfft_status solfft_mpi_plan_seconds(const solfft_mpi_plan* plan, double* compute,
                                      double* exchange) {
    return guarded(__func__, [&] {
        *non_null(compute, "compute") = facts_of(plan).last_run.compute;
        *non_null(exchange, "exchange") = facts_of(plan).last_run.exchange;
    });
}

solfft_status solfft_mpi_plan_explain(const solfft_mpi_plan* plan, const char** text) {
    return guarded(__func__, [&] { *non_null(text, "text") = facts_of(plan).explanation.c_str(); });
}

solfft_status solfft_mpi_description_create(solfft_mpi_description** description) {
    return guarded(__func__, [&] {
        *non_null(description, "description") = nullptr;
        *description = new solfft_mpi_description;
    });
}

solfft_status solfft_mpi_description_destroy(solfft_mpi_description* description) {
    return guarded(__func__, [&] { delete description; });
}

solfft_status solfft_mpi_description_set_device(solfft_mpi_description* description,
                                                const solfft_device* device) {
    return set(__func__, description, [&](solfft_mpi_description& d) {
        d.local.device = device ? short_name(device) : "";
    });
}

solfft_status solfft_mpi_description_set_layout(solfft_mpi_description* description, int dimensions,
                                                const int64_t* input_strides,
                                                int64_t input_distance,
                                                const int64_t* output_strides,
                                                int64_t output_distance) {
    return set(__func__, description, [&](solfft_mpi_description& d) {
        const auto read = [&](const int64_t* strides) {
            return std::vector(strides, strides ? strides + read_dimensions(dimensions) : nullptr);
        };
        d.input = {read(input_strides), input_distance};
        d.output = {read(output_strides), output_distance};
    });
}

solfft_status solfft_mpi_description_set_transport(solfft_mpi_description* description,
                                                   solfft_mpi_transport transport) {
    return set(__func__, description, [&](solfft_mpi_description& d) {
        d.local.transport = meaning_of<std::optional<Transport>>(
            transport, "transport", {std::nullopt, Transport::device, Transport::staged});
    });
}

solfft_status solfft_mpi_description_set_scale(solfft_mpi_description* description, double scale) {
    return set(__func__, description, [&](solfft_mpi_description& d) { d.terms.scale = scale; });
}

solfft_status solfft_mpi_description_set_may_overwrite_input(solfft_mpi_description* description,
                                                             int allowed) {
    return set(__func__, description,
               [&](solfft_mpi_description& d) { d.terms.may_overwrite_input = allowed != 0; });
}

solfft_status solfft_mpi_description_set_slice_bytes(solfft_mpi_description* description,
                                                     int64_t bytes) {
    return set(__func__, description, [&](solfft_mpi_description& d) {
        d.terms.slice_bytes = non_negative(bytes, "bytes");
    });
}
