#pragma once

#include "kernel-generator/precision.h"
#include "kernel-generator/tables.h"

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace solfft {

/// A weight for each dimension. Summed over an element's coordinates it gives an address or index.
using Linear = std::vector<int64_t>;

/// Where an element's imaginary part is.
enum class Imaginary {
    offset, ///< Port::imaginary_offset scalars after the real part
    plane,  ///< at the same place in a second array
    absent, ///< nowhere: it reads as zero and is not written
};

/// Only elements whose index is below `limit` are in memory. The rest read as zero.
struct Bound {
    Linear index;
    int64_t limit;
};

/// Hermitian storage. An element past the middle of the first axis is kept as the conjugate of its
/// mirror image in all the axes.
struct Fold {
    struct Axis {
        Linear index;
        int64_t length, stride;
    };
    std::vector<Axis> axes;
    /// A store skips an image whose index is a multiple of half of this: it is stored unfolded too.
    int64_t period = 1;
};

/// How a pass finds its elements in global memory, on one side.
struct Port {
    Precision precision = Precision::f32;
    Linear strides; ///< in scalars
    Imaginary imaginary = Imaginary::offset;
    int64_t imaginary_offset = 1;
    bool aligned = false;   ///< the pointer is known to be aligned to a whole complex number
    bool read_soon = false; ///< another pass loads what is stored here
    std::optional<Bound> bound;
    std::optional<Fold> fold;
};

/// The DFT along one dimension, as one Stockham step for each factor.
struct Transform {
    int dim;
    Sign sign;
    std::vector<int> factors;
    int threads = 0; ///< AxisTuning::threads
};

/// Changes a dimension's length. New elements are zero.
struct Resize {
    int dim;
    int64_t length;
};

/// Combines the elements k and n - k of a dimension.
struct Mirror {
    enum class Kind {
        separate, ///< the DFT of n pairs of reals becomes the n + 1 values of their real DFT
        combine,  ///< the reverse, times two
        unfold,   ///< n / 2 + 1 values become all n of a Hermitian spectrum
    };
    int dim;
    Kind kind;
    int64_t n;
};

/// Multiplies by exp(sign 2 pi i a b / n), which joins the two halves of a split length.
struct Twiddle {
    int64_t n;
    Sign sign;
    Linear a, b;
};

/// Multiplies by the entries of a table.
struct Multiply {
    Series series;
    Linear index;
};

struct Scale {
    double factor;
};

/// Moves the elements of a dimension into Rader's order as a pass begins, or back as it ends.
struct Permute {
    int dim;
    RaderOrder order;
};

/// The product in Rader's convolution. It also takes in the first input and makes the first output.
struct RaderProduct {
    int dim;
    RaderSpectrum spectrum;
};

using Stage =
    std::variant<Transform, Resize, Mirror, Twiddle, Multiply, Scale, Permute, RaderProduct>;

/// One trip through memory. Each block loads a tile, runs the stages on it and stores it. A tile
/// spans every transformed dimension, and part of the others.
struct Pass {
    std::vector<int64_t> lengths; ///< of each dimension as loaded
    Port load, store;
    std::vector<Stage> stages;
    /// A dimension that is never tiled and that blocks step through last. Two passes that have it
    /// in common can share a launch.
    std::optional<int> outermost;

    Precision arithmetic() const { return arithmetic_of(load.precision); }
};

/// Brings `lengths` from before `stage` to after it.
void update_lengths(std::vector<int64_t>& lengths, const Stage& stage);

std::vector<int64_t> stored_lengths(const Pass& pass);

/// Whether each dimension is transformed, and so lies whole in a tile.
std::vector<bool> transformed_dims(const Pass& pass);

/// The bytes from a port's first scalar to its last, in one plane.
int64_t span_bytes(const Port& port, const std::vector<int64_t>& lengths);

/// Every Linear in a port or a stage, for those who renumber or split dimensions.
std::vector<Linear*> linears_of(Port& port);
std::vector<Linear*> linears_of(Stage& stage);

/// Joins loops that continue one another in every Linear. The outer is left with length 1, so that
/// no dimension changes its number.
void join_loops(std::vector<int64_t>& lengths, const std::vector<bool>& is_loop,
                const std::vector<Linear*>& linears);

/// The same work with neighbouring loops joined into one, so that tiles can cross their ends.
Pass with_loops_joined(Pass pass);

} // namespace solfft
