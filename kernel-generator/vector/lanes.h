#pragma once

#include "kernel-generator/pass.h"

namespace solfft {

constexpr int64_t cpu_line_bytes = 64;

/// How the vectors of a tile meet one port.
enum class Access {
    direct,     ///< the first or last sweep moves them itself
    staged,     ///< a short loop moves them through a buffer, because each takes much code
    transposed, ///< likewise, in squares, because memory runs along a transformed dimension
};

struct LanePort {
    Access access = Access::direct;
    int run_dim = 0; ///< the dimension along which it is read or written
};

/// Which neighbouring transforms share a vector. A lane holds one complex number.
struct Lanes {
    int count = 1;
    int dim = 0; ///< not transformed; meaningless with one lane
    LanePort load, store;
    LanePort samples; ///< of a filter that the pass transforms too
    double fill = 1;  ///< the share of lanes that are within the array
    double moves = 0; ///< instructions that a vector costs on its way in and out
};

/// The cheapest way to lay up to `count` lanes across the pass. One lane if it has no loop.
Lanes choose_lanes(const Pass& pass, int count);

/// Whether a vector's worth of elements along `dim` lies in whole vectors of memory.
bool is_contiguous(const Port& port, int dim);

/// Whether neighbours along `dim` can lie on different sides of the port's fold.
bool crosses_fold(const Port& port, int dim);

/// The pass whose elements are whole vectors, each at the coordinates of its first lane.
Pass in_vectors(Pass pass, const Lanes& lanes);

} // namespace solfft
