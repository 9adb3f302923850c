#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// Where a tile lies in LDS, in elements.
struct LdsLayout {
    std::vector<int64_t> strides; ///< of each digit
    int64_t size = 0;             ///< 0 if the tile never leaves the registers
    /// Turns that the banks take over all of the tile's reads and writes, over the fewest possible.
    double conflicts = 1;
};

LdsLayout dense_layout(const Schedule& schedule);

/// The padding with the fewest bank conflicts that keeps the tile within `max_size` elements.
LdsLayout padded_layout(const Schedule& schedule, int64_t element_bytes, int64_t max_size);

} // namespace solfft
