#include "mpi/distributed_plan.h"

#include "mpi/schedule.h"
#include "support/arithmetic.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft::mpi {
namespace {

constexpr int64_t buffer_alignment = 256;
constexpr std::array device_scratch = {gathered, transformed, outbox, inbox, local_work};
constexpr std::array host_scratch = {host_outbox, host_inbox};

int64_t total_bytes(const Sizes& sizes, std::span<const Buffer> buffers) {
    int64_t total = 0;
    for (const Buffer buffer : buffers)
        total += round_up(sizes[buffer], buffer_alignment);
    return total;
}

void lay_out(const Sizes& sizes, std::span<const Buffer> buffers, void* memory,
             Addresses& addresses) {
    for (size_t i = 0; i < buffers.size(); ++i)
        addresses[buffers[i]] =
            static_cast<std::byte*>(memory) + total_bytes(sizes, buffers.first(i));
}

std::string explain_phase(const Job& job, const Phase& phase, int rank, int64_t rounds) {
    std::vector<int> axes;
    for (int axis = 0; axis < job.dimensions; ++axis)
        if (phase.axes[axis_count - job.dimensions + axis]) axes.push_back(axis);
    return fmt::format("{}transform {} {} of {}{}, in {} round{}\n",
                       phase.gathers ? "gather, " : "", axes.size() == 1 ? "axis" : "axes",
                       fmt::join(axes, " "), to_text(phase.boxes[rank], job.dimensions),
                       phase.scatters ? ", scatter" : "", rounds, rounds == 1 ? "" : "s");
}

std::string explain_memory(const Job& job, const Route& route, Transport transport) {
    constexpr std::array homes = {"the input", "the output", "an array of the plan's"};
    constexpr std::array transports = {"the arrays as they lie", "device buffers",
                                       "copies on the host"};
    std::string text;
    if (route.phases.size() > 1)
        text =
            fmt::format("between phases the data is in {}\n", homes[static_cast<int>(route.home)]);
    if (route.passes > 1)
        text +=
            fmt::format("the phases run in {} passes, each for a part of {}\n", route.passes,
                        route.cut_axis == 0
                            ? "the batch"
                            : fmt::format("axis {}", route.cut_axis - axis_count + job.dimensions));
    if (route.exchanges() > 0)
        text += fmt::format("MPI is given {}\n", transports[static_cast<int>(transport)]);
    return text;
}

} // namespace

DistributedPlan::DistributedPlan(const Communicator& comm, const Job& job,
                                 const LocalOptions& options)
    : comm_(comm), terms_(job) {
    // Whether the fastest route fits depends on every rank's device and transport.
    int fits = 0;
    comm.together(Communicator::Task::slow, [&] {
        device_.emplace(options.device);
        schedule(job, Aim::speed, options, /*rehearsal=*/true);
        fits = facts_.device_bytes + facts_.staging_bytes <= most_plan_bytes(job, comm.rank());
    });
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_MIN, comm.handle()),
              "agree on a route");
    comm.together(Communicator::Task::slow, [&] {
        schedule(job, fits ? Aim::speed : Aim::memory, options, /*rehearsal=*/false);
        middle_ = device_->allocate(middle_bytes_);
        scratch_ = device_->allocate(facts_.device_bytes - middle_bytes_);
        staging_.resize(facts_.staging_bytes);
    });
}

void DistributedPlan::schedule(const Job& job, Aim aim, const LocalOptions& options,
                               bool rehearsal) {
    const int rank = comm_.rank();
    const Route route = choose_route(job, aim);
    const Transport transport = options.transport.value_or(device_->transport());
    phases_.clear();
    facts_ = {.exchanges = route.exchanges()};
    facts_.explanation = fmt::format("rank {} of {}, on {}\n", rank, comm_.size(), device_->name());
    std::vector<int64_t> rounds(route.phases.size());
    for (int pass = 0; pass < route.passes; ++pass)
        for (size_t i = 0; i < route.phases.size(); ++i) {
            Program& program =
                phases_.emplace_back(comm_, *device_, transport, job.precision, rehearsal);
            rounds[i] += schedule_phase(job, route, i, pass, rank, *device_, transport, program);
        }
    for (size_t i = 0; i < route.phases.size(); ++i)
        facts_.explanation += explain_phase(job, route.phases[i], rank, rounds[i]);
    facts_.explanation += explain_memory(job, route, transport);

    without_gaps_ = true;
    const auto bytes_of = [&](const Spread& side) {
        const int64_t elements = span(side.boxes[rank].length, side.strides[rank]);
        without_gaps_ &= elements == volume(side.boxes[rank]);
        return elements * job.element_bytes(side.real);
    };
    facts_.input_bytes = bytes_of(job.input);
    facts_.output_bytes = bytes_of(job.output);
    if (job.in_place)
        facts_.input_bytes = facts_.output_bytes =
            std::max(facts_.input_bytes, facts_.output_bytes);
    size_buffers(!job.in_place && without_gaps_ && route.home != Home::output);
}

