#pragma once

#include "kernel-generator/precision.h"

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace solfft {

/// The elements of an axis that an array holds: `count` of them from `first`, round the end if need
/// be, stored in rising order. The others are zero in an input and unwanted in an output.
struct Range {
    int64_t first = 0;
    int64_t count = 0; ///< 0 for all
    auto operator<=>(const Range&) const = default;
};

/// The real-to-real transforms, as FFTW defines them.
enum class Symmetry { none, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

/// One loop over the data: `n` steps, moving `in` and `out` elements at each. An element is a real
/// number on the real side of a real transform, and a complex number everywhere else.
struct Dim {
    int64_t n, in, out;
    Range read = {}, written = {};      ///< of an axis; on the complex side, of its n / 2 + 1
    Symmetry symmetry = Symmetry::none; ///< of an axis in r2r
    int64_t filter = 0;                 ///< the filter's stride; 0 for a loop that shares it
    int64_t taps = 0;                   ///< a filter's samples along an axis
    /// Where it stood before canonical() sorted it, for the index and batch of user functions.
    int place = 0;
    /// If not 0, the true length of a convolution's axis, along which its ranges lie. It is
    /// computed in segments of n points (plan/segments.h).
    int64_t period = 0;
    auto operator<=>(const Dim&) const = default;
};

/// The convolutions are circular. Linear ones are those with padding (runtime/convolution.h).
enum class Kind { c2c, r2c, c2r, r2r, complex_convolution, real_convolution };

/// A filter is in the precision of the arithmetic. Its spectrum is as c2c or r2c would give it.
enum class FilterForm { spectrum, real_spectrum, samples };

/// What to compute. It holds no pointer, device or tuning, so it can key any cache.
struct Problem {
    /// Transformed, fastest first. In a real transform the first is the halved one: its `n` is the
    /// real length, and the complex side has n / 2 + 1 elements.
    std::vector<Dim> axes;
    std::vector<Dim> loops; ///< repeated; a batch is just one of these
    Kind kind = Kind::c2c;
    Sign sign = Sign::forward; ///< backward for c2r; only c2c has the choice
    Precision precision = Precision::f32;
    bool in_place = false;
    bool planar_input = false; ///< real and imaginary parts in two arrays
    bool planar_output = false;
    bool may_overwrite_input = false;
    double scale = 1;
    bool orthogonal = false; ///< r2r weighs its end points so that its matrix is, up to a scale
    bool correlates = false; ///< a convolution takes the conjugate of its filter's spectrum
    FilterForm filter = FilterForm::spectrum;
    std::string load_function = {}, store_function = {}; ///< the user's source text, or empty
    int64_t loaded_bytes = 0, stored_bytes = 0; ///< of an element in their arrays; 0 if not known
    auto operator<=>(const Problem&) const = default;
};

enum class Side { input, output };

/// One loop of one side: `n` elements, `stride` apart.
struct Extent {
    int64_t n, stride;
};

/// The axes and then the loops of one side, each counted as it is stored there.
std::vector<Extent> extents(const Problem& problem, Side side);

/// The length of an axis on one side, before its Range is taken.
int64_t whole_length(const Problem& problem, size_t axis, Side side);

bool is_real(const Problem& problem, Side side);
bool is_convolution(const Problem& problem);

/// Whether one side is real and the other complex.
bool changes_type(const Problem& problem);

bool has_function(const Problem& problem, Side side);
bool has_functions(const Problem& problem);
/// The size of the elements that one side's function loads or stores; 0 if that is not known.
int64_t function_element_bytes(const Problem& problem, Side side);
Problem without_functions(Problem problem);

/// Whether the spectrum keeps only n / 2 + 1 elements of the first axis.
bool is_halved(Kind kind);
bool is_halved(const Problem& problem);

/// Whether either array holds only part of an axis, or a transform takes only a segment of one.
bool has_ranges(const Problem& problem);

/// The size of one side's elements. Planar data has this much in each of its two arrays.
int64_t element_bytes(const Problem& problem, Side side);

/// The bytes from one side's first element to the end of its last, in each of its arrays.
int64_t span_bytes(const Problem& problem, Side side);

/// The same in the type that a load or store function gives the array; 0 if that is not known.
int64_t array_bytes(const Problem& problem, Side side);

/// extents, element_bytes and span_bytes for a convolution's filter. A loop that shares it has the
/// length 1.
std::vector<Extent> filter_extents(const Problem& problem);
int64_t filter_element_bytes(const Problem& problem);
int64_t filter_bytes(const Problem& problem);

/// A problem whose input is a convolution's filter, and whose output has no strides yet. A real
/// spectrum is the real plane of planar data.
Problem filter_as_input(const Problem& problem);

/// The points of one transform.
int64_t points(const Problem& problem);

/// The number of transforms.
int64_t batch(const Problem& problem);

/// `problem`, which needs its kind and placement set, with packed axes of these lengths (fastest
/// first) and one loop. In-place real rows are padded to 2 (n / 2 + 1).
Problem packed(Problem problem, const std::vector<int64_t>& lengths, int64_t batch);

/// The same for the axes and the first loop that it has. In place, a row has room for either side.
/// The filter's axes are packed too.
Problem packed(Problem problem);

/// Gives equal work one spelling: no axis or loop of length 1 but a halved axis, loops joined where
/// they can be, both in order of input stride. Recipes number the axes of this form.
Problem canonical(Problem problem);

/// Throws Status::invalid_argument, naming the argument, unless the problem can be computed.
void validate(const Problem& problem);

} // namespace solfft
