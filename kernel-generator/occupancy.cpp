#include "kernel-generator/occupancy.h"

#include "support/arithmetic.h"

#include <algorithm>

namespace solfft {

int64_t thread_registers(int threads, int resident_blocks, const Target& target) {
    return target.unit_registers /
           (round_up(threads, target.wavefront) * std::max(1, resident_blocks));
}

int64_t points_in_flight(int64_t registers, int64_t point_bytes, bool by_function) {
    return std::min(registers - other_registers, most_registers_in_flight) * 4 /
           (by_function ? point_bytes * 3 / 2 : point_bytes);
}

LdsLayout fitted_layout(const Schedule& schedule, int64_t element_bytes, int64_t other_bytes,
                        int resident_blocks, const Target& target) {
    constexpr double heavy = 1.7;
    const int64_t dense_bytes = other_bytes + dense_layout(schedule).size * element_bytes;
    const int64_t fit = std::max<int64_t>(1, target.unit_lds / (dense_bytes + reserved_lds));
    const int64_t blocks = std::min(fit, resident_blocks > 0 ? resident_blocks : fit - fit / 4);
    const auto for_blocks = [&](int64_t count) {
        const int64_t bytes = std::min(target.unit_lds / count - reserved_lds, target.max_lds - 16);
        return padded_layout(schedule, element_bytes, (bytes - other_bytes) / element_bytes);
    };
    LdsLayout tight = for_blocks(blocks);
    if (tight.conflicts < heavy || blocks == 1) return tight;
    LdsLayout loose = for_blocks(blocks - ceil_div(blocks, 6));
    return loose.conflicts < 0.7 * tight.conflicts ? loose : tight;
}

} // namespace solfft
