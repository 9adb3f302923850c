#pragma once

#include "mpi/job.h"

namespace solfft::mpi {

/// One trip over the grid, a slice at a time: gather the slice from the ranks that hold it,
/// transform it, and scatter it. Where the array before or after the phase has the phase's own
/// boxes, the transform reads or writes that array itself.
struct Phase {
    Axes axes;          ///< transformed, and so whole in every box
    Distribution boxes; ///< of the complex grid
    bool gathers = false, scatters = false;
};

/// Where the grid rests between phases.
enum class Home { input, output, own_array };

/// One array is enough between all the phases: of three, the second works in it in place.
struct Route {
    std::vector<Phase> phases;
    Distribution middle;
    Home home = Home::output;

    int exchanges() const;
};

/// The route with the fewest exchanges, among those that keep every rank's memory in proportion to
/// its share. It depends on nothing but the job, so all ranks find the same.
Route choose_route(const Job& job);

/// The size of one rank's slices.
int64_t slice_bytes(const Job& job, int rank);

} // namespace solfft::mpi
