#pragma once

#include "kernel-generator/global_access.h"

#include <span>

namespace solfft {

/// Writes a pass's loads from global memory: of its input, and of its filter.
class LoadWriter {
public:
    LoadWriter(const Pass& pass, const Geometry& geometry, GlobalAccess& access, Code& code,
               Unit& unit)
        : pass_(pass), geometry_(geometry), access_(access), code_(code), unit_(unit) {}

    /// Marks the elements that are known to load as zero.
    void load(const Sweep& sweep, std::span<Round> rounds);

    /// Asks the cache for the part of a filter that a later sweep reads.
    void prefetch(const Filter& filter, const Sweep& sweep, const TileState& state);

    /// This stands within the round's own guard.
    void multiply(const Filter& filter, const Sweep& sweep, const TileState& state,
                  const Round& round);

private:
    /// How the rounds of one group are loaded.
    struct Way {
        Method method;
        bool in_pairs;
    };

    void fetch(const Sweep& sweep, std::span<const Round> rounds, Way way);
    void load_each(const Sweep& sweep, std::span<Round> rounds, Way way);
    void load_jointly(const Sweep& sweep, std::span<Round> rounds, Way way, bool is_ragged);
    void load(const Sweep& sweep, Round& round, Way way);
    void load(const Move& move, const Address& from, Method method);
    void settle(const Sweep& sweep, const Round& round, bool in_pairs);
    void settle(const Move& move);
    std::string load_call(const Port& port, const Index& offset, Method method);
    std::string function_arguments(const Address& from, Method method);
    std::string register_of(const Move& move) const;
    static std::string fetched_for(const Move& move);

    const Pass& pass_;
    const Geometry& geometry_;
    GlobalAccess& access_;
    Code& code_;
    Unit& unit_;
};

} // namespace solfft
