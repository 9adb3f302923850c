#include "mpi/program.h"

#include "mpi/datatype.h"

#include <algorithm>
#include <cstring>

namespace solfft::mpi {
namespace {

void copy_on_host(const View& from, const View& to, const Addresses& addresses) {
    const Index& n = from.box.length;
    const int64_t bytes = from.element_bytes;
    const int64_t run = from.strides[3] == 1 && to.strides[3] == 1 ? n[3] : 1;
    const auto at = [&](const View& view, int64_t b, int64_t i, int64_t j, int64_t k) {
        const Index& s = view.strides;
        return view.address(addresses) + (b * s[0] + i * s[1] + j * s[2] + k * s[3]) * bytes;
    };
    for (int64_t b = 0; b < n[0]; ++b)
        for (int64_t i = 0; i < n[1]; ++i)
            for (int64_t j = 0; j < n[2]; ++j)
                for (int64_t k = 0; k < n[3]; k += run)
                    std::memcpy(at(to, b, i, j, k), at(from, b, i, j, k), run * bytes);
}

/// The same view with its axes renumbered in the order of memory.
View permuted(const View& view, const Order& order) {
    View result = view;
    for (int i = 0; i < axis_count; ++i) {
        result.box.length[i] = view.box.length[order[i]];
        result.strides[i] = view.strides[order[i]];
    }
    return result;
}

/// The arguments of MPI_Alltoallw for one direction.
struct Messages {
    Messages(const std::vector<View>& pieces, const Order& order, MPI_Datatype scalar)
        : buffer(pieces.front().buffer) {
        for (const View& piece : pieces) {
            const bool any = !is_empty(piece.box);
            counts.push_back(any ? 1 : 0);
            types.push_back(any ? *owned.emplace_back(datatype_of(piece, order, scalar)) : scalar);
        }
    }

