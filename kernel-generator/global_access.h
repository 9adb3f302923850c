#pragma once

#include "kernel-generator/round.h"
#include "kernel-generator/unit.h"

#include <span>

namespace solfft {

/// The name of a stored scalar's type in a kernel.
std::string_view scalar_type(Precision precision, Unit& unit);

/// Whether real and imaginary parts are side by side, and stay so aligned all through the array.
bool holds_pairs(const Port& port, const std::vector<int64_t>& lengths);

/// Writes a pass's loads from global memory and its stores to it.
class GlobalAccess {
public:
    GlobalAccess(const Pass& pass, const Tuning& tuning, const Geometry& geometry, Code& code,
                 Unit& unit);

    /// Marks the elements that are known to load as zero.
    void load(const Sweep& sweep, std::span<Round> rounds);

    /// Within the round's own guard.
    void store(const Sweep& sweep, const Round& round);

    /// Where an element is in memory, and whether it is there at all.
    struct Address {
        Condition present;
        Index offset;
        std::string is_image; ///< a test for its being stored as its conjugate, if it may be
    };
    Address address(const Port& port, const Element& element, const Sweep& sweep,
                    const TileState& state);

private:
    /// The suffix of the prelude's load and store functions.
    using Method = std::string_view;

    void with_methods(const Port& port, const std::string& base,
                      const std::function<void(Method)>& body);
    std::string arguments(const Port& port, Method method, const std::string& base,
                          const Index& offset);

    const Pass& pass_;
    const Tuning& tuning_;
    const Geometry& geometry_;
    Code& code_;
    Unit& unit_;
};

} // namespace solfft
