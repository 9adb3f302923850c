#include "common/fftw_transform.h"
#include "common/host_memory.h"
#include "fft-bench/peer.h"

namespace solfft {

Peer plan_fftw_peer(const Problem& problem, bool measure) {
    if (scalar_bytes(problem.precision) == 2)
        throw Error(Status::unsupported, "--compare fftw: FFTW has no 16-bit formats");
    // The cpu device has the host's memory, the wall's clock and the number of threads.
    const auto device = open_device("cpu");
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

} // namespace solfft
