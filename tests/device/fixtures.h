#pragma once

#include "device/device.h"
#include "support/error.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <optional>

namespace solfft {

/// A kernel around `body`, which sees `in`, `out`, `lds`, `counters`, `t` and `block`.
inline Kernel test_kernel(const Target& target, std::string_view body, int threads = 64,
                          int64_t lds_bytes = 0) {
    const char* lds = target.dialect == Dialect::portable ? "float* lds = (float*)emulated_lds();"
                                                          : "extern __shared__ float lds[];";
    const std::string source = fmt::format(R"(
struct Buffers {{ float *in, *in_imag, *out, *out_imag, *between, *between_imag; unsigned* counters; void* tables; }};
extern "C" __global__ void __launch_bounds__({}) probe(Buffers b) {{
    {}
    float *in = b.in, *out = b.out;
    unsigned* counters = b.counters;
    const unsigned t = threadIdx.x, block = blockIdx.x;
    {}
}})",
                                           threads, lds, body);
    return {
        .name = "probe", .source = source, .threads = threads, .blocks = 1, .lds_bytes = lds_bytes};
}

/// 0, 1, 2 and so on.
inline std::vector<float> ramp(size_t count) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

inline std::vector<float> read_back(Device& device, const DeviceMemory& memory, int64_t count) {
    std::vector<float> values(count);
    device.download(values.data(), memory.get(), 4 * count);
    return values;
}

/// Runs the kernel on a ramp with one value for each thread, and returns as many.
inline std::vector<float> run(Device& device, const Kernel& kernel, int64_t blocks = 1) {
    const int64_t count = blocks * kernel.threads;
    const auto in = device.allocate(4 * count);
    const auto out = device.allocate(4 * count);
    const auto counters = device.allocate(8);
    device.upload(in.get(), ramp(count).data(), 4 * count);
    device.fill(out.get(), 0, 4 * count, nullptr);
    device.fill(counters.get(), 0, 8, nullptr);
    device.load(kernel)->launch(
        blocks, {.in = in.get(), .out = out.get(), .counters = counters.get()}, nullptr);
    return read_back(device, out, count);
}

/// Matches a function that throws an Error with this status and these words.
inline auto fails(Status status, const std::string& words) {
    return testing::Throws<Error>(
        testing::AllOf(testing::Property(&Error::status, status),
                       testing::Property(&Error::what, testing::HasSubstr(words))));
}

class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value) : name_(name) {
        if (const char* old = std::getenv(name)) old_ = old;
        setenv(name, value.c_str(), 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> old_;
};

/// A test with a folder of its own, and an empty kernel cache inside it.
class WithFolder : public testing::Test {
protected:
    ~WithFolder() override { std::filesystem::remove_all(folder); }

    /// Empty if there is no cache yet.
    std::vector<std::filesystem::path> cache_files() const {
        std::error_code ignored;
        return {std::filesystem::directory_iterator(cache_folder, ignored), {}};
    }

    const std::filesystem::path folder =
        mkdtemp((testing::TempDir() + "solfft-test-XXXXXX").data());
    const std::filesystem::path cache_folder = folder / "cache";

private:
    ScopedVariable variable_{"SOLFFT_CACHE_DIR", cache_folder};
};

} // namespace solfft
