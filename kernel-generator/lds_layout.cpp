#include "kernel-generator/lds_layout.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace solfft {
namespace {

constexpr int64_t bank_row_bytes = 128; ///< 32 banks of 4 bytes, on every GPU that we know
constexpr int max_banks = 32;
constexpr int64_t sampled_groups = 6;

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

using Digits = std::vector<int64_t>;

/// The digits of the first element that a thread holds in its first round, if it holds any.
std::optional<Digits> first_element(const Schedule& schedule, const Sweep& sweep, int64_t thread) {
    Digits digits(schedule.digits.size());
    for (const Lane& lane : sweep.lanes) {
        int64_t item = thread % lane.threads;
        thread /= lane.threads;
        if (item >= lane.items) return std::nullopt;
        for (const Counter& counter : lane.counters) {
            int64_t value = item % counter.n;
            if (counter.zigzags) value = value % 2 == 0 ? value / 2 : counter.n - 1 - value / 2;
            item /= counter.n;
            for (size_t digit = 0; digit < digits.size(); ++digit)
                if (!counter.digit && schedule.digits[digit].dim == counter.dim &&
                    std::cmp_not_equal(digit, sweep.mirrored_digit.value_or(-1)))
                    digits[digit] = value / sweep.before.weights[digit] % schedule.digits[digit].n;
            if (counter.digit) digits[*counter.digit] = value;
        }
    }
    return thread == 0 ? std::optional(digits) : std::nullopt;
}

/// Threads whose accesses the banks serve together, and their share of all accesses.
struct Group {
    std::vector<Digits> threads;
    double share = 0;
};

std::vector<Group> sample_groups(const Schedule& schedule, int64_t banks) {
    std::vector<Group> groups;
    const int received = schedule.starts_in_lds ? 1 : 0;
    const auto accesses = static_cast<double>(2 * (std::ssize(schedule.sweeps) - 1) + received);
    for (const Sweep& sweep : schedule.sweeps) {
        const size_t start = groups.size();
        for (int64_t g = 0; g < sampled_groups; ++g) {
            Group group;
            for (int64_t thread = g * banks; thread < (g + 1) * banks; ++thread)
                if (auto digits = first_element(schedule, sweep, thread))
                    group.threads.push_back(std::move(*digits));
            if (!group.threads.empty()) groups.push_back(std::move(group));
        }
        const int reads = &sweep == &schedule.sweeps.front() ? received : 1;
        const int writes = &sweep == &schedule.sweeps.back() ? 0 : 1;
        for (size_t g = start; g < groups.size(); ++g)
            groups[g].share =
                (reads + writes) / accesses / static_cast<double>(groups.size() - start);
    }
    return groups;
}

/// The banks' turns, counting only clashes between threads that agree in all the digits above
/// `level`. No later choice can undo those, so this lets a search go one digit at a time.
class ConflictCounter {
public:
    ConflictCounter(const Schedule& schedule, const std::vector<Group>& groups, size_t level,
                    int64_t banks)
        : groups_(groups), settled_(schedule.lds_order.begin(),
                                    schedule.lds_order.begin() + static_cast<int64_t>(level) + 1),
          banks_(banks) {
        for (const Group& group : groups)
            for (const Digits& thread : group.threads) {
                const auto leader = std::ranges::find_if(group.threads, [&](const Digits& other) {
                    return std::all_of(schedule.lds_order.begin() + std::ssize(settled_),
                                       schedule.lds_order.end(),
                                       [&](int digit) { return other[digit] == thread[digit]; });
                });
                leaders_.push_back(static_cast<int>(leader - group.threads.begin()));
            }
    }

    double operator()(const std::vector<int64_t>& strides) const {
        double turns = 0;
        auto leader = leaders_.begin();
        for (const Group& group : groups_) {
            std::array<std::array<uint8_t, max_banks>, max_banks> users{};
            uint8_t most = 0;
            for (const Digits& thread : group.threads) {
                int64_t place = 0;
                for (const int digit : settled_)
                    place += thread[digit] * strides[digit];
                most = std::max(most, ++users[*leader++][place & (banks_ - 1)]);
            }
            turns += group.share * most;
        }
        return turns;
    }

private:
    const std::vector<Group>& groups_;
    std::vector<int> settled_;
    std::vector<int> leaders_;
    int64_t banks_;
};

/// The first level that may be padded. Another block sends along the fastest dimension, and each
/// gap in that would take a transfer of its own, which costs more than the conflicts of a few
/// sweeps.
size_t first_padded_level(const Schedule& schedule) {
    if (!schedule.starts_in_lds || schedule.sweeps.size() > 3) return 1;
    size_t level = 1;
    while (level < schedule.lds_order.size() && dim_at(schedule, level) == dim_at(schedule, 0))
        ++level;
    return level;
}

} // namespace

LdsLayout dense_layout(const Schedule& schedule) {
    LdsLayout layout{.strides = std::vector<int64_t>(schedule.digits.size(), 1)};
    if (schedule.sweeps.size() == 1 && !schedule.starts_in_lds) return layout;
    layout.size = 1;
    pack_above(schedule, 0, layout);
    return layout;
}

LdsLayout padded_layout(const Schedule& schedule, int64_t element_bytes, int64_t max_size) {
    constexpr size_t beam_width = 6;
    constexpr double price_of_growth = 0.75; // a tenth more LDS must save 7.5% of the turns
    LdsLayout dense = dense_layout(schedule);
    if (dense.size == 0) return dense;
    const auto badness = [&](const LdsLayout& layout) {
        return layout.conflicts +
               price_of_growth * static_cast<double>(layout.size) / static_cast<double>(dense.size);
    };

    const int64_t banks = bank_row_bytes / element_bytes;
    const std::vector<Group> groups = sample_groups(schedule, banks);
    const size_t first_padded = first_padded_level(schedule);
    std::vector<LdsLayout> beam{dense};
    for (size_t level = 1; level < schedule.lds_order.size(); ++level) {
        const ConflictCounter count_conflicts(schedule, groups, level, banks);
        std::vector<LdsLayout> next;
        for (LdsLayout layout : beam)
            for (int64_t padding = 0; padding < banks; ++padding) {
                layout.conflicts = count_conflicts(layout.strides);
                next.push_back(layout);
                ++layout.strides[schedule.lds_order[level]];
                pack_above(schedule, level, layout);
                if (layout.size > max_size || level < first_padded) break;
            }
        std::ranges::stable_sort(next, {}, badness);
        next.resize(std::min(next.size(), beam_width));
        beam = std::move(next);
    }
    return beam.front();
}

} // namespace solfft
