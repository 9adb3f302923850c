#include "device/kernel_cache.h"

#include <algorithm>

namespace solfft {

KernelCache::Loaded KernelCache::find_or_load(const Kernel& kernel,
                                              const std::function<Loaded()>& load) {
    const auto slot = slot_for(
        {kernel.name, kernel.threads, kernel.lds_bytes, kernel.may_start_early, kernel.source});
    const std::scoped_lock lock(slot->loading);
    if (!slot->kernel) slot->kernel = load();
    return slot->kernel;
}

std::shared_ptr<KernelCache::Slot> KernelCache::slot_for(Key key) {
    decltype(slots_)::node_type evicted; // outlives the lock, as unloading may wait for a GPU
    const std::scoped_lock lock(mutex_);
    const auto slot = slots_.try_emplace(std::move(key), std::make_shared<Slot>()).first->second;
    slot->last_use = ++uses_;
    if (slots_.size() > capacity_)
        evicted = slots_.extract(std::ranges::min_element(
            slots_, {}, [](const auto& entry) { return entry.second->last_use; }));
    return slot;
}

} // namespace solfft
