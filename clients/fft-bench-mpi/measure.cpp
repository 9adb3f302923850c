#include "fft-bench-mpi/measure.h"

#include "fft-bench-mpi/fftw_mpi_peer.h"

#include <algorithm>

namespace solfft::mpi {
namespace {

/// Transposed, the spectrum has the first axis whole, as after the last of the transforms.
solfft_mpi_box choose_box(MPI_Comm comm, const Problem& problem, Side side,
                          const Settings& settings) {
    const Side spectrum = problem.kind == Kind::c2r ? Side::input : Side::output;
    const bool turned = settings.transposed && side == spectrum;
    const int last = static_cast<int>(problem.axes.size()) - 1;
    if (settings.boxes == "slabs") return box_of(comm, problem, side, Shape::slab, turned ? 1 : 0);
    if (settings.boxes == "bricks" && !turned) return box_of(comm, problem, side, Shape::brick);
    return box_of(comm, problem, side, Shape::pencil, turned ? 0 : last);
}

/// Strides that are not the default ones apply to each rank's array.
Placement place(MPI_Comm comm, const Problem& problem, Side side, const Settings& settings) {
    std::vector<int64_t> lengths;
    lengths.reserve(problem.axes.size());
    for (const Dim& axis : problem.axes)
        lengths.push_back(axis.n);
    const std::vector<Extent> given = extents(problem, side);
    const std::vector<Extent> plain = extents(packed(problem, lengths, batch(problem)), side);
    Placement placement{choose_box(comm, problem, side, settings)};
    if (std::ranges::equal(given, plain, {}, &Extent::stride, &Extent::stride)) return placement;
    for (size_t i = lengths.size(); i-- > 0;)
        placement.strides.push_back(given[i].stride);
    placement.distance = given.back().stride;
    return placement;
}

bool can_be_distributed(const Problem& problem) {
    Problem plain{.loops = problem.loops,
                  .kind = problem.kind,
                  .sign = problem.sign,
                  .precision = problem.precision,
                  .in_place = problem.in_place};
    for (const Dim& axis : problem.axes)
        plain.axes.push_back({axis.n, axis.in, axis.out});
    return problem == plain && (plain.axes.size() == 2 || plain.axes.size() == 3) &&
           (plain.kind == Kind::c2c || plain.kind == Kind::r2c || plain.kind == Kind::c2r);
}

TrialSetup set_up(MPI_Comm comm, const Problem& problem, const Settings& settings) {
    if (!can_be_distributed(problem))
        throw Error(Status::unsupported, "only plain c2c, r2c and c2r transforms of interleaved "
                                         "data in 2D or 3D can be distributed");
    TrialSetup setup{problem, place(comm, problem, Side::input, settings),
                     place(comm, problem, Side::output, settings), settings.device};
    if (settings.transport == "device") setup.transport = SOLFFT_MPI_TRANSPORT_DEVICE;
    if (settings.transport == "staged") setup.transport = SOLFFT_MPI_TRANSPORT_STAGED;
    setup.slice_bytes = settings.slice_bytes;
    return setup;
}

double over_ranks(const Communicator& comm, MPI_Op operation, double value) {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, comm.handle()),
              "combine the times");
    return value;
}

double one_run_us(const Communicator& comm, const Entrant& entrant) {
    entrant.fill();
    MPI_Barrier(comm.handle());
    const double start = MPI_Wtime();
    entrant.run();
    return 1e6 * over_ranks(comm, MPI_MAX, MPI_Wtime() - start);
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// The two take turns, run by run, after one turn to warm up.
Times time_in_turns(const Communicator& comm, Trial& trial, const std::optional<Entrant>& peer) {
    constexpr int samples = 9;
    const Entrant ours{[&] { trial.fill(); }, [&] { trial.run(); }};
    one_run_us(comm, ours);
    if (peer) one_run_us(comm, *peer);
    std::vector<double> totals, computes, exchanges, peers;
    for (int i = 0; i < samples; ++i) {
        totals.push_back(one_run_us(comm, ours));
        double compute = 0;
        double exchange = 0;
        check_call(solfft_mpi_plan_seconds(trial.plan(), &compute, &exchange));
        computes.push_back(1e6 * over_ranks(comm, MPI_SUM, compute) / comm.size());
        exchanges.push_back(1e6 * over_ranks(comm, MPI_SUM, exchange) / comm.size());
        if (peer) peers.push_back(one_run_us(comm, *peer));
    }
    return {median(totals), median(computes), median(exchanges),
            peer ? std::optional(median(peers)) : std::nullopt};
}

Memory worst_memory(const Communicator& comm, const Trial& trial) {
    std::vector<Memory> all(comm.size(), trial.memory());
    check_mpi(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all.data(), sizeof(Memory), MPI_BYTE,
                            comm.handle()),
              "collect the sizes");
    return std::ranges::max(all, {}, &Memory::shares);
}

} // namespace

Result measure(const Communicator& comm, const Problem& problem, const Settings& settings) {
    const double start = MPI_Wtime();
    Trial trial(comm, set_up(comm.handle(), problem, settings));
    Result result{.plan_ms = 1e3 * (MPI_Wtime() - start), .memory = worst_memory(comm, trial)};
    const char* text = nullptr;
    check_solfft(solfft_device_name(trial.device(), &text));
    result.device = text;
    check_call(solfft_mpi_plan_explain(trial.plan(), &text));
    result.explanation = text;
    check_call(solfft_mpi_plan_exchanges(trial.plan(), &result.exchanges));
    if (settings.check) result.verdict = trial.check();
    if (!settings.time) return result;

    std::optional<Entrant> peer;
    if (!settings.peer.empty())
        peer = plan_fftw_mpi(comm, problem, settings.transposed, settings.threads);
    result.times = time_in_turns(comm, trial, peer);
    return result;
}

} // namespace solfft::mpi
