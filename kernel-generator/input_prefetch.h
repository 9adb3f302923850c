#pragma once

#include "kernel-generator/block_order.h"
#include "kernel-generator/generator.h"
#include "kernel-generator/round.h"
#include "kernel-generator/slab.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// The size of a pass's input if each tile can be prefetched as one run, and otherwise 0.
int64_t prefetchable_bytes(const Pass& pass, const Schedule& schedule);

/// Asks L2 for input that a block cannot load all at once, for want of registers or of L1. The
/// later loads then wait for the cache, and not for memory again. Tiles that are one run of
/// memory gain from it, and so do narrow columns if they are fetched by the slab.
///
/// A request holds up the asker's own loads, and L2 keeps its data for only a few microseconds. So
/// a block asks once its own loads are in, for the tile of a block that will soon start.
class InputPrefetch {
public:
    /// Unless the input `is_from_memory`, only a block with a load function asks, for its own tile.
    InputPrefetch(const TunedPass& tuned, const Schedule& schedule, const BlockOrder& order,
                  const Target& target, bool is_from_memory, Code& code, Unit& unit);

    /// What is to be asked for as this sweep begins, if anything.
    void write(const Sweep& sweep);

private:
    void choose_slab(const TunedPass& tuned, const Target& target);
    void choose_asker(const TunedPass& tuned, const Target& target, bool is_from_memory);

    const Schedule& schedule_;
    const BlockOrder& order_;
    Code& code_;
    Unit& unit_;
    std::optional<Slab> slab_; ///< if the tiles are columns
    Linear byte_strides_;
    const Sweep* asker_ = nullptr;
    int64_t cluster_ = 1; ///< so many blocks share one tile, and each asks for its part
    int64_t share_ = 0;   ///< the bytes of that part
    int64_t ahead_ = 0;   ///< the tile is that of so many blocks later
};

} // namespace solfft
