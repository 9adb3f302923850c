#include "device/cpu.h"

#include "device/environment.h"
#include "device/host_compiler.h"
#include "device/host_device.h"
#include "device/kernel_cache.h"
#include "device/thread_pool.h"
#include "kernel-generator/vector/vector_kernel.h"
#include "support/parallel.h"

#include <boost/algorithm/string/trim.hpp>
#include <unistd.h>

#include <charconv>
#include <fstream>

namespace solfft {
namespace {

constexpr int64_t scratch_bytes = 8 << 20;
constexpr int max_threads = 1024;

/// The value on the first line of /proc/cpuinfo that starts with `name`.
std::string cpu_info(std::string_view name) {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line) && !line.empty();)
        if (line.starts_with(name)) return boost::trim_copy(line.substr(line.find(':') + 1));
    return {};
}

int default_threads() {
    const std::string text = boost::trim_copy(environment("SOLFFT_THREADS"));
    if (text.empty()) return std::min(available_cores(), max_threads);
    int threads = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), threads).ptr;
    if (*end != '\0' || threads < 1 || threads > max_threads)
        throw Error(Status::invalid_argument,
                    "SOLFFT_THREADS is '{}', but it must be a whole number from 1 to {}", text,
                    max_threads);
    return threads;
}

Target cpu_target(const CpuOptions& options, const std::string& features) {
    const auto has = [&](std::string_view feature) {
        return fmt::format(" {} ", features).find(fmt::format(" {} ", feature)) !=
               std::string::npos;
    };
    int vector_bytes = has("avx2") ? 32 : 16;
    if (has("avx512vl")) vector_bytes = 64;
    if (options.vector_bytes > 0) vector_bytes = options.vector_bytes;
    const int64_t l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); // 0 on most ARM machines
    return {.dialect = Dialect::vector,
            .arch = "cpu",
            .wavefront = 1,
            .max_threads = max_threads,
            .max_lds = scratch_bytes,
            .units = options.threads > 0 ? options.threads : default_threads(),
            .unit_registers = vector_bytes == 64 || has("asimd") ? 32 : 16,
            .l2_bytes = std::clamp<int64_t>(l2_bytes, 512 << 10, scratch_bytes / 4),
            .clock_ghz = 2.5,
            .vector_bytes = vector_bytes};
}

/// The calling thread's scratch, or null. Only the pages that kernels touch take memory.
void* thread_scratch() {
    thread_local DeviceMemory scratch;
    if (!scratch) scratch = host_memory(scratch_bytes);
    return scratch.get();
}

class CpuKernel final : public LoadedKernel {
public:
    CpuKernel(const Kernel& kernel, SharedLibrary library, std::shared_ptr<ThreadPool> pool)
        : library_(std::move(library)), pool_(std::move(pool)), threads_(kernel.threads) {
        library_.bind(entry_, kernel.name);
    }

    void launch(int64_t blocks, const KernelArguments& arguments, Stream) const override {
        // More tasks than threads, since one may start late or be on a slower core.
        const int64_t tasks = threads_ == 1 ? 1 : std::min(blocks, int64_t{8} * threads_);
        std::atomic<bool> failed = false;
        const auto run_task = [&](int task) {
            if (void* scratch = thread_scratch())
                entry_(&arguments, scratch, static_cast<int>(blocks * task / tasks),
                       static_cast<int>(blocks * (task + 1) / tasks));
            else
                failed = true;
        };
        if (tasks == 1)
            run_task(0);
        else
            pool_->run(static_cast<int>(tasks), threads_ - 1, std::cref(run_task));
        if (failed)
            throw Error(Status::out_of_memory,
                        "a thread cannot reserve {} bytes of scratch: free some memory or lower "
                        "SOLFFT_THREADS",
                        scratch_bytes);
    }

    KernelResources resources() const override { return {}; }

private:
    SharedLibrary library_;
    std::shared_ptr<ThreadPool> pool_;
    int threads_;
    VectorEntry* entry_ = nullptr;
};

class Cpu final : public HostDevice {
public:
    explicit Cpu(const CpuOptions& options)
        : model_(cpu_info("model name") + cpu_info("CPU part")),
          features_(cpu_info("flags") + cpu_info("Features")),
          target_(cpu_target(options, features_)), march_(options.march),
          pool_(std::make_shared<ThreadPool>(target_.units - 1)) {}

    std::string name() const override {
        return fmt::format("cpu ({}, {} thread{})", model_, target_.units,
                           target_.units == 1 ? "" : "s");
    }
    const Target& target() const override { return target_; }

    std::shared_ptr<const LoadedKernel> load(const Kernel& kernel) override {
        thread_scratch(); // so that this thread's first run allocates nothing
        return kernels_.find_or_load(kernel, [&] {
            // What "native" means becomes part of the cache's key through this comment.
            // GCC's points-to analysis gains nothing here, and takes 17 s on a butterfly of 43.
            const std::string source = fmt::format(
                "// {}: {}\n#ifndef __clang__\n#pragma GCC optimize(\"no-tree-pta\")\n#endif\n{}",
                model_, features_, kernel.source);
            return std::make_shared<CpuKernel>(
                kernel,
                compiler_.load(kernel.name, source,
                               {"-O2", "-march=" + march_, "-ffp-contract=fast",
                                "-fno-strict-aliasing", "-fno-tree-vectorize", "-fno-exceptions",
                                "-fno-asynchronous-unwind-tables", "-fno-stack-protector", "-w"}),
                pool_);
        });
    }

private:
    std::string model_, features_;
    Target target_;
    std::string march_;
    HostCompiler compiler_;
    KernelCache kernels_;
    std::shared_ptr<ThreadPool> pool_;
};

} // namespace

std::shared_ptr<Device> open_cpu(const CpuOptions& options) {
    return std::make_shared<Cpu>(options);
}

} // namespace solfft
