#pragma once

#include "kernel-generator/generator.h"
#include "kernel-generator/lds_layout.h"
#include "kernel-generator/vector/lanes.h"

namespace solfft {

/// A pass as a CPU runs it. Its schedule is a GPU's, of elements that are vectors; a thread's
/// scratch memory stands for LDS, and loops for the threads of a block.
struct VectorSchedule {
    explicit VectorSchedule(const TunedPass& given);

    TunedPass tuned;
    Lanes lanes;
    Pass vectors;
    Schedule schedule;
    LdsLayout layout;
    int64_t staged_size = 0; ///< vectors in the buffer of ports that are not met directly
    int64_t store_place = 0; ///< where the results start in that buffer
    int64_t kept_size = 0;   ///< vectors after that buffer, for the spectrum of a FilterPass

    /// Its FilterPass, which has the same scratch.
    std::optional<VectorSchedule> filter_pass() const;

    /// The tile's extent in each dimension at a port, in vectors.
    std::vector<int64_t> extents(bool at_store) const;
    /// Where that box lies in the staging buffer. The last entry is its size.
    Linear staged_strides(bool at_store) const;
    int64_t vector_bytes() const { return 2 * scalar_bytes(vectors.arithmetic()) * lanes.count; }
    int64_t scratch_bytes() const {
        return (layout.size + staged_size + kept_size) * vector_bytes();
    }
    /// Loops over the whole tile: the sweeps, and those that stage it.
    int64_t loops() const;
};

} // namespace solfft
