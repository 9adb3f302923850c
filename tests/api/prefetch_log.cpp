#include "prefetch_log.h"

#include <mutex>

namespace solfft {
namespace {

/// The emulator runs in this process, so its kernels can call `add`.
struct Log {
    void (*add)(void* log, const void* first, int bytes);
    std::mutex* mutex;
    std::vector<Bytes>* requests;
};

void add_request(void* log, const void* first, int bytes) {
    const Log& own = *static_cast<Log*>(log);
    const std::scoped_lock lock(*own.mutex);
    own.requests->push_back(bytes_at(first, bytes));
}

} // namespace

std::vector<Bytes> prefetches_of(Plan plan, const std::shared_ptr<Device>& emulator,
                                 Buffers buffers, void* work) {
    constexpr std::string_view idle = "DEVICE void prefetch(const void*) {}\n"
                                      "DEVICE void prefetch_tile(int, const char*, int) {}";
    constexpr std::string_view logging = R"(
#define add_request(...) (*(void (**)(void*, const void*, int))b.load_user)(b.load_user, __VA_ARGS__)
#define prefetch(p) add_request(p, 1)
#define prefetch_tile(block, p, bytes) if (threadIdx.x == 0 && block < gridDim.x) add_request(p, bytes))";

    for (Launch& launch : plan.launches)
        if (const size_t at = launch.kernel.source.find(idle); at != std::string::npos)
            launch.kernel.source.replace(at, idle.size(), logging);
    std::mutex mutex;
    std::vector<Bytes> requests;
    Log log{add_request, &mutex, &requests};
    buffers.load_user = &log;
    Executable(std::move(plan), emulator, WorkOwner::caller).run(buffers, work);
    return requests;
}

} // namespace solfft
