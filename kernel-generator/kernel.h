#pragma once

#include "kernel-generator/tables.h"

#include <cstdint>
#include <string>
#include <vector>

namespace solfft {

/// The one argument of every kernel, passed by value. Members that a kernel does not use are null.
struct KernelArguments {
    const void* in = nullptr;
    const void* in_imag = nullptr; ///< the second plane of planar data
    void* out = nullptr;
    void* out_imag = nullptr;
    void* between = nullptr; ///< where the passes of one launch leave their results for the next
    void* between_imag = nullptr;
    void* counters = nullptr;     ///< Kernel::counter_bytes, zeroed before each launch
    const void* tables = nullptr; ///< a copy of table_data(Kernel::tables)
    const void* filter = nullptr;
    void* load_user = nullptr; ///< for the user's functions
    void* store_user = nullptr;
};

/// The copies of a user's function in a kernel, whose length only a compiler can tell. Its macros
/// are `prefix` and then LOOPS, which puts the calls in a loop; APART, which leaves one copy for
/// all of them; and CALLS, their number in the probe.
struct FunctionCopies {
    std::string prefix;
    int64_t written_out, in_loop; ///< the same if its calls cannot be in a loop
    bool may_stand_apart = true;
};

/// A kernel's source and how to launch it.
struct Kernel {
    std::string name;   ///< of the extern "C" entry point
    std::string source; ///< HIP, with no #include
    int threads = 0;
    int64_t blocks = 0;    ///< along x
    int cluster = 1;       ///< so many blocks in a row run together; the source says so too
    int64_t lds_bytes = 0; ///< dynamic
    std::vector<Table> tables;
    int64_t counter_bytes = 0;
    /// It waits for the kernel before it by itself, so the driver may start it early.
    bool may_start_early = false;
    /// Only on NVIDIA cards, whose instruction cache has been measured.
    std::vector<FunctionCopies> functions;
    int64_t spare_instructions = 0; ///< that the rest of its code leaves them in the cache
    std::string probe;              ///< the source of a kernel that only calls them
};

} // namespace solfft
