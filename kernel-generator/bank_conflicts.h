#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// Counts the turns that the banks of LDS take over a tile's reads and writes, on a sample of each
/// sweep's threads.
class ConflictCounter {
public:
    struct Count {
        double turns = 0;          ///< over the fewest possible, with the deals' prices
        std::vector<size_t> deals; ///< for each sweep, the best of its possible_deals
    };

    ConflictCounter(const Schedule& schedule, int64_t banks);

    /// From now on, only threads that agree in all the digits above this level of LDS can clash. No
    /// stride above it can undo those clashes, so a search can go one level at a time.
    void settle(size_t level);

    /// With the level's stride as given, and then with each padding short of a row of banks.
    std::vector<Count> count(const std::vector<int64_t>& strides) const;

private:
    struct Thread {
        std::vector<int64_t> digits; ///< of its first element, in the order of LDS
        size_t leader = 0;           ///< the first of its group that it can clash with
    };
    using Group = std::vector<Thread>; ///< whose accesses the banks serve together
    struct SampledDeal {
        std::vector<Group> groups;
        double price;
    };
    struct SampledSweep {
        std::vector<SampledDeal> deals;
        double share; ///< of all accesses
    };

    std::vector<Group> groups_of(const Sweep& sweep, const std::vector<Lane>& lanes) const;
    std::vector<double> turns_of(const SampledDeal& deal,
                                 const std::vector<int64_t>& strides) const;

    const Schedule& schedule_;
    int64_t banks_;
    std::vector<SampledSweep> sweeps_;
    size_t level_ = 0;
};

} // namespace solfft
