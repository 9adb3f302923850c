#pragma once

#include "kernel-generator/addresses.h"

namespace solfft {

/// What one instruction takes between an element's register and global memory.
struct Move {
    const Element* element;
    Address at;
    std::optional<Address> above; ///< the element's other part, if it lies next and moves along
    /// The move that a far thread makes in its place. In a zigzag, a far thread's late moves fill
    /// the gaps in a near thread's early ones. So it makes them in reverse, and each instruction
    /// has whole sectors.
    std::optional<size_t> partner;
};

/// The member of a register that an address fills or takes, if it is not the whole.
std::string_view member_for(const Address& address, const Port& port);

/// The same for a move, which takes the whole if it has both parts.
std::string_view member_for(const Move& move, const Port& port);

/// Adds an element's moves: one for each part, or one for both if `in_pairs` and they lie
/// side by side from an even offset.
void add_moves(std::vector<Move>& moves, const Element& element, const std::vector<Address>& parts,
               bool in_pairs);

/// The offset of the first whole element, if all those lie an even number of scalars from it.
std::optional<Index> common_parity(const std::vector<Move>& moves, const Port& port);

/// Gives partners to the moves of a round in a zigzag.
void cross(std::vector<Move>& moves, const Port& port);

/// Where a thread makes one of a round's moves.
Address address_of(const Move& move, const std::vector<Move>& moves, const Round& round,
                   Code& code);

} // namespace solfft
