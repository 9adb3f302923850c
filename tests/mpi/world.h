#pragma once

#include "fft-bench-mpi/trial.h"

namespace solfft::mpi {

/// All the ranks. Tests make the same collective calls on each, so they expect and never assert.
const Communicator& world();

inline bool is_last_rank() { return world().rank() == world().size() - 1; }

/// What the library has asked of solfft and MPI on this rank, and what is to fail.
struct Spies {
    int64_t allocated_bytes = 0, staged_bytes = 0, launches = 0;
    int64_t collectives = 0, sent_bytes = 0, sent_to_self_bytes = 0, scattered_messages = 0;
    bool refuse_memory = false, refuse_launches = false;
    bool compile_nothing = false;      ///< plans only know the size of their work buffers
    int64_t extra_estimated_bytes = 0; ///< lets a small transform seem to need a large work buffer
};

Spies& spies();

} // namespace solfft::mpi
