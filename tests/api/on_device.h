#pragma once

#include "c_plan.h"

namespace solfft {

/// An array on the default device.
template <class T>
class OnDevice {
public:
    explicit OnDevice(const std::vector<T>& values)
        : size_(values.size()), memory_(test_device()->allocate(bytes())) {
        ok(solfft_copy_to_device(nullptr, get(), values.data(), bytes()));
    }

    void* get() const { return memory_.get(); }

    std::vector<T> values() const {
        std::vector<T> result(size_);
        ok(solfft_copy_to_host(nullptr, result.data(), get(), bytes()));
        return result;
    }

private:
    int64_t bytes() const { return static_cast<int64_t>(size_ * sizeof(T)); }

    size_t size_;
    DeviceMemory memory_;
};

inline void run(const CPlan& plan, solfft_arguments arguments) {
    arguments.size = sizeof arguments;
    ok(solfft_execute_with(plan.get(), &arguments));
}

} // namespace solfft
