#include "kernel-generator/lds_layout.h"

#include "kernel-generator/bank_conflicts.h"

#include <algorithm>
#include <span>
#include <utility>

namespace solfft {
namespace {

constexpr int64_t bank_row_bytes = 128; ///< 32 banks of 4 bytes, on every GPU that we know

int dim_at(const Schedule& schedule, size_t level) {
    return schedule.digits[schedule.lds_order[level]].dim;
}

/// The least stride for the digit after `level` in the order of LDS, or the size after the last.
/// A dimension one longer than its digits, like a real spectrum, has that element at its end.
int64_t end_of_level(const Schedule& schedule, const std::vector<int64_t>& strides, size_t level) {
    const int digit = schedule.lds_order[level];
    const int dim = dim_at(schedule, level);
    const int64_t end = strides[digit] * schedule.digits[digit].n;
    const bool is_top =
        level + 1 == schedule.lds_order.size() || dim_at(schedule, level + 1) != dim;
    const auto readers = std::span(schedule.sweeps).subspan(schedule.starts_in_lds ? 0 : 1);
    const bool overflows =
        schedule.transformed[dim] && std::ranges::any_of(readers, [&](const Sweep& sweep) {
            return sweep.before.lengths[dim] > schedule.widths[dim];
        });
    if (!is_top || !overflows) return end;
    while (level > 0 && dim_at(schedule, level - 1) == dim)
        --level;
    return end + strides[schedule.lds_order[level]];
}

/// Packs the digits above `level` without padding.
void pack_above(const Schedule& schedule, size_t level, LdsLayout& layout) {
    for (; level < schedule.lds_order.size(); ++level) {
        layout.size = end_of_level(schedule, layout.strides, level);
        if (level + 1 < schedule.lds_order.size())
            layout.strides[schedule.lds_order[level + 1]] = layout.size;
    }
}

/// Another block sends along the fastest dimension, and each gap in that takes a transfer of its
/// own. This is what those cost, in the units of LdsLayout::conflicts.
double price_of_gaps(const Schedule& schedule, const LdsLayout& layout, int64_t banks) {
    constexpr double turns_of_a_transfer = 4;
    if (!schedule.starts_in_lds) return 0;
    int64_t run = 1;
    for (const int digit : schedule.lds_order) {
        if (schedule.digits[digit].dim != dim_at(schedule, 0)) break;
        if (layout.strides[digit] != run)
            return turns_of_a_transfer * static_cast<double>(banks) /
                   static_cast<double>(run * schedule.lds_accesses());
        run *= schedule.digits[digit].n;
    }
    return 0;
}

} // namespace

LdsLayout dense_layout(const Schedule& schedule) {
    LdsLayout layout{.strides = std::vector<int64_t>(schedule.digits.size(), 1),
                     .deals = std::vector<size_t>(schedule.sweeps.size())};
    if (schedule.sweeps.size() == 1 && !schedule.starts_in_lds) return layout;
    layout.size = 1;
    pack_above(schedule, 0, layout);
    return layout;
}

LdsLayout padded_layout(const Schedule& schedule, int64_t element_bytes, int64_t max_size) {
    constexpr size_t beam_width = 6;
    constexpr double price_of_growth = 0.75;       // a tenth more LDS must save 7.5% of the turns
    constexpr double price_of_padded_digit = 0.03; // its index no longer cancels with the one below
    LdsLayout dense = dense_layout(schedule);
    if (dense.size == 0) return dense;
    const auto badness = [&](const LdsLayout& layout) {
        return layout.conflicts + price_of_padded_digit * layout.padded_digits +
               price_of_growth * static_cast<double>(layout.size) / static_cast<double>(dense.size);
    };

    const int64_t banks = bank_row_bytes / element_bytes;
    ConflictCounter counter(schedule, banks);
    std::vector<LdsLayout> beam{dense};
    for (size_t level = 1; level < schedule.lds_order.size(); ++level) {
        counter.settle(level);
        std::vector<LdsLayout> next;
        for (const LdsLayout& unpadded : beam)
            for (LdsLayout layout = unpadded;
                 auto& [turns, deals] : counter.count(unpadded.strides)) {
                layout.conflicts = turns + price_of_gaps(schedule, layout, banks);
                layout.deals = std::move(deals);
                next.push_back(layout);
                ++layout.strides[schedule.lds_order[level]];
                layout.padded_digits = unpadded.padded_digits + 1;
                pack_above(schedule, level, layout);
                if (layout.size > max_size) break;
            }
        std::ranges::stable_sort(next, {}, badness);
        next.resize(std::min(next.size(), beam_width));
        beam = std::move(next);
    }
    return beam.front();
}

} // namespace solfft
