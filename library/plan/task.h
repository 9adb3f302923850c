#pragma once

#include "kernel-generator/pass.h"
#include "plan/problem.h"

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
    enum class Work { c2c, r2c, c2r, convolution };

    /// Of each dimension; the real length for a halved axis. The first `numbered` of them are
    /// those that recipes name, and the problem's loops follow.
    std::vector<int64_t> lengths;
    int numbered = 0;
    std::vector<int> axes; ///< those still to be transformed, fastest first; a halved one is first
    Work work = Work::c2c;
    Sign sign = Sign::forward;
    End in, out;
    bool may_overwrite_input = false;
    std::optional<Multiply> filter; ///< the middle of a convolution
    std::optional<int> outermost;   ///< Pass::outermost

    bool is_real() const { return work == Work::r2c || work == Work::c2r; }
    Precision arithmetic() const { return arithmetic_of(in.port.precision); }

    /// `lengths`, with a halved axis as the complex side has it.
    std::vector<int64_t> complex_lengths() const;

    /// The coordinate along one dimension.
    Linear unit(int dim) const;
};

/// The whole of a canonical problem.
Task root_task(const Problem& problem);

std::vector<Linear*> linears_of(End& end);

/// A real port as a complex one: neighbours along `dim` are a real and an imaginary part.
Port as_pairs(Port real, int dim);

/// Whether each stride clears all that the smaller ones span, starting from `inner` scalars.
bool nests(std::vector<Extent> extents, int64_t inner);

} // namespace solfft
