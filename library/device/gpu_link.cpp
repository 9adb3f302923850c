#include "device/gpu_link.h"

#include "support/log.h"

namespace solfft {

GpuLink::Scope::Scope(const GpuLink& link, Work work) : link_(link), work_(work) {
    const Driver& driver = link.driver();
    driver.check(driver.get_context(&previous_), "select the card");
    if (previous_ != link.card_.context)
        driver.check(driver.set_context(link.card_.context), "select the card");
    if (work == Work::manage) driver.exchange_capture_mode(&capture_mode_);
}

GpuLink::Scope::~Scope() {
    if (work_ == Work::manage) link_.driver().exchange_capture_mode(&capture_mode_);
    if (previous_ != link_.card_.context) link_.driver().set_context(previous_);
}

GpuLink::Owned GpuLink::own(const std::function<int(Handle*)>& create, int (*release)(Handle),
                            std::string_view action) const {
    const Scope scope = managing();
    Handle created = nullptr;
    driver_->check(create(&created), action);
    return {created, [link = shared_from_this(), release](Handle handle) {
                try {
                    const Scope scope = link->managing();
                    link->driver().check(release(handle), "release a resource");
                } catch (const std::exception& error) { // usual at exit, once the driver is down
                    log("{}", error.what());
                }
            }};
}

GpuLink::Owned GpuLink::create_event(unsigned flags) const {
    return own([&](Handle* event) { return driver_->create_event(event, flags); },
               driver_->destroy_event, "create an event");
}

GpuLink::Owned GpuLink::create_stream() const {
    Owned stream =
        own([&](Stream* s) { return driver_->create_stream(s, Driver::non_blocking_stream); },
            driver_->destroy_stream, "create a stream");
    const std::scoped_lock lock(mutex_);
    std::erase_if(streams_, [](const auto& entry) { return entry.second.expired(); });
    streams_[stream.get()] = stream;
    return stream;
}

GpuLink::Owned GpuLink::share_stream(Stream stream) const {
    const std::scoped_lock lock(mutex_);
    const auto found = streams_.find(stream);
    return found == streams_.end() ? nullptr : found->second.lock();
}

std::optional<uint64_t> GpuLink::capture_on(Stream stream) const {
    int status = 0;
    unsigned long long id = 0;
    const int result = driver_->capture_info(stream, &status, &id);
    if (result != 0) driver_->forget_error();
    // The default stream is never captured itself, but it joins every blocking stream that is.
    if (result == Driver::implicit_capture) return 0;
    // ROCm 5 can fail any question about the default stream.
    if (stream != nullptr) driver_->check(result, "use the stream");
    return status != 0 ? std::optional<uint64_t>(id) : std::nullopt;
}

} // namespace solfft
