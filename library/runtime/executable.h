#pragma once

#include "device/device.h"
#include "plan/plan.h"

#include <memory>
#include <vector>

namespace solfft {

/// The caller's arrays. In place, the output is the input. The planes are null unless planar.
struct Buffers {
    const void* input = nullptr;
    const void* input_imag = nullptr;
    void* output = nullptr;
    void* output_imag = nullptr;
    const void* filter = nullptr;
    void* load_user = nullptr; ///< for the user's functions
    void* store_user = nullptr;
};

/// Who provides the work buffer.
enum class WorkOwner { plan, caller };

/// A plan loaded on a device. It never changes, so any number of threads may run it at once.
class Executable {
public:
    /// Compiles the kernels, in parallel, and uploads their tables.
    Executable(Plan plan, std::shared_ptr<Device> device, WorkOwner owner = WorkOwner::plan);

    /// Enqueues the transform; allocates nothing and does not wait. `work` has Plan::work_bytes.
    /// With null, the run takes its turn at the plan's own work buffer, or throws
    /// Status::work_buffer_too_small if it needs one and there is none.
    void run(const Buffers& buffers, void* work = nullptr, Stream stream = nullptr) const;

    const Plan& plan() const { return plan_; }
    const std::shared_ptr<Device>& device() const { return device_; }
    KernelResources resources(size_t launch) const { return loaded_[launch].kernel->resources(); }

private:
    struct Loaded {
        std::shared_ptr<const LoadedKernel> kernel;
        DeviceMemory tables;
    };

    void enqueue(const Buffers& buffers, void* work, Stream stream) const;

    Plan plan_;
    std::shared_ptr<Device> device_;
    std::vector<Loaded> loaded_; ///< one for each launch
    DeviceMemory own_work_;
    std::unique_ptr<Turnstile> turnstile_; ///< guards own_work_
};

} // namespace solfft
