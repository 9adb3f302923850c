#pragma once

#include "kernel-generator/global_access.h"

namespace solfft {

/// Writes a pass's stores to global memory.
class StoreWriter {
public:
    /// `registers` are those that a thread may use.
    StoreWriter(const Pass& pass, int64_t registers, GlobalAccess& access, Code& code)
        : pass_(pass), registers_(registers), access_(access), code_(code) {}

    /// How many of a sweep's rounds are best stored together.
    size_t rounds_at_once(const Sweep& sweep) const;

    /// This stands within the rounds' guard, which must be the same for all.
    void store(const Sweep& sweep, std::span<const Round> rounds);

private:
    /// Of the user's function, in the words of the kernel.
    struct Call {
        std::string guard, element, value;
    };

    std::string value_of(const Move& move) const;
    /// A far thread has its partner's.
    std::string value_in(const Move& move, const std::vector<Move>& moves, const Round& round);
    void write(const std::vector<Move>& moves, const Round& round, Method method);
    void write(const Sweep& sweep, const Round& round);
    void call_function(std::span<const Call> group, Method method);
    void call_function(const Sweep& sweep, std::span<const Round> rounds, Method method);

    const Pass& pass_;
    int64_t registers_;
    GlobalAccess& access_;
    Code& code_;
};

} // namespace solfft
