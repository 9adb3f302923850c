#pragma once

#include "support/arithmetic.h"
#include "support/error.h"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>

namespace solfft {

/// Not cleared, so that the threads that fill it also share the cost of its page faults.
inline std::shared_ptr<void> allocate_host(int64_t bytes) {
    constexpr int64_t huge_page = 2 << 20;
    const int64_t alignment = bytes < huge_page ? 64 : huge_page;
    const int64_t size = round_up(bytes + 1, alignment);
    void* memory = std::aligned_alloc(alignment, size);
    if (!memory) throw Error(Status::out_of_memory, "the host has no room for {} bytes", bytes);
    if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);
    return {memory, std::free};
}

} // namespace solfft
