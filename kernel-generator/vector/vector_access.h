#pragma once

#include "kernel-generator/addresses.h"
#include "kernel-generator/vector/lanes.h"

namespace solfft {

/// Writes the code that moves one vector between a register and a pass's arrays.
class VectorAccess {
public:
    /// The elements that follow `first` along a dimension, one for each lane. `first` has all its
    /// coordinates whole, counted in elements, and names the register.
    struct Run {
        Element first;
        int dim;
        const Sweep& sweep;
        const TileState& state; ///< whose lengths count elements too
    };

    VectorAccess(const Pass& pass, int lanes, const Geometry& geometry, Code& code)
        : pass_(pass), lanes_(lanes), geometry_(geometry), code_(code),
          finder_(pass, geometry, code) {}

    /// False if it is known to load only zeros.
    bool load(const Run& run) { return load(pass_.load, run); }
    void store(const Run& run);
    /// By the pass's Filter.
    void multiply(const Run& run);

    /// How many lanes have an index below `limit`, if it grows by `step` from each to the next.
    Index lanes_below(const Index& index, int64_t step, int64_t limit, const Index& most);

private:
    /// Lanes `from` up to `to` of a vector whose first is at `address`, and the others `step`
    /// apart.
    struct Stretch {
        Address address;
        int64_t step;
        Index from, to;
        bool is_alone = false; ///< there is one lane, and the address is its own
        bool reversed = false; ///< memory has the conjugates, from the last lane to the first
    };
    using Move = std::function<void(const Stretch&)>;

    bool load(const Port& port, const Run& run);
    void for_stretches(const Port& port, const Run& run, const Move& move);
    std::vector<Address> addresses_by_lane(const Port& port, const Run& run);
    void one_by_one(const Port& port, const Run& run, const Index& count, const Move& move);
    void across_fold(const Port& port, const Run& run, const Index& count, const Move& move);
    void call_function(const Port& port, const std::string& value, const Address& address);
    std::string method(const Port& port, const Stretch& stretch);

    const Pass& pass_;
    int lanes_;
    const Geometry& geometry_;
    Code& code_;
    AddressFinder finder_;
    Index lane_ = Index::named("lane", lanes_ - 1);
};

} // namespace solfft
