#pragma once

#include "kernel-generator/precision.h"

#include <compare>
#include <cstdint>
#include <vector>

namespace solfft {

/// One loop over the data: `n` steps, moving `in` and `out` elements at each. An element is a real
/// number on the real side of a real transform, and a complex number everywhere else.
struct Dim {
    int64_t n, in, out;
    auto operator<=>(const Dim&) const = default;
};

enum class Kind { c2c, r2c, c2r };

/// What to compute. It holds no pointer, device or tuning, so it can key any cache.
struct Problem {
    /// Transformed, fastest first. In a real transform the first is the halved one: its `n` is the
    /// real length, and the complex side has n / 2 + 1 elements.
    std::vector<Dim> axes;
    std::vector<Dim> loops; ///< repeated; a batch is just one of these
    Kind kind = Kind::c2c;
    Sign sign = Sign::forward; ///< forward for r2c, backward for c2r
    Precision precision = Precision::f32;
    bool in_place = false;
    bool planar_input = false; ///< real and imaginary parts in two arrays
    bool planar_output = false;
    bool may_overwrite_input = false;
    double scale = 1;
    auto operator<=>(const Problem&) const = default;
};

enum class Side { input, output };

/// One loop of one side: `n` elements, `stride` apart.
struct Extent {
    int64_t n, stride;
};

/// The axes and then the loops of one side, the halved axis counted as it is stored there.
std::vector<Extent> extents(const Problem& problem, Side side);

bool is_real(const Problem& problem, Side side);

/// The size of one side's elements. Planar data has this much in each of its two arrays.
int64_t element_bytes(const Problem& problem, Side side);

/// The bytes from one side's first element to the end of its last, in each of its arrays.
int64_t span_bytes(const Problem& problem, Side side);

/// The points of one transform.
int64_t points(const Problem& problem);

/// The number of transforms.
int64_t batch(const Problem& problem);

/// `problem`, which needs its kind and placement set, with packed axes of these lengths (fastest
/// first) and one loop. In-place real rows are padded to 2 (n / 2 + 1).
Problem packed(Problem problem, const std::vector<int64_t>& lengths, int64_t batch);

/// Gives equal work one spelling: no axis or loop of length 1 but a halved axis, loops joined where
/// they can be, both in order of input stride. Recipes number the axes of this form.
Problem canonical(Problem problem);

/// Throws Status::invalid_argument, naming the argument, unless the problem can be computed.
void validate(const Problem& problem);

} // namespace solfft
