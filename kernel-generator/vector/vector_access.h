#pragma once

#include "kernel-generator/global_access.h"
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

    VectorAccess(const Pass& pass, const Tuning& tuning, int lanes, const Geometry& geometry,
                 Code& code, Unit& unit)
        : pass_(pass), lanes_(lanes), geometry_(geometry), code_(code),
          global_(pass, tuning, geometry, code, unit) {}

    /// False if it is known to load only zeros.
    bool load(const Run& run);
    void store(const Run& run);

    /// How many lanes have an index below `limit`, if it grows by `step` from each to the next.
    Index lanes_below(const Index& index, int64_t step, int64_t limit, const Index& most);

private:
    /// Lanes `from` up to `to` of a vector whose first is at `offset`.
    struct Piece {
        Index offset, from, to;
        bool is_alone = false; ///< there is one lane, and `offset` is its own
    };
    /// Writes the move of a piece. `image` is a test for its being conjugated in memory, or empty.
    using Move = std::function<void(const Piece&, const std::string& image, bool reversed)>;

    void for_pieces(const Port& port, const Run& run, const Move& move);
    void across_fold(const Port& port, const Run& run, const Index& count, const Move& move);
    std::string method(const Port& port, int dim, const Piece& piece);

    const Pass& pass_;
    int lanes_;
    const Geometry& geometry_;
    Code& code_;
    GlobalAccess global_;
};

} // namespace solfft
