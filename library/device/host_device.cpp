#include "device/host_device.h"

#include "support/error.h"

#include <sys/mman.h>

#include <chrono>
#include <cstring>
#include <mutex>

namespace solfft {
namespace {

class HostTurnstile final : public Turnstile {
public:
    void pass(Stream, const std::function<void()>& enqueue) override {
        const std::scoped_lock lock(mutex_);
        enqueue();
    }

private:
    std::mutex mutex_;
};

} // namespace

DeviceMemory host_memory(int64_t bytes) {
    constexpr int64_t huge_page = 2 << 20;
    void* memory = nullptr;
    if (posix_memalign(&memory, bytes < huge_page ? 256 : huge_page, bytes) != 0) return nullptr;
    if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, std::free};
}

DeviceMemory HostDevice::allocate(int64_t bytes) {
    DeviceMemory memory = host_memory(bytes);
    if (!memory)
        throw Error(Status::out_of_memory,
                    "the host cannot allocate {} bytes: free some memory or use a smaller batch",
                    bytes);
    return memory;
}

void HostDevice::upload(void* device, const void* host, int64_t bytes) {
    if (bytes > 0) std::memcpy(device, host, bytes);
}

void HostDevice::download(void* host, const void* device, int64_t bytes) {
    if (bytes > 0) std::memcpy(host, device, bytes);
}

void HostDevice::fill(void* device, unsigned char value, int64_t bytes, Stream) {
    if (bytes > 0) std::memset(device, value, bytes);
}

std::unique_ptr<Turnstile> HostDevice::create_turnstile() {
    return std::make_unique<HostTurnstile>();
}

double HostDevice::time_us(Stream, const std::function<void()>& enqueue) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    enqueue();
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

} // namespace solfft
