#include "prefetch_log.h"

#include <fmt/format.h>

namespace solfft {

std::vector<Bytes> prefetches_of(Plan plan, const std::shared_ptr<Device>& emulator,
                                 Buffers buffers, void* work) {
    constexpr std::string_view idle = "DEVICE void prefetch_tile(int, const char*, int) {}";
    constexpr std::string_view logging = R"(
DEVICE void log_tile(size64* log, int block, const char* first, int bytes) {{
    if (threadIdx.x > 0 || block >= {0}) return;
    log += 2 * ({1} + blockIdx.x);
    log[0] = size64(first), log[1] = size64(first) + bytes;
}}
#define prefetch_tile(...) log_tile((size64*)b.load_user, __VA_ARGS__))";

    std::vector<Bytes> log; // with a place for each block
    for (Launch& launch : plan.launches) {
        Kernel& kernel = launch.kernel;
        const size_t at = kernel.source.find(idle);
        if (at == std::string::npos) continue;
        kernel.source.replace(at, idle.size(), fmt::format(logging, kernel.blocks, log.size()));
        log.resize(log.size() + kernel.blocks);
    }
    buffers.load_user = log.data();
    Executable(std::move(plan), emulator, WorkOwner::caller).run(buffers, work);
    std::erase_if(log, [](Bytes request) { return request.end == 0; });
    return log;
}

} // namespace solfft
