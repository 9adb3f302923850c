#pragma once

#include "kernel-generator/code.h"
#include "kernel-generator/schedule.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// Which tile each block takes: as a rule, the next in memory.
///
/// The transforms of a batch may share a long array, such as a filter, a window or a chirp. By the
/// time that the next one wants a part of it, that part has left L2. So the blocks then take a band
/// of tiles from every transform in turn, and only then the next band. That shortens their runs in
/// memory, so a function has bands only in a run that gives it a pointer to read a window from.
///
/// Otherwise a pass whose input is too large for L2 starts with the end, if that is still there.
class BlockOrder {
public:
    BlockOrder(const Pass& pass, const Schedule& schedule, const Target& target,
               bool is_from_memory, Code& code, Unit& unit);

    /// Whether an array that has its elements at `place` is one that the bands are for.
    bool has_bands_for(const Linear& place) const {
        return has_bands() && is_long_and_shared(place);
    }
    bool starts_at_end() const { return starts_at_end_; }

    /// The tile of this block, or of the one so many later. If there is no such block, it is past
    /// the last tile.
    Index tile(int64_t ahead = 0) const;

private:
    bool has_bands() const { return band_ < period_; }
    bool is_long_and_shared(const Linear& place) const;
    void find_shared_arrays(const Pass& pass);
    std::string tile_of(const std::string& block) const;

    const Schedule& schedule_;
    Code& code_;
    int64_t blocks_;
    int64_t band_;       ///< in tiles
    int64_t period_ = 1; ///< the tiles after which the longest shared array repeats
    /// If only functions could share an array, their pointers. A run with none has no bands.
    std::vector<std::string_view> pointers_;
    bool starts_at_end_ = false;
};

} // namespace solfft
