#pragma once

#include "kernel-generator/kernel.h"
#include "kernel-generator/target.h"

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace solfft {

/// A hipStream_t or cudaStream_t. Null is the default stream.
using Stream = void*;

/// Device memory, released with its last owner.
using DeviceMemory = std::shared_ptr<void>;

/// What the compiler made of a kernel. Zero where a device cannot tell.
struct KernelResources {
    int registers = 0;
    int64_t scratch_bytes = 0; ///< spilled or private, for each thread
};

/// A kernel that is ready to run, unloaded with its last owner.
class LoadedKernel {
public:
    virtual ~LoadedKernel() = default;
    /// Allocates nothing and does not wait for a GPU.
    virtual void launch(int64_t blocks, const KernelArguments& arguments, Stream stream) const = 0;
    virtual KernelResources resources() const = 0;
};

/// Makes work on different streams take turns, as the users of one work buffer must.
class Turnstile {
public:
    virtual ~Turnstile() = default;
    /// What `enqueue` puts on `stream` runs after all that earlier calls put on theirs.
    virtual void pass(Stream stream, const std::function<void()>& enqueue) = 0;
};

/// Something that runs kernels. Any thread may call any member. Failures throw Error.
class Device {
public:
    virtual ~Device() = default;

    /// As open_device takes it, and then the model: "cuda:0 (NVIDIA H100 80GB HBM3)".
    virtual std::string name() const = 0;
    virtual const Target& target() const = 0;

    /// Compiles the kernel, or finds it in the cache in memory or on disk.
    virtual std::shared_ptr<const LoadedKernel> load(const Kernel& kernel) = 0;

    virtual DeviceMemory allocate(int64_t bytes) = 0;
    /// These two follow the work on the default stream, and return when the copy is complete.
    virtual void upload(void* device, const void* host, int64_t bytes) = 0;
    virtual void download(void* host, const void* device, int64_t bytes) = 0;
    virtual void fill(void* device, unsigned char value, int64_t bytes, Stream stream) = 0;

    /// A stream that does not synchronise with the default one.
    virtual std::shared_ptr<void> create_stream() = 0;
    virtual void synchronize(Stream stream) = 0;
    virtual std::unique_ptr<Turnstile> create_turnstile() = 0;

    /// The microseconds that the device takes over what `enqueue` puts on `stream`. Waits for it.
    virtual double time_us(Stream stream, const std::function<void()>& enqueue) = 0;
};

/// `name` is auto, hip, cuda or emulator, with an optional :INDEX. If it is empty, SOLFFT_DEVICE
/// decides, and then auto. The same name gives the same object.
std::shared_ptr<Device> open_device(std::string_view name = {});

/// The limits of an architecture that need not be present, such as gfx90a or sm_90.
Target target_for_arch(std::string_view arch);

} // namespace solfft
