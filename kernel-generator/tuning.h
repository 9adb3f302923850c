#pragma once

#include <compare>
#include <vector>

namespace solfft {

/// How one axis of a tile is transformed.
struct AxisTuning {
    /// The radix of each step. For a complex length n (half of an even real length) they multiply
    /// to n; or to n - 1, for Rader's algorithm; or to 2n - 1 or more, for Bluestein's.
    std::vector<int> factors;
    /// Threads that share one transform (a map's tpt). With 0, butterflies are dealt to all the
    /// threads of the block in turn, whichever transform they belong to.
    int threads = 0;
    /// The step that pairs k with n - k, in a real transform or a DCT, shares a sweep with the
    /// radix step beside it. A thread then holds two butterflies, unless there is only one.
    bool joined_mirror = false;
    auto operator<=>(const AxisTuning&) const = default;
};

/// The choices that change a pass's speed and rounding, and never its meaning.
struct Tuning {
    std::vector<AxisTuning> axes; ///< fastest axis first; none for a pass that only moves data
    int tile = 0;                 ///< transforms in a block (tpb); with `threads`, 0 for a default
    int threads = 0;              ///< threads in a block (wgs)
    bool direct_load = true;      ///< the first step reads global memory, not a copy in LDS
    bool direct_store = true;     ///< the last step writes global memory
    bool half_lds = false;        ///< exchange real parts, then imaginary parts, in half the LDS
    bool twiddles_in_lds = false; ///< copy the large twiddle's table to LDS (use_3steps)
    bool buffer_instructions = false; ///< AMD's buffer loads and stores; nothing elsewhere
    bool derived_twiddles = false; ///< look up two twiddles a butterfly and multiply for the rest
    bool streaming = false;        ///< tell the cache that the data is touched once
    int joined_points = 0;   ///< steps on different axes share one exchange up to this many points
    int resident_blocks = 0; ///< blocks that the compiler must fit on a unit; 0 leaves it free
    auto operator<=>(const Tuning&) const = default;
};

} // namespace solfft
