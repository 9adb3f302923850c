#pragma once

#include "device/driver.h"

#include <map>
#include <mutex>
#include <optional>

namespace solfft {

/// The way to one card. Whatever holds something on the card shares it.
class GpuLink : public std::enable_shared_from_this<GpuLink> {
public:
    using Handle = Driver::Handle;
    using Owned = std::shared_ptr<void>;

    GpuLink(std::unique_ptr<const Driver> driver, int index)
        : driver_(std::move(driver)), card_(driver_->open_card(index)) {}

    const Driver& driver() const { return *driver_; }
    const Card& card() const { return card_; }

    /// Sends this thread's calls to the card, and afterwards back to where they went before.
    class Scope {
    public:
        /// Outside relaxed mode, a call that allocates or waits spoils any thread's graph capture.
        enum class Work { enqueue, manage };

        Scope(const GpuLink& link, Work work);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        const GpuLink& link_;
        Work work_;
        Context previous_ = 0;
        int capture_mode_ = Driver::relaxed_capture_mode;
    };
    Scope enqueuing() const { return {*this, Scope::Work::enqueue}; }
    Scope managing() const { return {*this, Scope::Work::manage}; }

    /// Calls `create` with a place for a handle, which `release` gets back from the last owner.
    Owned own(const std::function<int(Handle*)>& create, int (*release)(Handle),
              std::string_view action) const;

    Owned create_event(unsigned flags) const;
    Owned create_stream() const;
    /// Null unless create_stream made `stream`.
    Owned share_stream(Stream stream) const;

    /// The number of the graph capture that work on `stream` would join or spoil, if any. It needs
    /// a Scope.
    std::optional<uint64_t> capture_on(Stream stream) const;

private:
    std::unique_ptr<const Driver> driver_;
    Card card_;
    mutable std::mutex mutex_;
    mutable std::map<Stream, std::weak_ptr<void>> streams_;
};

} // namespace solfft
