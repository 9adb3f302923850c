#include "common/fftw_transform.h"
#include "common/host_memory.h"
#include "fft-bench/peer.h"

namespace solfft {
namespace {

Peer plan_fftw_transform(const Problem& problem, const std::shared_ptr<Device>& device,
                         bool measure) {
    if (problem.orthogonal)
        throw Error(Status::unsupported,
                    "--compare fftw: --orthogonal is unsupported, since FFTW has no such weights");
    if (scalar_bytes(problem.precision) == 2)
        throw Error(Status::unsupported, "--compare fftw: FFTW has no 16-bit formats");
    const int threads = device->target().units;
    const auto input = allocate_host(arrays_of(problem, Side::input).bytes);
    const auto output =
        problem.in_place ? input : allocate_host(arrays_of(problem, Side::output).bytes);
    const auto plan = problem.precision == Precision::f64 ? plan_fftw<double> : plan_fftw<float>;
    Runner runner = [run = plan(problem, input.get(), output.get(), threads, measure)](
                        const Buffers& buffers, Stream) {
        run(const_cast<void*>(buffers.input), buffers.output);
    };
    return {.device = device, .runner = [runner](Workbench&) { return runner; }};
}

} // namespace

Peer plan_fftw_peer(const Problem& problem, bool measure) {
    // The cpu device has the host's memory, the wall's clock and the number of threads.
    const auto device = open_device("cpu");
    return plan_unfused(problem, device, [&](const Problem& part) {
        return plan_fftw_transform(part, device, measure);
    });
}

} // namespace solfft
