#pragma once

#include "kernel-generator/global_access.h"

namespace solfft {

/// Writes a pass's stores to global memory.
class StoreWriter {
public:
    StoreWriter(const Pass& pass, GlobalAccess& access, Code& code)
        : pass_(pass), access_(access), code_(code) {}

    /// This stands within the round's own guard.
    void store(const Sweep& sweep, const Round& round);

private:
    std::string value_of(const Move& move) const;
    /// A far thread has its partner's.
    std::string value_in(const Move& move, const std::vector<Move>& moves, const Round& round);
    void write(const std::vector<Move>& moves, const Round& round, Method method);
    void call_function(const std::vector<Move>& moves, const Round& round, Method method);

    const Pass& pass_;
    GlobalAccess& access_;
    Code& code_;
};

} // namespace solfft
