#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

namespace solfft::mpi {

/// Every grid has four axes here, slowest first: the batch and three in space. In 2D the first of
/// those three has a length of 1.
constexpr int axis_count = 4, last_axis = 3;
using Index = std::array<int64_t, axis_count>;
using Axes = std::bitset<axis_count>;
/// The axes as they lie in memory, slowest first.
using Order = std::array<int, axis_count>;
constexpr Order row_major = {0, 1, 2, 3};

/// The axes that a grid of 2 or 3 dimensions is transformed along.
inline Axes space_axes(int dimensions) { return dimensions == 2 ? 0b1100 : 0b1110; }

/// An empty box is all zeros, so that equal sets of elements compare equal.
struct Box {
    Index start{}, length{};
    bool operator==(const Box&) const = default;
};

/// A box for each rank.
using Distribution = std::vector<Box>;

int64_t volume(const Box& box);

inline bool is_empty(const Box& box) { return volume(box) == 0; }

Box intersection(const Box& a, const Box& b);

/// The axes that no box divides.
Axes whole_axes(const Distribution& boxes, const Index& grid);

/// Into how many parts to cut each of `axes`, as evenly as the factors of `ranks` allow.
Index process_grid(int ranks, Axes axes);

/// One rank's box when each axis is cut into `parts`, whose lengths differ by at most one.
Box balanced_box(const Index& grid, const Index& parts, int rank);

/// Cuts `box` into slices of at most `max_volume`, as far as that leaves the axes `whole`.
std::vector<Box> slices(const Box& box, Axes whole, int64_t max_volume);

Index packed_strides(const Index& length, const Order& order = row_major);

/// The elements from an array's first to its last, gaps included.
int64_t span(const Index& length, const Index& strides);

/// As the user knows it, such as "[0, 4) x [2, 9)".
std::string to_text(const Box& box, int dimensions);

} // namespace solfft::mpi
