#include "device/emulator.h"

#include "device/architectures.h"
#include "device/fibers.h"
#include "device/host_compiler.h"
#include "device/host_device.h"
#include "device/kernel_cache.h"

#include <dlfcn.h>

namespace solfft {
namespace {

/// The part of HIP that portable kernels use. Compilers' messages count lines from its end.
constexpr std::string_view prelude = R"(#define __global__ __attribute__((visibility("default")))
#define __device__
#ifdef __OPTIMIZE__
#define __forceinline__ inline __attribute__((always_inline))
#else
#define __forceinline__ inline
#endif
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#pragma clang diagnostic error "-Wframe-larger-than="
struct EmulatedPosition { struct { unsigned x; } thread, block, grid; void *lds, **cluster_lds; };
extern "C" {
__global__ const EmulatedPosition* (*emulated_position)();
__global__ void (*emulated_barrier)();
__global__ void (*emulated_cluster_arrive)();
__global__ void (*emulated_cluster_wait)();
__global__ void (*emulated_misalignment)();
__attribute__((visibility("hidden"))) void __ubsan_handle_type_mismatch_v1(void*, void*) { emulated_misalignment(); }
__attribute__((visibility("hidden"))) void __ubsan_handle_alignment_assumption(void*, void*, void*, void*) { emulated_misalignment(); }
}
#define threadIdx (emulated_position()->thread)
#define blockIdx (emulated_position()->block)
#define gridDim (emulated_position()->grid)
inline void* emulated_lds() { return emulated_position()->lds; }
inline void* emulated_lds_of(int member) { return emulated_position()->cluster_lds[member]; }
inline void __syncthreads() { emulated_barrier(); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline unsigned atomicAdd(unsigned* p, unsigned n) { return __atomic_fetch_add(p, n, __ATOMIC_SEQ_CST); }
#line 1
)";

std::vector<std::string> compiler_options(const Kernel& kernel, bool address_sanitizer) {
    // Optimising takes two to three times as long to compile, which only a long launch repays.
    const bool is_long = kernel.blocks * kernel.threads > (1 << 17);
    std::vector<std::string> options{
        is_long ? "-O1" : "-O0", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-exceptions",
        "-fno-asynchronous-unwind-tables", "-fno-stack-protector", "-fvisibility=hidden",
        "-fsanitize=alignment", // a CPU forgives what a GPU faults on; the prelude has its handlers
        // Clang ignores the second of these, so the prelude's pragma makes the first an error.
        fmt::format("-Wframe-larger-than={}", largest_fiber_frame),
        fmt::format("-Werror=frame-larger-than={}", largest_fiber_frame)};
    // The sanitizer does not know the fibers' stacks. Checks by call compile faster than inline.
    if (address_sanitizer)
        options.insert(options.end(), {"-fsanitize=address", "--param=asan-stack=0",
                                       "--param=asan-instrumentation-with-call-threshold=0"});
    return options;
}

class EmulatedKernel final : public LoadedKernel {
public:
    EmulatedKernel(const Kernel& kernel, SharedLibrary library, bool reversed)
        : library_(std::move(library)), launch_{.threads = kernel.threads,
                                                .cluster = kernel.cluster,
                                                .lds_bytes = kernel.lds_bytes,
                                                .reversed = reversed} {
        library_.bind(launch_.entry, kernel.name);
        connect("emulated_position", fiber_position);
        connect("emulated_barrier", fiber_barrier);
        connect("emulated_cluster_arrive", fiber_cluster_arrive);
        connect("emulated_cluster_wait", fiber_cluster_wait);
        connect("emulated_misalignment", fiber_misalignment);
    }

    void launch(int64_t blocks, const KernelArguments& arguments, Stream) const override {
        run_on_fibers(launch_, blocks, arguments);
    }

    KernelResources resources() const override { return {}; }

private:
    template <class Function>
    void connect(const std::string& pointer_name, Function* function) {
        Function** pointer = nullptr;
        library_.bind(pointer, pointer_name);
        *pointer = function;
    }

    SharedLibrary library_;
    FiberLaunch launch_;
};

class Emulator final : public HostDevice {
public:
    explicit Emulator(EmulatorOptions options) : options_(std::move(options)) {
        options_.target.dialect = Dialect::portable;
        options_.target.overlaps_launches = false;
        if (options_.address_sanitizer && dlsym(RTLD_DEFAULT, "__asan_init") == nullptr)
            throw Error(Status::unsupported, "this program lacks AddressSanitizer's runtime: link "
                                             "it with -fsanitize=address");
    }

    std::string name() const override { return "emulator"; }
    const Target& target() const override { return options_.target; }

    std::shared_ptr<const LoadedKernel> load(const Kernel& kernel) override {
        check_limits(kernel, target());
        return kernels_.find_or_load(kernel, [&] {
            return std::make_shared<EmulatedKernel>(
                kernel,
                compiler_.load(kernel.name, std::string(prelude) + kernel.source,
                               compiler_options(kernel, options_.address_sanitizer)),
                options_.reversed);
        });
    }

private:
    EmulatorOptions options_;
    HostCompiler compiler_;
    KernelCache kernels_;
};

} // namespace

std::shared_ptr<Device> open_emulator(const EmulatorOptions& options) {
    return std::make_shared<Emulator>(options);
}

} // namespace solfft
