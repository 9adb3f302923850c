#pragma once

#include "device/gpu_link.h"

namespace solfft {

/// Orders runs by an event, which each run waits for and then records.
///
/// An event between two kernels keeps them from overlapping, so none is recorded while a single
/// stream comes back again and again: it can be recorded there later, when a second stream turns
/// up. That needs the first stream to be still alive, which is certain only of the default stream
/// and of our own.
///
/// A capture cannot wait for what is outside it. Its runs take turns among themselves, and whoever
/// replays the graph orders it against other runs.
class GpuTurnstile final : public Turnstile {
public:
    explicit GpuTurnstile(std::shared_ptr<const GpuLink> link);

    void pass(Stream stream, const std::function<void()>& enqueue) override;

private:
    enum class Users { none, one_stream, any };

    void admit(Stream stream);

    std::shared_ptr<const GpuLink> link_;
    std::mutex mutex_;

    Users users_ = Users::none;
    GpuLink::Owned only_stream_; ///< null for the default stream
    GpuLink::Owned finished_;

    std::optional<uint64_t> capture_;
    GpuLink::Owned finished_in_capture_;
};

} // namespace solfft
