#pragma once

#include <cstdint>
#include <string>

namespace solfft {

constexpr int64_t line_bytes = 128;  ///< of a GPU's caches
constexpr int64_t sector_bytes = 32; ///< the least that they fetch

/// Whose spellings a kernel uses for the few things that HIP leaves to the vendor.
/// `vector` is not HIP: it is C++ with vector extensions, for a CPU.
enum class Dialect { amd, nvidia, portable, vector };

/// What the generator and the planner know of a device. It need not be present.
struct Target {
    Dialect dialect = Dialect::portable;
    std::string arch;           ///< bare name, as in maps: gfx90a, sm_90
    int wavefront = 64;         ///< threads that run in step
    int max_threads = 1024;     ///< in a block
    int64_t max_lds = 65536;    ///< bytes that one block may use
    int units = 1;              ///< compute units, or multiprocessors
    int64_t unit_lds = 65536;   ///< bytes that the blocks on one unit share
    int unit_registers = 65536; ///< 32-bit registers that they share
    int unit_threads = 2048;    ///< threads that they may have together
    int64_t l2_bytes = 8 << 20;
    double clock_ghz = 1.7;
    double memory_gb_per_s = 1600;  ///< the peak, by its clock and bus
    int double_slowdown = 2;        ///< single-precision arithmetic rate over double
    bool overlaps_launches = false; ///< a kernel may start while the one before it drains
    int max_cluster = 1;            ///< blocks that can run together and write each other's LDS
    int vector_bytes = 0;           ///< of a CPU's SIMD register
};

} // namespace solfft
