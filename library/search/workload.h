#pragma once

#include "kernel-generator/generator.h"
#include "search/traffic.h"

namespace solfft {

/// What a thread does in one round of a sweep, and how many such rounds a block has in all.
struct SweepLoad {
    int64_t items = 0;
    int64_t points = 0;
    double arithmetic = 0; ///< floating-point instructions
    double indexing = 0;   ///< integer instructions
    double lds_accesses = 0;
    double lookups = 0;      ///< of tables, counted by how many cache lines a wavefront touches
    bool multiplies = false; ///< by a large twiddle, a table or a filter, which takes registers
};

/// What a pass asks of a device, counted from its schedule. It holds for any number of threads.
struct Workload {
    std::vector<SweepLoad> sweeps;
    Traffic load, store, filter;
    Traffic sent;            ///< to the LDS of its cluster, in place of `store`
    bool receives = false;   ///< its tile from there, in place of `load`
    int64_t cluster = 1;     ///< blocks
    Traffic window;          ///< a load function is taken to read one real for each element
    double window_bytes = 0; ///< of all those that a transform has
    double fresh_filter = 0; ///< the share of the filter's loads that are the first of their data
    double table_bytes = 0;  ///< that a block reads from tables too long for L1
    int64_t prefetchable_bytes = 0;
    int64_t blocks = 0;
    double fill = 1; ///< the share of tiles that is within the array
    int64_t lds_bytes = 0;
    int64_t padded_lds_bytes = 0;
    double conflicts = 1;   ///< LdsLayout::conflicts
    double group_bytes = 0; ///< stored for each group, if it has groups
    int64_t point_bytes = 0;
    bool pairs_butterflies = false; ///< for a joined mirror, where that has a price
    int registers = 0;              ///< that a thread needs so as not to spill
    SweepLoad kept; ///< the last of a FilterPass, whose points take further registers
};

/// With a guess at the padding of LDS and its bank conflicts.
Workload workload_of(const Pass& pass, const Tuning& tuning);

/// With the padding that the generator finds, which takes far longer than all the rest.
Workload exact_workload_of(const TunedPass& tuned, const Target& target);

} // namespace solfft
