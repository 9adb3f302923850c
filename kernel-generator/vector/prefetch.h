#pragma once

#include "kernel-generator/code.h"
#include "kernel-generator/pass.h"

namespace solfft {

/// Cache lines of an array that will soon be needed. Loops ask for a few in each round, so that
/// memory is at work while the core computes.
class Prefetch {
public:
    /// The box of `widths` elements that starts `origin` scalars into the array called `base`.
    Prefetch(std::string base, const Port& port, Index origin, const std::vector<int64_t>& widths);

    /// Asks for one round's share, in loop number `loop` of the `loops` that cover the box.
    void write(Code& code, const Index& loop, int64_t loops, const Index& round,
               int64_t rounds) const;

private:
    struct Level {
        int64_t count, bytes;
    };

    std::vector<std::string> planes_;
    Index origin_;
    std::vector<Level> levels_; ///< the first counts the lines of a contiguous run
};

} // namespace solfft
