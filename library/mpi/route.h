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
    /// To make an array of the plan's smaller, the phases may run in several passes, each for a
    /// part of every box of `middle`. Only the first phase may transform the axis that is cut. It
    /// then does all its work in each pass, and keeps a part of the result.
    int passes = 1, cut_axis = 0;

    Distribution middle_in(int pass) const;
    int repeats(const Phase& phase) const { return phase.axes[cut_axis] ? passes - 1 : 0; }
    int exchanges() const;
};

/// Memory is the aim only where the fastest route would take some rank past most_plan_bytes.
enum class Aim { speed, memory };

/// The route with the fewest exchanges, among those that keep every rank's memory in proportion to
/// its share. It depends on nothing but its arguments, so all ranks find the same.
Route choose_route(const Job& job, Aim aim = Aim::speed);

/// What a rank's input and output leave of three shares. A share counts as no less than the usual
/// number of slices or lines, so larger slices raise the limit.
double most_plan_bytes(const Job& job, int rank);

/// The size of one rank's slices.
int64_t slice_bytes(const Job& job, int rank);

} // namespace solfft::mpi
