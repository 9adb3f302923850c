#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// Where a tile lies in LDS, in elements.
struct LdsLayout {
    std::vector<int64_t> strides; ///< of each digit
    int64_t size = 0;             ///< 0 if the tile never leaves the registers
    int padded_digits = 0;
    std::vector<size_t> deals; ///< for each sweep, which of its possible_deals suits them
    /// Turns that the banks take over all of the tile's reads and writes, over the fewest possible.
    /// The deals' prices, and gaps in a row that another block sends, count as further turns.
    double conflicts = 1;
};

LdsLayout dense_layout(const Schedule& schedule);

/// The padding and the deals with the fewest bank conflicts, within `max_size` elements.
LdsLayout padded_layout(const Schedule& schedule, int64_t element_bytes, int64_t max_size);

} // namespace solfft
