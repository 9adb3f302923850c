#pragma once

#include "kernel-generator/round.h"

#include <array>

namespace solfft {

/// Where an element, or one part of it, is in memory, if it is there at all.
struct Place {
    Condition present;
    Index offset;
    std::string is_image; ///< a test for its being stored as its conjugate, if it may be
    Part part = Part::both;
    std::string weight;                ///< such as " * real(-1)", or empty
    std::array<Index, 3> for_function; ///< Function's offset, index and batch
};

/// Works out the addresses of a tile's elements.
class PlaceFinder {
public:
    PlaceFinder(const Pass& pass, const Geometry& geometry, Code& code)
        : pass_(pass), geometry_(geometry), code_(code) {}

    /// Each part is present in one of them at most. None if the bounds show it to be nowhere.
    std::vector<Place> places(const Port& port, const Element& element, const Sweep& sweep,
                              const TileState& state);

private:
    /// Folds the place, and returns the index of each axis of the fold.
    std::vector<Index> fold(const Port& port, const Element& element, const TileState& state,
                            Place& place);

    const Pass& pass_;
    const Geometry& geometry_;
    Code& code_;
};

/// One place for each part, chosen as the kernel runs. A warp whose threads lie in different pieces
/// then makes one access, where it would branch to make several.
std::vector<Place> merged(const std::vector<Place>& places, Code& code);

/// `value` times a place's weight.
std::string weighted(const std::string& value, const Place& place);

/// A user function's argument `at`.
std::string element_argument(const Place& place, Code& code);

} // namespace solfft
