#pragma once

#include "kernel-generator/schedule.h"

namespace solfft {

/// How a block meets global memory on one side.
struct Traffic {
    double bytes = 0;
    double run = 0;               ///< contiguous bytes in the tile
    double wave_run = 0;          ///< contiguous bytes under neighbouring threads
    double wave_pitch = 0;        ///< from one such run to the next
    double alignment = 0;         ///< of runs, up to a cache line
    double forward_alignment = 0; ///< the same without the runs that a fold stores backwards
    double element_bytes = 0;
    bool takes_half_sectors = false;
    bool is_ragged = false; ///< the runs under neighbouring threads line up with nothing
    double pages = 0;       ///< of 2 MiB, that the tile is spread over
};

/// Of the sweep that uses `port`, while its tile is in `state`. A filter's broadcasts cost nothing.
Traffic traffic_of(const Port& port, const Schedule& schedule, const Sweep& sweep,
                   const TileState& state, bool is_filter = false);

} // namespace solfft
