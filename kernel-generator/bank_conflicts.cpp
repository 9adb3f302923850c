#include "kernel-generator/bank_conflicts.h"

#include "kernel-generator/dealing.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace solfft {
namespace {

constexpr size_t max_banks = 32;
constexpr int64_t sampled_groups = 6;

/// The digits of the first element that a thread holds in its first round, if it holds any.
std::optional<std::vector<int64_t>> first_element(const Schedule& schedule, const Sweep& sweep,
                                                  const std::vector<Lane>& lanes, int64_t thread) {
    std::vector<int64_t> digits(schedule.digits.size());
    for (const Lane& lane : lanes) {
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
    return thread == 0 ? std::optional(std::move(digits)) : std::nullopt;
}

} // namespace

ConflictCounter::ConflictCounter(const Schedule& schedule, int64_t banks)
    : schedule_(schedule), banks_(banks) {
    const auto accesses = static_cast<double>(schedule.lds_accesses());
    for (const Sweep& sweep : schedule.sweeps) {
        SampledSweep sample{.share = schedule.lds_accesses(sweep) / accesses};
        for (const Deal& deal : possible_deals(schedule, sweep))
            sample.deals.push_back({groups_of(sweep, deal.lanes), deal.price});
        sweeps_.push_back(std::move(sample));
    }
}

std::vector<ConflictCounter::Group>
ConflictCounter::groups_of(const Sweep& sweep, const std::vector<Lane>& lanes) const {
    std::vector<Group> groups(sampled_groups);
    for (int64_t number = 0; number < sampled_groups * banks_; ++number)
        if (const auto digits = first_element(schedule_, sweep, lanes, number)) {
            Thread& thread = groups[number / banks_].emplace_back();
            for (const int digit : schedule_.lds_order)
                thread.digits.push_back((*digits)[digit]);
        }
    std::erase_if(groups, [](const Group& group) { return group.empty(); });
    return groups;
}

void ConflictCounter::settle(size_t level) {
    level_ = level;
    const auto above = [&](const Thread& thread) {
        return std::span(thread.digits).subspan(level + 1);
    };
    for (SampledSweep& sweep : sweeps_)
        for (SampledDeal& deal : sweep.deals)
            for (Group& group : deal.groups)
                for (Thread& thread : group) {
                    thread.leader = 0;
                    while (!std::ranges::equal(above(group[thread.leader]), above(thread)))
                        ++thread.leader;
                }
}

/// For each padding, with the deal's price.
std::vector<double> ConflictCounter::turns_of(const SampledDeal& deal,
                                              const std::vector<int64_t>& strides) const {
    std::vector<double> turns(banks_, deal.price);
    std::array<std::array<uint8_t, max_banks>, max_banks> users{};
    for (const Group& group : deal.groups) {
        std::array<int64_t, max_banks> places{};
        for (size_t i = 0; i < group.size(); ++i)
            for (size_t level = 0; level <= level_; ++level)
                places[i] += group[i].digits[level] * strides[schedule_.lds_order[level]];
        const auto users_of = [&](size_t i) -> uint8_t& {
            return users[group[i].leader][places[i] & (banks_ - 1)];
        };
        for (double& mean : turns) {
            uint8_t most = 0;
            for (size_t i = 0; i < group.size(); ++i)
                most = std::max(most, ++users_of(i));
            mean += most / static_cast<double>(deal.groups.size());
            for (size_t i = 0; i < group.size(); ++i) {
                users_of(i) = 0;
                places[i] += group[i].digits[level_];
            }
        }
    }
    return turns;
}

std::vector<ConflictCounter::Count>
ConflictCounter::count(const std::vector<int64_t>& strides) const {
    std::vector<Count> counts(banks_);
    for (const SampledSweep& sweep : sweeps_) {
        std::vector<std::vector<double>> turns;
        turns.reserve(sweep.deals.size());
        for (const SampledDeal& deal : sweep.deals)
            turns.push_back(turns_of(deal, strides));
        for (int64_t padding = 0; padding < banks_; ++padding) {
            const auto best = std::ranges::min_element(
                turns, {}, [&](const std::vector<double>& of_deal) { return of_deal[padding]; });
            counts[padding].turns += sweep.share * (*best)[padding];
            counts[padding].deals.push_back(best - turns.begin());
        }
    }
    return counts;
}

} // namespace solfft
