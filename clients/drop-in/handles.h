#pragma once

#include "deferred_plan.h"
#include "vendor.h"

#include <map>

namespace solfft::drop_in {

/// The plans that the program holds. A number is never used twice, so a stale one is refused.
class Handles {
public:
    Handle add(std::shared_ptr<DeferredPlan> plan) {
        const std::scoped_lock lock(mutex_);
        plans_.emplace(next_, std::move(plan));
        return next_++;
    }

    std::shared_ptr<DeferredPlan> find(Handle handle) {
        const std::scoped_lock lock(mutex_);
        return entry(handle)->second;
    }

    /// Returns the plan, so that it is not destroyed under the lock: that may wait for the GPU.
    std::shared_ptr<DeferredPlan> remove(Handle handle) {
        const std::scoped_lock lock(mutex_);
        return std::move(plans_.extract(entry(handle)).mapped());
    }

private:
    using Plans = std::map<Handle, std::shared_ptr<DeferredPlan>>;

    Plans::iterator entry(Handle handle) {
        const auto found = plans_.find(handle);
        if (found == plans_.end())
            throw Refusal(Result::invalid_plan, "there is no plan {:#x}, or it was destroyed",
                          handle);
        return found;
    }

    std::mutex mutex_;
    Plans plans_;
    /// cuFFT counts from 1, so neither library takes a handle of the other for one of its own.
    Handle next_ = 0x50000000;
};

} // namespace solfft::drop_in
