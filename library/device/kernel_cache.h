#pragma once

#include "device/device.h"

#include <map>
#include <mutex>
#include <tuple>

namespace solfft {

/// Keeps the kernels that a device loaded most recently.
class KernelCache {
public:
    using Loaded = std::shared_ptr<const LoadedKernel>;

    explicit KernelCache(size_t capacity = 128) : capacity_(capacity) {}

    /// Different kernels load at the same time. Callers that want the same one wait for the first.
    /// A failure is not remembered.
    Loaded find_or_load(const Kernel& kernel, const std::function<Loaded()>& load);

private:
    struct Slot {
        std::mutex loading;
        Loaded kernel;
        uint64_t last_use = 0;
    };
    /// All that a LoadedKernel keeps of a Kernel.
    using Key = std::tuple<std::string, int, int64_t, bool, std::string>;

    std::shared_ptr<Slot> slot_for(Key key);

    size_t capacity_;
    std::mutex mutex_;
    std::map<Key, std::shared_ptr<Slot>> slots_;
    uint64_t uses_ = 0;
};

} // namespace solfft