void DistributedPlan::size_buffers(bool output_is_idle_at_first) {
    const int64_t first_scratch = total_bytes(phases_[0].sizes(), device_scratch);
    borrows_output_ =
        output_is_idle_at_first && first_scratch + buffer_alignment <= facts_.output_bytes;
    middle_bytes_ = 0;
    int64_t scratch = 0;
    for (const Program& phase : phases_) {
        const Sizes& sizes = phase.sizes();
        middle_bytes_ = std::max(middle_bytes_, sizes[middle_array]);
        facts_.staging_bytes = std::max(facts_.staging_bytes, total_bytes(sizes, host_scratch));
        if (&phase != &phases_.front() || !borrows_output_)
            scratch = std::max(scratch, total_bytes(sizes, device_scratch));
    }
    facts_.device_bytes = middle_bytes_ + scratch;
}

void DistributedPlan::check_arrays(const void* input, const void* output) const {
    const auto check = [&](const char* name, const void* pointer, int64_t bytes) {
        const auto address = reinterpret_cast<uintptr_t>(pointer);
        if (bytes > 0 && address == 0)
            throw Error(Status::invalid_argument, "{} is null, but must hold {} bytes", name,
                        bytes);
        if (bytes > 0 && address % terms_.element_bytes(true) != 0)
            throw Error(Status::invalid_argument, "{} is at {:#x}, but must be aligned to {} bytes",
                        name, address, terms_.element_bytes(true));
        return address;
    };
    const uintptr_t in = check("input", input, facts_.input_bytes);
    const uintptr_t out = check("output", output, facts_.output_bytes);
    if (facts_.input_bytes == 0 || facts_.output_bytes == 0) return;
    if (terms_.in_place && in != out)
        throw Error(Status::invalid_argument,
                    "input and output differ, but the plan is SOLFFT_IN_PLACE");
    // Arrays with gaps may lie in each other's gaps.
    const bool overlap =
        without_gaps_ && in < out + facts_.output_bytes && out < in + facts_.input_bytes;
    if (!terms_.in_place && (in == out || overlap))
        throw Error(Status::invalid_argument,
                    "output overlaps input, but the plan is SOLFFT_OUT_OF_PLACE");
}

void DistributedPlan::execute(const void* input, void* output, void* stream) {
    comm_.together(Communicator::Task::own, [&] {
        check_arrays(input, output);
        check_solfft(solfft_synchronize(device_->handle(), stream));
    });
    Run run{.stream = stream};
    run.addresses[input_array] = static_cast<std::byte*>(const_cast<void*>(input));
    run.addresses[output_array] = static_cast<std::byte*>(output);
    run.addresses[middle_array] = static_cast<std::byte*>(middle_.get());
    for (const Program& phase : phases_) {
        void* scratch = scratch_.get();
        if (&phase == &phases_.front() && borrows_output_) {
            size_t room = facts_.output_bytes;
            std::align(buffer_alignment, 0, scratch = output, room);
        }
        lay_out(phase.sizes(), device_scratch, scratch, run.addresses);
        lay_out(phase.sizes(), host_scratch, staging_.data(), run.addresses);
        phase.execute(run);
    }
    facts_.last_run = run.seconds;
    comm_.together(Communicator::Task::own, [&] {
        if (run.failure) std::rethrow_exception(run.failure);
    });
}

} // namespace solfft::mpi
