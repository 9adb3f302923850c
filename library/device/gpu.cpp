#include "device/gpu.h"

#include "device/compiler.h"
#include "device/gpu_link.h"
#include "device/gpu_turnstile.h"
#include "device/kernel_cache.h"
#include "support/error.h"

namespace solfft {
namespace {

using Handle = Driver::Handle;

class GpuKernel final : public LoadedKernel {
public:
    GpuKernel(std::shared_ptr<const GpuLink> link, const Kernel& kernel)
        : link_(std::move(link)),
          compiled_(compile_with(kernel, link_->card().target, link_->card().release)),
          threads_(kernel.threads), lds_bytes_(kernel.lds_bytes),
          max_blocks_(std::min<int64_t>(std::numeric_limits<int32_t>::max(),
                                        link_->card().max_grid_threads / threads_)),
          starts_early_(kernel.may_start_early && link_->card().target.overlaps_launches) {
        const Driver& driver = link_->driver();
        const auto scope = link_->managing();
        const std::string action = "load the kernel " + kernel.name;
        module_ = link_->own(
            [&](Handle* module) { return driver.load_module(module, compiled_.code.data()); },
            driver.unload_module, action);
        driver.check(driver.find_function(&function_, module_.get(), kernel.name.c_str()), action);
        if (driver.set_function_attribute != nullptr)
            driver.check(driver.set_function_attribute(function_, Driver::function_max_dynamic_lds,
                                                       static_cast<int>(lds_bytes_)),
                         action);

        int most_threads = 0;
        driver.check(
            driver.function_attribute(&most_threads, Driver::function_max_threads, function_),
            action);
        if (kernel.threads > most_threads)
            throw Error(Status::unsupported,
                        "kernel {} has {} threads in a block, but with {} registers each only {} "
                        "fit: use a tuning with fewer threads or smaller factors",
                        kernel.name, threads_, compiled_.resources.registers, most_threads);
    }

    void launch(int64_t blocks, const KernelArguments& arguments, Stream stream) const override {
        if (blocks == 0) return;
        if (blocks > max_blocks_)
            throw Error(Status::unsupported,
                        "a launch of {} blocks is over the limit of {}: use a smaller batch",
                        blocks, max_blocks_);
        const Driver& driver = link_->driver();
        const auto scope = link_->enqueuing();
        const Card& card = link_->card();
        if (!card.captures_launches && link_->capture_on(stream))
            throw Error(Status::unsupported,
                        "ROCm {} can leave kernels out of a graph: use ROCm 6 or later, or run the "
                        "plan outside the capture",
                        card.release);
        const bool early =
            starts_early_ && (card.captures_early_starts || !link_->capture_on(stream));
        const auto grid = static_cast<unsigned>(blocks);
        void* parameter = const_cast<KernelArguments*>(&arguments); // only read
        static constexpr EarlyStartAttribute early_start;
        const LaunchConfig config{.grid = {grid, 1, 1},
                                  .block = {threads_, 1, 1},
                                  .lds_bytes = lds_bytes_,
                                  .stream = stream,
                                  .attributes = &early_start,
                                  .attribute_count = 1};
        driver.check(early ? driver.launch_configured(&config, function_, &parameter, nullptr)
                           : driver.launch(function_, grid, 1, 1, threads_, 1, 1, lds_bytes_,
                                           stream, &parameter, nullptr),
                     "launch a kernel");
    }

    KernelResources resources() const override { return compiled_.resources; }

private:
    std::shared_ptr<const GpuLink> link_;
    CompiledKernel compiled_; ///< neither driver promises to copy the code
    unsigned threads_;
    unsigned lds_bytes_;
    int64_t max_blocks_;
    bool starts_early_;
    GpuLink::Owned module_;
    Handle function_ = nullptr;
};

class Gpu final : public Device {
public:
    Gpu(std::unique_ptr<const Driver> driver, int index)
        : link_(std::make_shared<GpuLink>(std::move(driver), index)), driver_(link_->driver()),
          side_stream_(link_->create_stream()) {
        std::array<char, 256> model{};
        driver_.check(driver_.device_name(model.data(), model.size() - 1, link_->card().device),
                      "read the card's name");
        name_ = fmt::format("{}:{} ({})", driver_.vendor(), index, model.data());
    }

    std::string name() const override { return name_; }
    const Target& target() const override { return link_->card().target; }

    std::shared_ptr<const LoadedKernel> load(const Kernel& kernel) override {
        return kernels_.find_or_load(kernel,
                                     [&] { return std::make_shared<GpuKernel>(link_, kernel); });
    }

    DeviceMemory allocate(int64_t bytes) override {
        return link_->own(
            [&](void** memory) { return driver_.allocate(memory, std::max<size_t>(bytes, 1)); },
            driver_.free, fmt::format("allocate {} bytes", bytes));
    }

    void upload(void* device, const void* host, int64_t bytes) override {
        copy(driver_.upload, device, host, bytes, "copy to the card");
    }

    void download(void* host, const void* device, int64_t bytes) override {
        copy(driver_.download, host, device, bytes, "copy from the card");
    }

    void fill(void* device, unsigned char value, int64_t bytes, Stream stream) override {
        if (bytes == 0) return;
        const auto scope = link_->enqueuing();
        driver_.check(driver_.fill(device, value, bytes, stream), "fill memory");
    }

    std::shared_ptr<void> create_stream() override { return link_->create_stream(); }

    void synchronize(Stream stream) override {
        const auto scope = link_->managing();
        driver_.check(driver_.synchronize_stream(stream), "finish the work on a stream");
    }

    std::unique_ptr<Turnstile> create_turnstile() override {
        return std::make_unique<GpuTurnstile>(link_);
    }

    double time_us(Stream stream, const std::function<void()>& enqueue) override {
        const auto scope = link_->managing();
        const auto check = [&](int result) { driver_.check(result, "time the work on a stream"); };
        const GpuLink::Owned start = link_->create_event(0);
        const GpuLink::Owned end = link_->create_event(0);
        check(driver_.record_event(start.get(), stream));
        enqueue();
        check(driver_.record_event(end.get(), stream));
        check(driver_.synchronize_event(end.get()));
        float milliseconds = 0;
        check(driver_.elapsed_ms(&milliseconds, start.get(), end.get()));
        return 1e3 * milliseconds;
    }

private:
    void copy(decltype(Driver::upload) start, void* to, const void* from, int64_t bytes,
              std::string_view action) {
        if (bytes == 0) return;
        const auto scope = link_->managing();
        // A copy follows the work on the default stream, unless that would spoil a capture.
        Stream stream = link_->capture_on(nullptr) ? side_stream_.get() : nullptr;
        driver_.check(start(to, from, bytes, stream), action);
        driver_.check(driver_.synchronize_stream(stream), action);
    }

    std::shared_ptr<const GpuLink> link_;
    const Driver& driver_;
    GpuLink::Owned side_stream_;
    std::string name_;
    KernelCache kernels_;
};

} // namespace

std::shared_ptr<Device> open_gpu(std::unique_ptr<const Driver> driver, int index) {
    int count = 0;
    driver->check(driver->device_count(&count), "count its cards");
    if (index >= count)
        throw Error(Status::no_device, "there is no device {}:{}: the last index is {}",
                    driver->vendor(), index, count - 1);
    return std::make_shared<Gpu>(std::move(driver), index);
}

} // namespace solfft
