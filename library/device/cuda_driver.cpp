#include "device/driver.h"
#include "device/driver_calls.h"
#include "device/shared_library.h"

#include <cmath>

namespace solfft {
namespace {

constexpr int portable_cluster = 8; ///< blocks; some cards take 16, but not every part of one

class CudaDriver final : public Driver {
public:
    explicit CudaDriver(const SharedLibrary& library) : Driver("cuda") {
#define SOLFFT_BIND(member, hip_name, cuda_name) library.bind(member, #cuda_name);
        SOLFFT_DRIVER_CALLS(SOLFFT_BIND)
#define SOLFFT_BIND_OWN(member, name) library.bind(own_.member, #name);
        SOLFFT_CUDA_CALLS(SOLFFT_BIND_OWN)
#undef SOLFFT_BIND_OWN
#undef SOLFFT_BIND
        library.bind(set_function_attribute, "cuFuncSetAttribute");
        library.bind(launch_configured, "cuLaunchKernelEx");
    }

    Card open_card(int index) const override {
        int version = 0;
        check(own_.driver_version(&version), "start");
        Card card{.release = version / 1000, .captures_early_starts = version >= 12'030};
        check(own_.get_device(&card.device, index), "open the card");
        card.target = target_of(card.device);
        // The primary context is the one that CUDA's runtime, and so the host program, uses.
        check(own_.retain_context(&card.context, card.device), "open the card");
        return card;
    }

    int get_context(Context* context) const override { return own_.get_context(context); }
    int set_context(Context context) const override { return own_.set_context(context); }

private:
    const char* explain(int result) const override {
        const char* text = nullptr;
        return own_.error_string(result, &text) == 0 ? text : "unknown error";
    }

    Target target_of(int device) const {
        const auto get = [&](int number) { return attribute(number, device); };
        const int major = get(cuda::capability_major);
        Target target{.dialect = Dialect::nvidia,
                      .arch = fmt::format("sm_{}{}", major, get(cuda::capability_minor)),
                      .unit_registers = get(cuda::unit_registers),
                      .double_slowdown = get(cuda::double_slowdown),
                      .overlaps_launches = major >= 9,
                      .max_cluster = major >= 9 ? portable_cluster : 1};
        // Two transfers in each cycle. Cards that share the host's memory may report nothing.
        const double rate = 2e-6 * get(cuda::memory_clock_khz) * get(cuda::memory_bus_bits) / 8;
        // Whole, as in our table: a kernel that was compiled ahead is found only by the same rate.
        if (rate > 0) target.memory_gb_per_s = std::round(rate);
        return with_limits(target, cuda::attributes, device);
    }

    cuda::Calls own_{};
};

} // namespace

std::unique_ptr<const Driver> load_cuda(std::string& why) {
    const SharedLibrary library({"libcuda.so.1"}, SharedLibrary::Lifetime::process,
                                Status::no_device);
    if (!library) {
        why = fmt::format("install NVIDIA's driver, or add its folder to LD_LIBRARY_PATH ({})",
                          library.complaints());
        return nullptr;
    }
    int (*initialize)(unsigned flags) = nullptr;
    library.bind(initialize, "cuInit");
    const int result = initialize(0);
    if (result == Driver::no_device) {
        why = "CUDA finds no NVIDIA card; check nvidia-smi and CUDA_VISIBLE_DEVICES";
        return nullptr;
    }
    if (result == cuda::stub_library) {
        why = fmt::format("{} is only a stub; install NVIDIA's driver, and take the stub's folder "
                          "out of LD_LIBRARY_PATH",
                          library.path().string());
        return nullptr;
    }
    auto driver = std::make_unique<const CudaDriver>(library);
    driver->check(result, "start");
    return driver;
}

} // namespace solfft
