#include "device/architectures.h"
#include "device/driver.h"
#include "device/driver_calls.h"
#include "device/shared_library.h"

#include <algorithm>

namespace solfft {
namespace {

class HipDriver final : public Driver {
public:
    explicit HipDriver(const SharedLibrary& library) : Driver("hip") {
#define SOLFFT_BIND(member, hip_name, cuda_name) library.bind(member, #hip_name);
        SOLFFT_DRIVER_CALLS(SOLFFT_BIND)
#define SOLFFT_BIND_OWN(member, name) library.bind(own_.member, #name);
        SOLFFT_HIP_CALLS(SOLFFT_BIND_OWN)
#undef SOLFFT_BIND_OWN
#undef SOLFFT_BIND

        check(own_.runtime_version(&release_), "start");
        release_ /= 10'000'000;
        library.bind(properties_,
                     release_ >= 6 ? "hipGetDevicePropertiesR0600" : "hipGetDeviceProperties");
    }

    Card open_card(int index) const override {
        const std::string arch = arch_of(index);
        const Architecture* known = find_architecture(arch);
        const Target usual =
            known != nullptr ? known->target : Target{.dialect = Dialect::amd, .arch = arch};
        return {.device = index,
                .context = index,
                .target = with_limits(usual, hip::attributes, index),
                .release = release_,
                .max_grid_threads = std::numeric_limits<uint32_t>::max(),
                .captures_launches = release_ >= 6}; // 5.2 runs them at once, and reports success
    }

    int get_context(Context* context) const override {
        int device = 0;
        const int result = own_.get_device(&device);
        *context = device;
        return result;
    }

    int set_context(Context context) const override {
        return own_.set_device(static_cast<int>(context));
    }

    void forget_error() const override { own_.take_last_error(); }

private:
    const char* explain(int result) const override { return own_.error_string(result); }

    std::string arch_of(int device) const {
        alignas(8) std::array<char, hip::most_properties_bytes> properties{};
        check(properties_(properties.data(), device), "read the card's architecture");
        const std::string name =
            &properties[release_ >= 6 ? hip::arch_name_offset_r0600 : hip::arch_name_offset];
        return name.substr(0, name.find(':')); // code for the bare name suits any features
    }

    int (*properties_)(void*, int device) = nullptr;
    int release_ = 0;
    hip::Calls own_{};
};

} // namespace

std::unique_ptr<const Driver> load_hip(std::string& why) {
    std::vector<std::string> names{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
    // The host program's streams and memory mean nothing to any runtime but the one it has loaded.
    std::ranges::stable_partition(names, SharedLibrary::is_loaded);
    const SharedLibrary library(names, SharedLibrary::Lifetime::process, Status::no_device);
    if (!library) {
        why = fmt::format("install ROCm's HIP runtime, or add its folder to LD_LIBRARY_PATH ({})",
                          library.complaints());
        return nullptr;
    }
    decltype(DriverCalls::device_count) device_count = nullptr;
    library.bind(device_count, "hipGetDeviceCount");
    int count = 0;
    const int result = device_count(&count);
    if (result == Driver::no_device || (result == 0 && count == 0)) {
        why = "HIP finds no AMD card; check rocminfo, HIP_VISIBLE_DEVICES and access to /dev/kfd";
        return nullptr;
    }
    auto driver = std::make_unique<const HipDriver>(library);
    driver->check(result, "start");
    return driver;
}

} // namespace solfft
