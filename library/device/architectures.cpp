#include "device/architectures.h"

#include "device/device.h"
#include "support/error.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace solfft {
namespace {

const std::vector<Architecture>& architectures() {
    constexpr int64_t kib = 1 << 10;
    constexpr int64_t mib = 1 << 20;
    constexpr Dialect amd = Dialect::amd;
    constexpr Dialect nvidia = Dialect::nvidia;
    // clang-format off
    static const std::vector<Architecture> table{
        //                    wave  block  block LDS  units unit LDS   registers threads L2        GHz    GB/s  f32/f64 overlap cluster releases
        {{amd,    "gfx908",   64,   1024,  64 * kib,  120,  64 * kib,  65536,    2560,   8 * mib,  1.502, 1229, 2,      false,  1},     5},      // MI100
        {{amd,    "gfx90a",   64,   1024,  64 * kib,  104,  64 * kib,  131072,   2048,   8 * mib,  1.7,   1638, 1,      false,  1},     5},      // MI210
        {{amd,    "gfx942",   64,   1024,  64 * kib,  304,  64 * kib,  131072,   2048,   32 * mib, 2.1,   5300, 2,      false,  1},     6},      // MI300X
        {{amd,    "gfx1030",  32,   1024,  64 * kib,  80,   64 * kib,  65536,    1024,   4 * mib,  2.25,  512,  16,     false,  1},     5},      // RX 6900 XT
        {{amd,    "gfx1100",  32,   1024,  64 * kib,  96,   64 * kib,  98304,    1024,   6 * mib,  2.5,   960,  32,     false,  1},     6},      // RX 7900 XTX
        {{nvidia, "sm_70",    32,   1024,  96 * kib,  80,   96 * kib,  65536,    2048,   6 * mib,  1.53,  900,  2,      false,  1},     12, 12}, // V100
        {{nvidia, "sm_75",    32,   1024,  64 * kib,  40,   64 * kib,  65536,    1024,   4 * mib,  1.59,  320,  32,     false,  1},     12},     // T4
        {{nvidia, "sm_80",    32,   1024,  163 * kib, 108,  164 * kib, 65536,    2048,   40 * mib, 1.41,  2039, 2,      false,  1},     12},     // A100
        {{nvidia, "sm_86",    32,   1024,  99 * kib,  82,   100 * kib, 65536,    1536,   6 * mib,  1.695, 936,  64,     false,  1},     12},     // RTX 3090
        {{nvidia, "sm_89",    32,   1024,  99 * kib,  128,  100 * kib, 65536,    1536,   72 * mib, 2.52,  1008, 64,     false,  1},     12},     // RTX 4090
        {{nvidia, "sm_90",    32,   1024,  227 * kib, 132,  228 * kib, 65536,    2048,   50 * mib, 1.98,  3352, 2,      true,   8},      12},     // H100
        {{nvidia, "sm_100",   32,   1024,  227 * kib, 148,  228 * kib, 65536,    2048,  126 * mib, 1.965, 8000, 2,      true,   8},      12},     // B200
        {{nvidia, "sm_120",   32,   1024,  99 * kib,  170,  100 * kib, 65536,    1536,   96 * mib, 2.41,  1792, 64,     true,   8},      12},     // RTX 5090
    };
    // clang-format on
    return table;
}

} // namespace

const Architecture* find_architecture(std::string_view name) {
    const auto found = std::ranges::find_if(architectures(), [&](const Architecture& known) {
        return boost::iequals(known.target.arch, name, std::locale::classic());
    });
    return found == architectures().end() ? nullptr : &*found;
}

Target target_for_arch(std::string_view arch) {
    // ROCm's tools print features after the name, as in gfx90a:sramecc+:xnack-.
    if (const Architecture* known = find_architecture(arch.substr(0, arch.find(':'))))
        return known->target;
    std::vector<std::string> names;
    for (const Architecture& known : architectures())
        names.push_back(known.target.arch);
    throw Error(Status::unsupported, "unknown architecture '{}': use one of {}", arch,
                fmt::join(names, ", "));
}

void check_limits(const Kernel& kernel, const Target& target) {
    if (kernel.threads < 1 || kernel.threads > target.max_threads)
        throw Error(Status::unsupported,
                    "kernel {} has {} threads in a block, but {} allows 1 to {}: use a tuning "
                    "with fewer threads",
                    kernel.name, kernel.threads, target.arch, target.max_threads);
    if (kernel.cluster > target.max_cluster)
        throw Error(
            Status::unsupported,
            "kernel {} has clusters of {} blocks, but {} allows {}: use a plan without them",
            kernel.name, kernel.cluster, target.arch, target.max_cluster);
    if (kernel.lds_bytes > target.max_lds)
        throw Error(Status::unsupported,
                    "kernel {} needs {} bytes of LDS, but {} allows {}: use a tuning with a "
                    "smaller tile",
                    kernel.name, kernel.lds_bytes, target.arch, target.max_lds);
}

} // namespace solfft
