#pragma once

#include "kernel-generator/moves.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// The suffix of the prelude's load and store functions, or what a user's pointers go through.
using Method = std::string_view;

/// The name of a stored scalar's type in a kernel.
std::string_view scalar_type(Precision precision, Unit& unit);

/// Whether a function is called for two neighbours in turn, which its compiler may move at once.
bool calls_for_pairs(const Port& port);

/// Puts the hint to stream on a pointer whose accesses have no method that gives it.
void mark_streams(const Pass& pass, const Tuning& tuning, const Schedule& schedule, Code& code,
                  Unit& unit);

/// What loads and stores have in common: where elements are, and the widest way to move them.
class GlobalAccess {
public:
    GlobalAccess(const Pass& pass, const Tuning& tuning, const Schedule& schedule,
                 const Geometry& geometry, Code& code, Unit& unit);

    std::vector<Address> find(const Port& port, const Element& element, const Sweep& sweep,
                              const TileState& state) {
        return finder_.find(port, element, sweep, state);
    }

    /// Whether any of a round's elements have their two parts side by side.
    bool has_pairs(const Port& port, const Round& round, const Sweep& sweep,
                   const TileState& state);

    /// The instructions that move a round's elements, in order.
    std::vector<Move> moves(const Port& port, const Round& round, const Sweep& sweep,
                            const TileState& state, bool in_pairs);

    /// Runs `body` for the best method, and again under a branch if `base` may be too odd for it.
    void with_methods(const Port& port, bool in_pairs, const std::string& base,
                      const std::function<void(Method)>& body);

    /// Runs `body`, and if the port has segments, again for the many tiles that meet no end of its
    /// array. Those then have no guard on each element.
    void with_and_without_ends(const Port& port, const TileState& state, const Code::Body& body);

    /// Those that tell a method's function where to go.
    std::string arguments(const Port& port, Method method, const std::string& base,
                          const Index& offset);

private:
    void with_only(Method method, const Port& port, const std::function<void(Method)>& body);
    void with_function(const Port& port, const std::string& base,
                       const std::function<void(Method)>& body);

    const Pass& pass_;
    const Tuning& tuning_;
    const Schedule& schedule_;
    const Geometry& geometry_;
    AddressFinder finder_;
    Code& code_;
    Unit& unit_;
};

} // namespace solfft
