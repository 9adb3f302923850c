#include "device/gpu_turnstile.h"

#include "support/error.h"

namespace solfft {

GpuTurnstile::GpuTurnstile(std::shared_ptr<const GpuLink> link)
    : link_(std::move(link)), finished_(link_->create_event(Driver::untimed_event)),
      finished_in_capture_(link_->create_event(Driver::untimed_event)) {}

void GpuTurnstile::pass(Stream stream, const std::function<void()>& enqueue) {
    const Driver& driver = link_->driver();
    const std::scoped_lock lock(mutex_);
    const auto scope = link_->enqueuing();
    const auto capture = link_->capture_on(stream);
    if (!capture) admit(stream);
    if (!capture && users_ == Users::one_stream) {
        enqueue();
        return;
    }

    // Waiting for an event that was never recorded does nothing.
    const GpuLink::Handle event = (capture ? finished_in_capture_ : finished_).get();
    if (!capture || capture == capture_)
        driver.check(driver.wait_for_event(stream, event, 0), "wait for the work buffer");
    if (capture) capture_ = capture;
    try {
        enqueue();
    } catch (...) {
        driver.record_event(event, stream); // part of the work may be running
        throw;
    }
    driver.check(driver.record_event(event, stream), "record an event");
}

void GpuTurnstile::admit(Stream stream) {
    if (users_ == Users::none) {
        only_stream_ = link_->share_stream(stream);
        users_ = only_stream_.get() == stream ? Users::one_stream : Users::any;
    } else if (users_ == Users::one_stream && only_stream_.get() != stream) {
        if (link_->capture_on(only_stream_.get()))
            throw Error(Status::invalid_argument,
                        "the stream that last used this plan's work buffer is in a graph capture, "
                        "so no other can wait for it: give this run a work buffer of its own");
        const Driver& driver = link_->driver();
        driver.check(driver.record_event(finished_.get(), only_stream_.get()), "record an event");
        users_ = Users::any;
    }
}

} // namespace solfft
