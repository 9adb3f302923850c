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
    /// In a zigzag, a far thread's late element lies next to a near thread's early one. The far
    /// threads load the two in the other order, so that each load takes whole cache lines.
    struct Crossing {
        Element *early, *late;
        Neighbours early_parts, late_parts;
    };

    std::vector<Crossing> crossings(const Sweep& sweep, Round& round);
    void load_each(const Sweep& sweep, std::span<Round> rounds, Method method);
    void load_jointly(const Sweep& sweep, std::span<Round> rounds, Method method, bool is_ragged);
    void load(const Sweep& sweep, Round& round, Method method);
    void load(Element& element, const std::vector<Address>& parts, Method method);
    void load(const std::string& value, const Address& from, Method method);
    void settle(const Sweep& sweep, Round& round);
    std::string load_call(const Port& port, const Index& offset, Method method);
    void unpack(const std::string& pair, const Neighbours& from, const Element& to);

    const Pass& pass_;
    const Geometry& geometry_;
    GlobalAccess& access_;
    Code& code_;
    Unit& unit_;
};

} // namespace solfft
