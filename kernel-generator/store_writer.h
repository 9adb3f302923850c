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
    /// What one instruction stores: an element, or one part of it.
    struct Store {
        std::string value;
        Address to;
        bool is_part;
    };

    std::vector<Store> stores_of(const Element& element, const Sweep& sweep, Method method);
    void cross(Store& early, Store& late, const Index& is_far);
    void write(const Store& store, Method method);

    const Pass& pass_;
    GlobalAccess& access_;
    Code& code_;
};

} // namespace solfft