    Buffer buffer;
    std::vector<int> counts;
    std::vector<MPI_Datatype> types;
    std::vector<Datatype> owned;
};

} // namespace

void Program::transform(const LocalProblem& problem, const View& from, const View& to) {
    launch(Activity::compute, problem, from, to);
    wait(Activity::compute);
}

void Program::keep(const View& from, const View& to) {
    const Box common = intersection(from.box, to.box);
    copy(from.part(common), to.part(common));
    wait(Activity::move);
}

void Program::exchange(const Party& from, const Party& to, const Order& order) {
    const std::vector<Pieces> out = stops(from.view, to.boxes, order, outbox, host_outbox);
    const std::vector<Pieces> in = stops(to.view, from.boxes, order, inbox, host_inbox);
    for (size_t i = 1; i < out.size(); ++i)
        move_all(out[i - 1], out[i]);
    // The part that stays never goes through MPI. A GPU copies it while the messages travel.
    const Box own = intersection(from.view.box, to.view.box);
    copy(permuted(from.view.part(own), order), permuted(to.view.part(own), order));
    all_to_all(out.back(), in.back(), order);
    for (size_t i = in.size() - 1; i > 0; --i)
        move_all(in[i], in[i - 1]);
    wait(Activity::move);
}

/// Where the pieces of `mine` lie at each stop between the array and MPI.
std::vector<Program::Pieces> Program::stops(const View& mine, const Distribution& theirs,
                                            const Order& order, Buffer packed,
                                            Buffer staged) const {
    Pieces pieces;
    for (int rank = 0; rank < comm_.size(); ++rank)
        pieces.push_back(
            mine.part(rank == comm_.rank() ? Box{} : intersection(mine.box, theirs[rank])));
    const auto end_to_end = [&](Buffer buffer) {
        Pieces row;
        int64_t offset = 0;
        for (const View& piece : pieces) {
            row.push_back(packed_view(buffer, piece.box, order, mine.element_bytes, offset));
            offset += row.back().span_bytes();
        }
        return row;
    };
    std::vector<Pieces> all = {pieces};
    if (transport_ != Transport::strided &&
        !std::ranges::all_of(pieces, [&](const View& piece) { return piece.is_packed(order); }))
        all.push_back(end_to_end(packed));
    if (transport_ == Transport::staged) all.push_back(end_to_end(staged));
    return all;
}

void Program::all_to_all(const Pieces& sent, const Pieces& received, const Order& order) {
    MPI_Datatype scalar = precision_ == SOLFFT_DOUBLE ? MPI_DOUBLE : MPI_FLOAT;
    for (const Pieces* pieces : {&sent, &received})
        for (const View& piece : *pieces)
            use(piece);
    const auto action = [comm = comm_.handle(), zeros = std::vector<int>(comm_.size()),
                         out = Messages(sent, order, scalar),
                         in = Messages(received, order, scalar)](const Run& run) {
        check_mpi(MPI_Alltoallw(run.addresses[out.buffer], out.counts.data(), zeros.data(),
                                out.types.data(), run.addresses[in.buffer], in.counts.data(),
                                zeros.data(), in.types.data(), comm),
                  "exchange a slice");
    };
    steps_.push_back({Activity::communicate, action});
}

void Program::move_all(const Pieces& sources, const Pieces& targets) {
    if (targets.front().buffer == host_outbox || sources.front().buffer == host_inbox)
        stage(sources, targets);
    else
        for (size_t rank = 0; rank < sources.size(); ++rank)
            copy(sources[rank], targets[rank]);
    wait(Activity::move);
}

/// Every piece is contiguous, and those that follow one another cross the bus together.
void Program::stage(const Pieces& sources, const Pieces& targets) {
    struct Transfer {
        int64_t from, to, bytes;
    };
    std::vector<Transfer> transfers;
    for (size_t rank = 0; rank < sources.size(); ++rank) {
        const Transfer next{sources[rank].offset, targets[rank].offset, sources[rank].span_bytes()};
        if (next.bytes == 0) continue;
        use(sources[rank]);
        use(targets[rank]);
        Transfer* last = transfers.empty() ? nullptr : &transfers.back();
        if (last && last->from + last->bytes == next.from && last->to + last->bytes == next.to)
            last->bytes += next.bytes;
        else
            transfers.push_back(next);
    }
    const Buffer source = sources.front().buffer;
    const Buffer target = targets.front().buffer;
    const auto send = target == host_outbox ? solfft_copy_to_host : solfft_copy_to_device;
    const auto action = [=, device = device_.handle()](const Run& run) {
        for (const auto [from, to, bytes] : transfers)
            check_solfft(
                send(device, run.addresses[target] + to, run.addresses[source] + from, bytes));
    };
    steps_.push_back({Activity::move, action});
}

void Program::copy(const View& from, const View& to) {
    if (is_empty(from.box)) return;
    use(from);
    use(to);
    if (transport_ == Transport::strided) {
        steps_.push_back(
            {Activity::move, [=](const Run& run) { copy_on_host(from, to, run.addresses); }});
    } else {
        // A transform of length 1 is a copy. For real numbers that is c2r, which drops the
        // imaginary parts, so the same array can stand in for those.
        const bool real = from.element_bytes == (precision_ == SOLFFT_DOUBLE ? 8 : 4);
        launch(Activity::move,
               {real ? SOLFFT_C2R : SOLFFT_C2C_FORWARD, precision_, 0, from.box.length,
                from.strides, to.strides, false, false, real},
               from, to);
    }
}

void Program::launch(Activity activity, const LocalProblem& problem, const View& from,
                     const View& to) {
    const solfft_plan* plan = rehearsal_ ? nullptr : device_.plan(problem);
    int64_t work_bytes = rehearsal_ ? device_.work_bytes(problem) : 0;
    if (plan) check_solfft(solfft_plan_bytes(plan, SOLFFT_BUFFER_WORK, &work_bytes));
    sizes_[local_work] = std::max(sizes_[local_work], work_bytes);
    use(from);
    use(to);
    const auto action = [=, planar = problem.planar_input](const Run& run) {
        const solfft_arguments arguments{
            .size = sizeof(solfft_arguments),
            .input = from.address(run.addresses),
            .input_imag = planar ? from.address(run.addresses) : nullptr,
            .output = to.address(run.addresses),
            .work = work_bytes > 0 ? run.addresses[local_work] : nullptr,
            .work_bytes = work_bytes,
            .stream = run.stream};
        check_solfft(solfft_execute_with(plan, &arguments));
    };
    steps_.push_back({activity, action});
}

void Program::wait(Activity activity) {
    steps_.push_back({activity, [device = device_.handle()](const Run& run) {
                          check_solfft(solfft_synchronize(device, run.stream));
                      }});
}

void Program::use(const View& view) {
    if (!is_empty(view.box))
        sizes_[view.buffer] = std::max(sizes_[view.buffer], view.offset + view.span_bytes());
}

void Program::execute(Run& run) const noexcept {
    for (const auto& [activity, action] : steps_) {
        if (run.failure && activity != Activity::communicate) continue;
        const double start = MPI_Wtime();
        try {
            action(run);
        } catch (...) {
            if (!run.failure) run.failure = std::current_exception();
        }
        (activity == Activity::compute ? run.seconds.compute : run.seconds.exchange) +=
            MPI_Wtime() - start;
    }
}

} // namespace solfft::mpi
