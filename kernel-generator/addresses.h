#pragma once

#include "kernel-generator/round.h"

#include <array>

namespace solfft {

/// Where an element, or one part of it, is in memory, if it is there at all.
struct Address {
    Condition present;
    Index offset;
    std::string is_image;   ///< a test for its being stored as its conjugate, if it may be
    std::string is_swapped; ///< and for its parts' being stored in each other's place
    Part part = Part::both;
    std::string weight;                ///< such as " * real(-1)", or empty
    std::array<Index, 3> for_function; ///< Function's offset, index and batch
};

/// Calls `change` with the offset and each index of an address, and with the same of another.
void for_each_index(Address& address, const Address& other,
                    const std::function<void(Index&, const Index&)>& change);

/// Works out the addresses of a tile's elements.
class AddressFinder {
public:
    /// If it `merges`, a window's piece is chosen as the kernel runs, which leaves one address for
    /// each part. A warp whose threads lie in different pieces then makes one access, where it
    /// would branch to make several.
    AddressFinder(const Pass& pass, const Geometry& geometry, Code& code, bool merges = false)
        : pass_(pass), geometry_(geometry), code_(code), merges_(merges) {}

    /// Each part is present in one of them at most. None if the bounds show it to be nowhere.
    std::vector<Address> find(const Port& port, const Element& element, const Sweep& sweep,
                              const TileState& state);

    /// While `body` runs, the tile is known to lie in the interior of its windows with segments.
    void in_interior(const std::function<void()>& body);

private:
    /// Folds the address, and returns the index of each axis of the fold.
    std::vector<Index> fold(const Port& port, const Element& element, const TileState& state,
                            Address& address);

    const Pass& pass_;
    const Geometry& geometry_;
    Code& code_;
    bool merges_;
    bool is_in_interior_ = false;
};

/// `gap` if the test holds as the kernel runs, and otherwise 0.
Index shift_if(const std::string& test, const Index& gap, Code& code);

/// A complex `value` with its parts in the order that an address has them, or back from that.
std::string swapped(const std::string& value, const Address& address);

/// `value` times an address's weight.
std::string weighted(const std::string& value, const Address& address);

/// A user function's argument `at`. Calls come `in_pairs` if two of them may move as one.
std::string element_argument(const Address& address, Code& code, bool in_pairs = false);

} // namespace solfft
