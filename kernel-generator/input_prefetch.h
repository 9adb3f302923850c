#pragma once

#include "kernel-generator/generator.h"
#include "kernel-generator/round.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// Asks L2 for input that a block cannot load all at once: a function's other loads take registers,
/// and an interleaved row takes twice its share of L1. The later loads then wait for the cache, and
/// not for memory again. Only tiles that are one run of memory gain from it.
class InputPrefetch {
public:
    InputPrefetch(const TunedPass& tuned, const Schedule& schedule, const Target& target,
                  Code& code, Unit& unit);

    /// What is to be asked for as this sweep begins, if anything.
    void write(const Sweep& sweep);

private:
    /// As a sweep begins, the first bytes of the tile that is `ahead` blocks later.
    struct Request {
        const Sweep* sweep = nullptr;
        int64_t ahead = 0, bytes = 0;
    };

    const Schedule& schedule_;
    Code& code_;
    Unit& unit_;
    int threads_;
    Linear byte_strides_;
    Request request_;
};

} // namespace solfft
