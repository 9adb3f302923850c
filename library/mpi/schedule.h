#pragma once

#include "mpi/program.h"
#include "mpi/route.h"

namespace solfft::mpi {

/// Adds this rank's steps in one phase and pass to `program`, and returns the number of rounds.
int64_t schedule_phase(const Job& job, const Route& route, size_t phase, int pass, int rank,
                       const LocalDevice& device, Transport transport, Program& program);

} // namespace solfft::mpi
