#include "kernel-generator/occupancy.h"

#include "support/arithmetic.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr int64_t least_l1 = 28 << 10;
constexpr int64_t l1_step = 32 << 10;

} // namespace

int64_t thread_registers(int threads, int resident_blocks, const Target& target) {
    const int64_t waves = ceil_div(threads, target.wavefront) * std::max(1, resident_blocks);
    return target.unit_registers / (round_up(waves, schedulers) * target.wavefront) / 8 * 8;
}

int64_t points_in_flight(int64_t registers, int64_t point_bytes, bool by_function) {
    const int64_t spare =
        by_function ? (registers - registers_beside_calls) / 2 : registers - other_registers;
    return std::min(spare, most_registers_in_flight) * 4 / point_bytes;
}

double l1_scarcity(int64_t lds_bytes, int64_t resident_blocks, const Target& target) {
    if (target.dialect != Dialect::nvidia) return 0;
    const int64_t spare = target.unit_lds - resident_blocks * (lds_bytes + reserved_lds);
    const int64_t l1 = least_l1 + std::max<int64_t>(0, spare / l1_step) * l1_step;
    return static_cast<double>(least_l1) / static_cast<double>(l1);
}

LdsLayout fitted_layout(const Schedule& schedule, int64_t element_bytes, int64_t other_bytes,
                        int resident_blocks, const Target& target) {
    constexpr double heavy = 1.7;
    constexpr double price_of_l1 = 1.4; // in conflicts; its last step is worth a tenth of the time
    const int64_t dense_bytes = other_bytes + dense_layout(schedule).size * element_bytes;
    const int64_t fit = std::max<int64_t>(1, target.unit_lds / (dense_bytes + reserved_lds));
    const int64_t blocks = std::min(fit, resident_blocks > 0 ? resident_blocks : fit - fit / 4);
    const auto for_blocks = [&](int64_t count, int64_t left_to_l1 = 0) {
        const int64_t bytes =
            std::min((target.unit_lds - left_to_l1) / count - reserved_lds, target.max_lds - 16);
        return padded_layout(schedule, element_bytes, (bytes - other_bytes) / element_bytes);
    };
    const auto starves_l1 = [&](int64_t bytes) {
        return resident_blocks > 0 && l1_scarcity(bytes, blocks, target) == 1;
    };
    LdsLayout tight = for_blocks(blocks);
    if (starves_l1(other_bytes + tight.size * element_bytes) && !starves_l1(dense_bytes)) {
        LdsLayout lean = for_blocks(blocks, l1_step);
        if (lean.conflicts < price_of_l1 * tight.conflicts) return lean;
    }
    if (tight.conflicts < heavy || blocks == 1) return tight;
    LdsLayout loose = for_blocks(blocks - ceil_div(blocks, 6));
    return loose.conflicts < 0.7 * tight.conflicts ? loose : tight;
}

} // namespace solfft
