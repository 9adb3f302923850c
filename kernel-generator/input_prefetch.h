#pragma once

#include "kernel-generator/generator.h"
#include "kernel-generator/round.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// Asks L2 for input that a block cannot load all at once, for want of registers or of L1. The
/// later loads then wait for the cache, and not for memory again. Only tiles that are one run of
/// memory gain from it. Where L2 can keep it for so long, an earlier block does the asking.
class InputPrefetch {
public:
    InputPrefetch(const TunedPass& tuned, const Schedule& schedule, int64_t lds_bytes,
                  const Target& target, Code& code, Unit& unit);

    /// What is to be asked for as this sweep begins, if anything.
    void write(const Sweep& sweep);

private:
    const Schedule& schedule_;
    Code& code_;
    Unit& unit_;
    Linear byte_strides_;
    int64_t tile_bytes_ = 0;
    const Sweep* asker_ = nullptr;
    int64_t cluster_ = 1; ///< so many blocks share one tile, and each asks for its part
    int64_t ahead_ = 0;   ///< the tile is that of so many blocks later
};

} // namespace solfft
