#pragma once

#include "mpi/view.h"

#include <mpi.h>

#include <memory>

namespace solfft::mpi {

using Datatype = std::shared_ptr<MPI_Datatype>;

/// A committed type, one of which is all of `view`, in `order`, from the start of its buffer. MPI 3
/// counts in ints, so the view's size and offset go into the type, which has no count over
/// `max_count`.
Datatype datatype_of(const View& view, const Order& order, MPI_Datatype scalar,
                     int max_count = 1 << 30);

} // namespace solfft::mpi
