#include "device/device.h"

#include "device/cpu.h"
#include "device/emulator.h"
#include "device/environment.h"
#include "device/gpu.h"
#include "support/error.h"
#include "support/log.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <charconv>
#include <map>
#include <mutex>

namespace solfft {
namespace {

struct DeviceName {
    std::string kind;
    int index = 0;
    auto operator<=>(const DeviceName&) const = default;
};

DeviceName parse(const std::string& typed, std::string_view source) {
    const std::locale& classic = std::locale::classic();
    const std::string text = boost::to_lower_copy(boost::trim_copy(typed, classic), classic);
    const size_t colon = text.find(':');
    DeviceName name{.kind = text.substr(0, colon)};
    bool valid = name.kind == "auto" || name.kind == "hip" || name.kind == "cuda" ||
                 name.kind == "cpu" || name.kind == "emulator";
    if (colon != std::string::npos) {
        const auto [end, error] =
            std::from_chars(&text[colon + 1], text.data() + text.size(), name.index);
        valid = valid && error == std::errc{} && *end == '\0' && name.index >= 0;
    }
    if (!valid)
        throw Error(Status::invalid_argument,
                    "unknown device '{}'{}: use auto, hip, cuda, cpu or emulator, with an "
                    "optional index as in cuda:1",
                    typed, source);
    return name;
}

class OpenDevices {
public:
    std::shared_ptr<Device> get(const DeviceName& name) {
        const std::scoped_lock lock(mutex_);
        std::string why;
        if (auto device = find(name, why)) return device;
        throw Error(Status::no_device, "there is no device {}:{}: {}", name.kind, name.index, why);
    }

private:
    /// Null, with the reason in `why`, if the machine has none.
    std::shared_ptr<Device> find(const DeviceName& name, std::string& why) {
        if (const auto found = devices_.find(name); found != devices_.end()) return found->second;
        auto device = open(name, why);
        if (device) devices_[name] = device;
        return device;
    }

    std::shared_ptr<Device> open(const DeviceName& name, std::string& why) {
        if (name.kind == "auto") {
            // Only an absent GPU is passed over. One that fails throws, and never becomes a CPU
            // run.
            for (const char* kind : {"hip", "cuda", "cpu", "emulator"}) {
                if (auto device = find({.kind = kind, .index = name.index}, why)) return device;
                log("no {} device: {}", kind, why);
            }
            return nullptr;
        }
        if (name.kind == "cpu" || name.kind == "emulator") {
            why = fmt::format("the {}'s only index is 0", name.kind);
            if (name.index != 0) return nullptr;
            return name.kind == "cpu" ? open_cpu() : open_emulator();
        }
        auto driver = name.kind == "hip" ? load_hip(why) : load_cuda(why);
        return driver ? open_gpu(std::move(driver), name.index) : nullptr;
    }

    std::mutex mutex_;
    std::map<DeviceName, std::shared_ptr<Device>> devices_;
};

} // namespace

std::shared_ptr<Device> open_device(std::string_view name) {
    // Never destroyed: at exit a driver may go down first, and other threads may still run plans.
    static OpenDevices& devices = *new OpenDevices;
    return devices.get(name.empty()
                           ? parse(environment("SOLFFT_DEVICE", "auto"), " in SOLFFT_DEVICE")
                           : parse(std::string(name), ""));
}

} // namespace solfft
