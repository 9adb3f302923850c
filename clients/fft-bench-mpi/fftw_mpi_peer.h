#pragma once

#include "mpi/communicator.h"
#include "plan/problem.h"

namespace solfft::mpi {

/// Something to time. Both functions are collective.
struct Entrant {
    std::function<void()> fill, run;
};

/// FFTW's MPI version, with FFTW_MEASURE, on its own slabs and arrays. If `transposed`, the
/// spectrum is divided along its second axis.
Entrant plan_fftw_mpi(const Communicator& comm, const Problem& problem, bool transposed,
                      int threads);

} // namespace solfft::mpi
