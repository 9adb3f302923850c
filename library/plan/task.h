#pragma once

#include "kernel-generator/pass.h"
#include "plan/problem.h"
#include "support/arithmetic.h"

namespace solfft {

/// An array that passes read or write. Which buffer holds it is decided last of all.
struct Array {
    /// Whose strides it has. A temporary is dense.
    enum class Home { input, output, temporary };
    Home home = Home::temporary;
    int64_t bytes = 0; ///< in each plane
};

/// One end of a task.
struct End {
    Array array;
    Port port;
    std::vector<Stage> stages; ///< run after loading, or before storing
};

/// A problem as the rules see it: what is left to do between two arrays.
struct Task {
    /// Of each dimension; the real length for a halved axis. The first `numbered` of them are
    /// those that recipes name, and the problem's loops follow.
    std::vector<int64_t> lengths;
    int numbered = 0;
    std::vector<int> axes; ///< those still to be transformed, fastest first; a halved one is first
    Kind kind = Kind::c2c; ///< r2r only while several axes are left; a lone one is a DFT
    Sign sign = Sign::forward;
    End in, out;
    bool may_overwrite_input = false;
    std::optional<Stage> filter;      ///< the middle of a convolution: the user's, or Bluestein's
    std::vector<int> group_loops;     ///< Pass::group_loops
    std::vector<Symmetry> symmetries; ///< of each axis, in r2r
    bool orthogonal = false;
    /// Axes of a DCT or DST that transform complex values, as a DFT between two `Flanks`.
    std::vector<int> flanked;

    bool is_halved() const { return solfft::is_halved(kind); }
    bool is_flanked(int axis) const { return contains(flanked, axis); }
    bool has_flanks() const;
    /// Whether its filter is still to be transformed, which only a lone pass can do.
    bool has_samples() const;
    /// Whether a rule above it has split an axis, and so added a dimension.
    bool is_split() const { return numbered > std::ssize(symmetries); }
    bool is_in_cluster() const { return in.port.in_cluster || out.port.in_cluster; }
    Precision arithmetic() const { return arithmetic_of(in.port.precision); }

    /// `lengths`, with a halved axis as the complex side has it.
    std::vector<int64_t> complex_lengths() const;

    /// The coordinate along one dimension.
    Linear unit(int dim) const;
};

/// The whole of a canonical problem.
Task root_task(const Problem& problem);

std::vector<Linear*> linears_of(End& end);

/// Those of both ends and of the filter.
std::vector<Linear*> linears_of(Task& task);

/// Whether each stride clears all that the smaller ones span, starting from `inner` scalars.
bool nests(std::vector<Extent> extents, int64_t inner);

} // namespace solfft
