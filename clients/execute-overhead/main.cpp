// The host time of solfft_execute beside that of a bare launch, on an NVIDIA card of sm_90 or
// later.

#include "device/driver.h"

#include <solfft.h>

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

namespace {

using solfft::EarlyStartAttribute;
using solfft::LaunchConfig;

constexpr const char* empty_kernel = ".version 7.8\n.target sm_90\n.address_size 64\n"
                                     ".visible .entry empty(.param .align 8 .b8 b[64]) { ret; }";

template <class... Args>
auto driver(const char* name) {
    static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    const auto function = reinterpret_cast<int (*)(Args...)>(dlsym(library, name));
    return [=](Args... args) {
        if (function == nullptr || function(args...) != 0) throw std::runtime_error(name);
    };
}

void check(solfft_status status) {
    if (status != SOLFFT_SUCCESS) throw std::runtime_error(solfft_last_error());
}

/// Few enough calls that the driver's queue never fills.
double host_us(const std::function<void()>& call) {
    constexpr int calls = 100;
    driver<>("cuCtxSynchronize")();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i)
        call();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
               .count() /
           calls;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

void measure() {
    const int64_t length = 64; // one launch
    solfft_plan* plan = nullptr;
    void* data = nullptr;
    check(solfft_plan_create(&plan, SOLFFT_C2C_FORWARD, SOLFFT_SINGLE, SOLFFT_IN_PLACE, 1, &length,
                             1, nullptr));
    check(solfft_allocate(nullptr, &data, length * 8));

    void* context = nullptr;
    void* module = nullptr;
    void* kernel = nullptr;
    driver<void**, int>("cuDevicePrimaryCtxRetain")(&context, 0);
    driver<void*>("cuCtxSetCurrent")(context);
    driver<void**, const char*>("cuModuleLoadData")(&module, empty_kernel);
    driver<void**, void*, const char*>("cuModuleGetFunction")(&kernel, module, "empty");
    const auto launch = driver<const LaunchConfig*, void*, void**, void**>("cuLaunchKernelEx");
    const EarlyStartAttribute early_start; // as our kernels have
    const LaunchConfig shape{{1, 1, 1}, {32, 1, 1}, 0, nullptr, &early_start, 1};
    std::array<char, 64> argument{};
    void* parameter = argument.data();

    std::vector<double> ours;
    std::vector<double> bare;
    for (int sample = 0; sample < 201; ++sample) {
        ours.push_back(host_us([&] { check(solfft_execute(plan, data, data, nullptr)); }));
        bare.push_back(host_us([&] { launch(&shape, kernel, &parameter, nullptr); }));
    }
    std::printf("solfft_execute %.2f us, a bare launch %.2f us\n", median(ours), median(bare));
}

} // namespace

int main() try {
    measure();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "failed: %s\n", error.what());
    return 1;
}
