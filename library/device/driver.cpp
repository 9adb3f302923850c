#include "device/driver.h"

#include "support/error.h"

#include <algorithm>

namespace solfft {

void Driver::fail(int result, std::string_view action) const {
    forget_error();
    if (result == out_of_memory)
        throw Error(Status::out_of_memory,
                    "{} cannot {}, as the GPU is out of memory: free some, or use a smaller batch",
                    vendor_, action);
    const char* remedy =
        std::ranges::count(kernel_faults, result) > 0
            ? "A kernel has failed, which can leave the card unusable until the program restarts. "
              "Check the pointers given to this and earlier GPU work"
            : "Check the driver, and the pointers and streams given to this and earlier GPU work";
    throw Error(Status::device_failed, "{} cannot {}: {} (error {}). {}", vendor_, action,
                explain(result), result, remedy);
}

int Driver::attribute(int number, int device) const {
    int value = 0;
    check(device_attribute(&value, number, device), "read the card's limits");
    return value;
}

Target Driver::with_limits(Target target, const AttributeNumbers& numbers, int device) const {
    const auto read = [&]<class T>(T& member, int number, double unit = 1) {
        // Zero means that the driver does not know.
        if (const int value = attribute(number, device); value > 0) member = T(value * unit);
    };
    read(target.wavefront, numbers.wavefront);
    read(target.max_threads, numbers.max_threads);
    read(target.max_lds, numbers.max_lds);
    read(target.units, numbers.units);
    read(target.unit_lds, numbers.unit_lds);
    read(target.unit_threads, numbers.unit_threads);
    read(target.l2_bytes, numbers.l2_bytes);
    read(target.clock_ghz, numbers.clock_khz, 1e-6);
    return target;
}

} // namespace solfft
