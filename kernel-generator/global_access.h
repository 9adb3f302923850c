#pragma once

#include "kernel-generator/addresses.h"
#include "kernel-generator/unit.h"

#include <span>

namespace solfft {

/// The name of a stored scalar's type in a kernel.
std::string_view scalar_type(Precision precision, Unit& unit);

/// Writes a pass's loads from global memory and its stores to it.
class GlobalAccess {
public:
    GlobalAccess(const Pass& pass, const Tuning& tuning, const Geometry& geometry, Code& code,
                 Unit& unit);

    /// Marks the elements that are known to load as zero.
    void load(const Sweep& sweep, std::span<Round> rounds);

    /// Asks the cache for the part of a filter that a later sweep reads.
    void prefetch(const Filter& filter, const Sweep& sweep, const TileState& state);

    /// These two stand within the round's own guard.
    void multiply(const Filter& filter, const Sweep& sweep, const TileState& state,
                  const Round& round);
    void store(const Sweep& sweep, const Round& round);

private:
    /// The suffix of the prelude's load and store functions, or what a user's pointers go through.
    using Method = std::string_view;

    void with_function(const Port& port, const std::string& base,
                       const std::function<void(Method)>& body);
    void with_methods(const Port& port, bool in_pairs, const std::string& base,
                      const std::function<void(Method)>& body);
    bool has_pairs(const Port& port, const Round& round, const Sweep& sweep,
                   const TileState& state);
    std::string arguments(const Port& port, Method method, const std::string& base,
                          const Index& offset);
    void load(Element& element, const std::vector<Address>& parts, Method method);
    void load(const std::string& value, const Address& from, Method method);
    void store(const Element& element, const std::vector<Address>& parts, Method method);
    void store(std::string value, const Address& to, Method method);

    const Pass& pass_;
    const Tuning& tuning_;
    const Geometry& geometry_;
    AddressFinder finder_;
    Code& code_;
    Unit& unit_;
};

} // namespace solfft
