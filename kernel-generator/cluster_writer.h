#pragma once

#include "kernel-generator/lds_layout.h"
#include "kernel-generator/round.h"

namespace solfft {

/// How a pass's blocks hold their tiles.
struct Tiling {
    Pass pass;
    Schedule schedule;
    LdsLayout layout;
};

/// Writes the stores of a pass into the LDS of its cluster, each element to the block and the place
/// where the next pass starts with it.
class ClusterWriter {
public:
    ClusterWriter(const Pass& pass, const Geometry& geometry, const Tiling& next, Code& code)
        : pass_(pass), geometry_(geometry), next_(next), code_(code) {}

    /// This stands within the round's own guard.
    void send(const Sweep& sweep, const Round& round);

private:
    Index next_coordinate(int dim, const Element& element, const TileState& state) const;

    const Pass& pass_;
    const Geometry& geometry_;
    const Tiling& next_;
    Code& code_;
};

} // namespace solfft
