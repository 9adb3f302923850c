#pragma once

#include "kernel-generator/precision.h"

#include <cstdint>
#include <optional>
#include <string>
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

/// An algorithm's padding: only elements whose index is below `limit` exist. The rest read as zero.
struct Bound {
    Linear index;
    int64_t limit;
    /// If the parts are two reals on either side of the limit, how far above the index the second
    /// is.
    int64_t imaginary_gap = 0;
};

/// Hermitian storage. An element past the middle of the first axis is kept as the conjugate of its
/// mirror image in all the axes.
struct Fold {
    struct Axis {
        Linear index;
        int64_t length;
    };
    std::vector<Axis> axes;
    /// A store skips an image whose index is a multiple of half of this: it is stored unfolded too.
    int64_t period = 1;
    bool only_skips = false; ///< the port's window has a place for the images too
};

enum class Part { both, real, imaginary };

/// How an axis lies in an array that does not simply hold all of it in order. What no piece covers
/// reads as zero and is not written. On a folded axis, the index is the folded one.
struct Window {
    /// This part of the elements from `from` up to `to` lies at `slope * index + shift`.
    struct Piece {
        int64_t from, to;
        int64_t slope = 1, shift = 0;
        Part part = Part::both;
        double factor = 1; ///< on the way in, or out
        bool operator==(const Piece&) const = default;
    };
    Linear index;
    std::vector<Piece> pieces;
    int64_t count;             ///< of places along the axis
    bool holds_parts = false;  ///< the array is real, and imaginary parts lie along this axis too
    bool is_range = false;     ///< its pieces are one run of the axis, which may wrap round its end
    bool is_turned = false;    ///< it is a range that starts elsewhere, or goes round again
    bool has_segments = false; ///< tiles follow one another along it, so few of them meet an end
};

/// The user's code, which does a port's reading or writing, and what it is told of an element.
struct Function {
    std::string source;
    int64_t element_bytes; ///< in its array; 0 if not known
    Linear offset, index, batch;
};

/// How a pass finds its elements in global memory, on one side.
struct Port {
    Precision precision = Precision::f32;
    Linear strides; ///< in scalars
    Imaginary imaginary = Imaginary::offset;
    int64_t imaginary_offset = 1;
    bool aligned = false;     ///< the pointer is known to be aligned to a whole complex number
    bool read_soon = false;   ///< another block is about to load the same data
    bool also_stored = false; ///< the plan stores to the array that this port loads
    /// The array is dense, and each element lies in the LDS of the block that is to load it.
    bool in_cluster = false;
    std::vector<Bound> bounds; ///< on different axes
    std::optional<Fold> fold;
    std::vector<Window> windows; ///< on different axes
    std::optional<Function> function;
};

/// Orders dimensions by stride. One that is broadcast is the worst for threads to step along.
int64_t stride_rank(const Port& port, int dim);

/// What `weights` gives to one step of `index`, whose dimensions are those of one axis.
int64_t weight_along(const Linear& weights, const Linear& index);

/// The most that `index` comes to in an array of these lengths.
int64_t last_index(const Linear& index, const std::vector<int64_t>& lengths);

/// The dimension of a window whose axis has not been split.
std::optional<int> whole_dim(const Window& window);

/// The indices, from the first up to the second, that the longest piece of each part covers.
std::pair<int64_t, int64_t> interior_of(const Window& window);

/// Whether the array holds real numbers, whatever the pass makes of them.
bool is_real_array(const Port& port);

/// Whether it is real, and each part of every element has an address of its own.
bool places_each_part(const Port& port);

/// Whether each imaginary part comes straight after its real part.
bool has_adjacent_parts(const Port& port);

/// Whether a window takes every other place going one way, and the rest coming back, as in a DCT.
bool is_interleaved(const Window& window);
bool is_interleaved(const Port& port);

/// Whether the way there has all the real parts and the way back the others, or the reverse, as in
/// type IV. No two neighbours then belong to one element.
bool has_opposed_parts(const Window& window);

/// Whether real and imaginary parts are side by side, and stay so aligned all through the array.
bool holds_pairs(const Port& port, const std::vector<int64_t>& lengths);

/// The bytes from a port's first scalar to its last, in one plane.
int64_t span_bytes(const Port& port, const std::vector<int64_t>& lengths);

/// The same without its gaps, and with both planes.
int64_t moved_bytes(const Port& port, const std::vector<int64_t>& lengths);

/// A distance in the port's array. If a function moves its elements, they have a size of their own.
int64_t in_users_bytes(int64_t bytes, const Port& port);

/// The port's strides as such distances.
Linear byte_strides_of(const Port& port);

/// Every Linear in a port, for those who renumber or split dimensions.
std::vector<Linear*> linears_of(Port& port);

} // namespace solfft
