// What a plan's kernels ask L2 to fetch.
#pragma once

#include "runtime/executable.h"

namespace solfft {

struct Bytes {
    uintptr_t first, end;
};

inline Bytes bytes_at(const void* first, int64_t count) {
    const auto address = reinterpret_cast<uintptr_t>(first);
    return {address, address + count};
}

inline bool holds(Bytes whole, Bytes part) {
    return whole.first <= part.first && part.end <= whole.end;
}

/// Runs `plan` on an emulator, and returns its requests. They are logged through the load
/// function's user pointer, which that function must not need.
std::vector<Bytes> prefetches_of(Plan plan, const std::shared_ptr<Device>& emulator,
                                 Buffers buffers, void* work);

} // namespace solfft
