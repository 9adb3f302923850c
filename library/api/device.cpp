#include "api/boundary.h"

#include <map>
#include <mutex>

using namespace solfft;

namespace {

std::shared_ptr<Device> device_of(const solfft_device* device) {
    return device ? device->device : open_device();
}

/// Owns what C callers hold by a bare pointer.
class Loans {
public:
    void* lend(const std::shared_ptr<void>& owner) {
        const std::scoped_lock lock(mutex_);
        if (owner) owners_.emplace(owner.get(), owner);
        return owner.get();
    }

    void take_back(void* pointer, std::string_view name, std::string_view lender) {
        if (!pointer) return;
        std::unique_lock lock(mutex_);
        const auto loan = owners_.extract(pointer);
        lock.unlock(); // releasing may wait for the device
        if (!loan)
            throw Error(Status::invalid_argument, "{} is not from {}, or was released already",
                        name, lender);
    }

private:
    std::mutex mutex_;
    std::multimap<void*, std::shared_ptr<void>> owners_;
};

// Never destroyed: callers release things in their own exit handlers, and drivers go before ours.
Loans& memory_loans() {
    static auto* const loans = new Loans;
    return *loans;
}

Loans& stream_loans() {
    static auto* const loans = new Loans;
    return *loans;
}

} // namespace

solfft_status solfft_device_open(solfft_device** device, const char* name) {
    return guarded(__func__, [&] {
        *non_null(device, "device") = nullptr;
        *device = new solfft_device{open_device(name ? name : "")};
    });
}

solfft_status solfft_device_close(solfft_device* device) {
    return guarded(__func__, [&] { delete device; });
}

solfft_status solfft_device_name(const solfft_device* device, const char** name) {
    return guarded(__func__, [&] {
        thread_local std::string text;
        text = device_of(device)->name();
        *non_null(name, "name") = text.c_str();
    });
}

solfft_status solfft_allocate(const solfft_device* device, void** memory, int64_t bytes) {
    return guarded(__func__, [&] {
        *non_null(memory, "memory") = nullptr;
        *memory = memory_loans().lend(device_of(device)->allocate(non_negative(bytes, "bytes")));
    });
}

solfft_status solfft_free(void* memory) {
    return guarded(__func__,
                   [&] { memory_loans().take_back(memory, "memory", "solfft_allocate"); });
}

solfft_status solfft_copy_to_device(const solfft_device* device, void* destination,
                                    const void* source, int64_t bytes) {
    return guarded(__func__, [&] {
        if (non_negative(bytes, "bytes") == 0) return;
        device_of(device)->upload(non_null(destination, "destination"), non_null(source, "source"),
                                  bytes);
    });
}

solfft_status solfft_copy_to_host(const solfft_device* device, void* destination,
                                  const void* source, int64_t bytes) {
    return guarded(__func__, [&] {
        if (non_negative(bytes, "bytes") == 0) return;
        device_of(device)->download(non_null(destination, "destination"),
                                    non_null(source, "source"), bytes);
    });
}

solfft_status solfft_stream_create(const solfft_device* device, void** stream) {
    return guarded(__func__, [&] {
        *non_null(stream, "stream") = nullptr;
        *stream = stream_loans().lend(device_of(device)->create_stream());
    });
}

solfft_status solfft_stream_destroy(void* stream) {
    return guarded(__func__,
                   [&] { stream_loans().take_back(stream, "stream", "solfft_stream_create"); });
}

solfft_status solfft_synchronize(const solfft_device* device, void* stream) {
    return guarded(__func__, [&] { device_of(device)->synchronize(stream); });
}
