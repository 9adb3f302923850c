#pragma once

#include "kernel-generator/code.h"
#include "kernel-generator/schedule.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// Neighbouring tiles of columns. A tile has too little of each row for memory to deliver it at
/// full speed, but a slab has enough. So each tile's block prefetches some rows of the whole slab.
struct Slab {
    struct Rows {
        int64_t pitch; ///< bytes
        int64_t count;
    };

    int along;              ///< the dimension of the columns
    Linear byte_strides;    ///< of every dimension
    std::vector<Rows> rows; ///< nested, the closest first
    int64_t row_bytes;
    int64_t run_bytes; ///< that one tile has of a row, at each end
    int64_t ends = 1;  ///< 2 if the tiles work inwards from both ends of a row
    int64_t tiles;

    int64_t row_count() const;
    int64_t tile_bytes() const { return row_count() * run_bytes * ends; }
};

/// None unless the pass loads narrow columns, and consecutive blocks take neighbouring ones.
std::optional<Slab> slab_of(const Pass& pass, const Schedule& schedule);

/// Asks L2 for the rows that fall to this tile.
void prefetch_rows(const Slab& slab, const Schedule& schedule, const Index& tile, Code& code,
                   Unit& unit);

} // namespace solfft
