#include "fft-bench-mpi/fftw_mpi_peer.h"

#include "common/host_memory.h"
#include "common/scalars.h"
#include "fft-bench-mpi/trial.h"

#include <fftw3-mpi.h>

namespace solfft::mpi {
namespace {

template <class Real>
struct FftwMpi;

#define SOLFFT_FFTW_MPI(Real, prefix)                                                              \
    template <>                                                                                    \
    struct FftwMpi<Real> {                                                                         \
        using Complex = prefix##complex;                                                           \
        static void start(int threads) {                                                           \
            prefix##init_threads();                                                                \
            prefix##mpi_init();                                                                    \
            prefix##plan_with_nthreads(threads);                                                   \
        }                                                                                          \
        static constexpr auto local_size = prefix##mpi_local_size_many_transposed;                 \
        static constexpr auto plan_c2c = prefix##mpi_plan_many_dft;                                \
        static constexpr auto plan_r2c = prefix##mpi_plan_many_dft_r2c;                            \
        static constexpr auto plan_c2r = prefix##mpi_plan_many_dft_c2r;                            \
        static constexpr auto execute = prefix##execute;                                           \
        static constexpr auto destroy_plan = prefix##destroy_plan;                                 \
    }

SOLFFT_FFTW_MPI(float, fftwf_);
SOLFFT_FFTW_MPI(double, fftw_);

template <class Real>
Entrant plan_fftw_as(const Communicator& comm, const Problem& problem, bool transposed,
                     int threads) {
    using F = FftwMpi<Real>;
    F::start(threads);
    const bool to_real = problem.kind == Kind::c2r;
    const auto lengths = grid_of(problem, to_real ? Side::output : Side::input);
    const auto spectrum = grid_of(problem, to_real ? Side::input : Side::output);
    const auto rank = static_cast<int>(lengths.size());
    ptrdiff_t unused = 0;
    const int64_t scalars = 2 * F::local_size(rank, spectrum.data(), batch(problem),
                                              FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK,
                                              comm.handle(), &unused, &unused, &unused, &unused);
    std::shared_ptr<void> input;
    std::shared_ptr<void> output;
    comm.together(Communicator::Task::own, [&] {
        input = allocate_host(scalars * sizeof(Real));
        output = problem.in_place ? input : allocate_host(scalars * sizeof(Real));
    });

    unsigned flags = FFTW_MEASURE;
    if (transposed) flags |= to_real ? FFTW_MPI_TRANSPOSED_IN : FFTW_MPI_TRANSPOSED_OUT;
    const auto plan_with = [&]<class In, class Out>(auto function, In*, Out*, auto... sign) {
        return function(rank, lengths.data(), batch(problem), FFTW_MPI_DEFAULT_BLOCK,
                        FFTW_MPI_DEFAULT_BLOCK, static_cast<In*>(input.get()),
                        static_cast<Out*>(output.get()), comm.handle(), sign..., flags);
    };
    Real* const real = nullptr;
    typename F::Complex* const complex = nullptr;
    auto* const made =
        problem.kind == Kind::c2c
            ? plan_with(F::plan_c2c, complex, complex, static_cast<int>(problem.sign))
            : (to_real ? plan_with(F::plan_c2r, complex, real)
                       : plan_with(F::plan_r2c, real, complex));
    if (!made) throw Error(Status::unsupported, "FFTW's MPI version has no plan for this problem");
    const std::shared_ptr<std::remove_pointer_t<decltype(made)>> plan(made, F::destroy_plan);
    return {.fill =
                [input, scalars] {
                    for (int64_t i = 0; i < scalars; ++i)
                        static_cast<Real*>(input.get())[i] = noise(1, i);
                },
            .run = [plan, output] { F::execute(plan.get()); }};
}

} // namespace

Entrant plan_fftw_mpi(const Communicator& comm, const Problem& problem, bool transposed,
                      int threads) {
    return (problem.precision == Precision::f64
                ? plan_fftw_as<double>
                : plan_fftw_as<float>)(comm, problem, transposed, threads);
}

} // namespace solfft::mpi
