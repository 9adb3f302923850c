#pragma once

#include "device/device.h"

namespace solfft {

/// A device whose memory is the host's, and whose work is complete when the call that enqueues it
/// returns.
class HostDevice : public Device {
public:
    DeviceMemory allocate(int64_t bytes) override;
    void upload(void* device, const void* host, int64_t bytes) override;
    void download(void* host, const void* device, int64_t bytes) override;
    void fill(void* device, unsigned char value, int64_t bytes, Stream stream) override;

    std::shared_ptr<void> create_stream() override { return std::make_shared<char>(); }
    void synchronize(Stream) override {}
    std::unique_ptr<Turnstile> create_turnstile() override;
    double time_us(Stream stream, const std::function<void()>& enqueue) override;
};

/// Aligned as on a GPU, and in huge pages if it is large. Null if there is no room.
DeviceMemory host_memory(int64_t bytes);

} // namespace solfft
