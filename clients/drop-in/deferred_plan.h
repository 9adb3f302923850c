#pragma once

#include "request.h"

#include <array>
#include <memory>
#include <mutex>

namespace solfft::drop_in {

using SharedDevice = std::shared_ptr<solfft_device>;

/// The card `index` of `vendor`. On a machine with no such card it is the device that
/// SOLFFT_DEVICE names, if that is set.
SharedDevice open_card(std::string_view vendor, int index);

/// A work area that is enough in place and out of place. It compiles nothing.
int64_t work_bytes_for(const Request& request, const solfft_device& device);

/// What a cufftHandle stands for. A cuFFT plan learns its placement and direction from each call
/// that runs it, so this holds up to four of our plans and compiles each when it is first needed.
class DeferredPlan {
public:
    /// Returns the size of the work area.
    int64_t make(Request request, SharedDevice device);
    int64_t work_bytes();

    void set_scale(double scale);
    void set_auto_allocation(bool allocates);
    void set_work_area(void* area);
    void set_stream(void* stream);

    /// `type` is what the function called implies, if anything. Real transforms ignore `direction`.
    void run(std::optional<Type> type, const void* input, void* output, int direction);

private:
    struct Variant {
        std::shared_ptr<solfft_plan> plan;
        int64_t work_bytes = 0;
    };

    const Request& request() const;
    const Variant& variant(solfft_kind kind, solfft_placement placement);
    void* work_area();

    std::mutex mutex_;
    std::optional<Request> request_;
    SharedDevice device_;
    double scale_ = 1;
    void* stream_ = nullptr;
    bool allocates_ = true;
    int64_t work_bytes_ = 0;
    std::shared_ptr<void> work_area_;                ///< the program's is held with no deleter
    std::array<std::array<Variant, 2>, 4> variants_; ///< by kind and placement
};

} // namespace solfft::drop_in
