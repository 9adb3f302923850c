#pragma once

#include "device/device.h"

#include <array>
#include <cstdint>
#include <limits>

namespace solfft {

// The build needs no SDK, so this file restates what we use of HIP's runtime and CUDA's driver.
// The tests hold every signature, layout and number here against both vendors' headers.

/// CUlaunchAttribute, set to let a kernel start while the one before it drains.
struct EarlyStartAttribute {
    int id = 6;
    alignas(8) std::array<int, 16> value = {1};
};

/// CUlaunchConfig.
struct LaunchConfig {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned lds_bytes;
    Stream stream;
    const EarlyStartAttribute* attributes;
    unsigned attribute_count;
};

/// The calls and numbers in which the vendors mirror each other. Each call returns 0 on success.
struct DriverCalls {
    using Handle = void*;

    static constexpr int out_of_memory = 2;
    static constexpr int no_device = 100;
    static constexpr int implicit_capture = 906;
    /// Faults of a running kernel, after which CUDA fails every call until the process ends.
    static constexpr std::array kernel_faults{226, 700, 702, 710, 714, 715, 716, 717, 718, 719};

    static constexpr unsigned non_blocking_stream = 1;
    static constexpr unsigned untimed_event = 2;
    static constexpr int relaxed_capture_mode = 2;
    static constexpr int function_max_threads = 0;
    static constexpr int function_max_dynamic_lds = 8;

    int (*device_count)(int*);
    int (*device_name)(char*, int size, int device);
    int (*device_attribute)(int*, int attribute, int device);

    int (*allocate)(void**, size_t);
    int (*free)(void*);
    int (*upload)(void*, const void*, size_t, Stream);
    int (*download)(void*, const void*, size_t, Stream);
    int (*fill)(void*, unsigned char, size_t, Stream);

    int (*load_module)(Handle*, const void* code);
    int (*unload_module)(Handle);
    int (*find_function)(Handle*, Handle module, const char* name);
    int (*function_attribute)(int*, int attribute, Handle);
    int (*launch)(Handle, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                  unsigned lds_bytes, Stream, void** parameters, void** extra);

    int (*create_stream)(Stream*, unsigned flags);
    int (*destroy_stream)(Stream);
    int (*synchronize_stream)(Stream);
    int (*wait_for_event)(Stream, Handle, unsigned flags);
    int (*capture_info)(Stream, int* status, unsigned long long* id);
    int (*exchange_capture_mode)(int*);

    int (*create_event)(Handle*, unsigned flags);
    int (*destroy_event)(Handle);
    int (*record_event)(Handle, Stream);
    int (*synchronize_event)(Handle);
    int (*elapsed_ms)(float*, Handle start, Handle end);

    // Null for HIP, which has no use for either.
    int (*set_function_attribute)(Handle, int attribute, int value);
    int (*launch_configured)(const LaunchConfig*, Handle, void** parameters, void** extra);
};

/// The numbers by which device_attribute knows the members of a Target.
struct AttributeNumbers {
    int wavefront, max_threads, max_lds, units, unit_lds, unit_threads, l2_bytes, clock_khz;
};

/// What a thread's calls go to: a context for CUDA, a device's number for HIP.
using Context = intptr_t;

namespace hip {
struct Calls {
    int (*runtime_version)(int*);
    int (*get_device)(int*);
    int (*set_device)(int);
    int (*take_last_error)();
    const char* (*error_string)(int);
};
constexpr AttributeNumbers attributes{.wavefront = 87,
                                      .max_threads = 56,
                                      .max_lds = 74,
                                      .units = 63,
                                      .unit_lds = 74,
                                      .unit_threads = 57,
                                      .l2_bytes = 19,
                                      .clock_khz = 5};
/// Where hipDeviceProp_t holds gcnArchName, in ROCm 5 and from ROCm 6 on.
constexpr size_t arch_name_offset = 396;
constexpr size_t arch_name_offset_r0600 = 1160;
constexpr size_t most_properties_bytes = 4096;
} // namespace hip

namespace cuda {
struct Calls {
    int (*driver_version)(int*);
    int (*get_device)(int*, int index);
    int (*retain_context)(Context*, int device);
    int (*get_context)(Context*);
    int (*set_context)(Context);
    int (*error_string)(int, const char**);
};
constexpr AttributeNumbers attributes{.wavefront = 10,
                                      .max_threads = 1,
                                      .max_lds = 97,
                                      .units = 16,
                                      .unit_lds = 81,
                                      .unit_threads = 39,
                                      .l2_bytes = 38,
                                      .clock_khz = 13};
constexpr int memory_clock_khz = 36;
constexpr int memory_bus_bits = 37;
constexpr int capability_major = 75;
constexpr int capability_minor = 76;
constexpr int unit_registers = 82;
constexpr int double_slowdown = 87;
constexpr int stub_library = 34; ///< the result of every call to the toolkit's link-time stub
} // namespace cuda

struct Card {
    int device = 0;
    Context context = 0;
    Target target;
    int release = 0; ///< the major version of ROCm or CUDA
    int64_t max_grid_threads = std::numeric_limits<int64_t>::max();
    bool captures_launches = true;     ///< a graph capture records a module's kernels
    bool captures_early_starts = true; ///< and their EarlyStartAttribute
};

/// A vendor's table of calls, and the little that a table cannot express.
class Driver : public DriverCalls {
public:
    virtual ~Driver() = default;

    virtual Card open_card(int index) const = 0;
    virtual int get_context(Context* context) const = 0;
    virtual int set_context(Context context) const = 0;
    /// After a failed call. The host program would otherwise take the error for one of its own.
    virtual void forget_error() const {}

    /// Throws unless `result` is 0. `action` completes "cannot ...".
    void check(int result, std::string_view action) const {
        if (result != 0) fail(result, action);
    }
    [[noreturn]] void fail(int result, std::string_view action) const;

    std::string_view vendor() const { return vendor_; }

protected:
    explicit Driver(std::string_view vendor) : DriverCalls{}, vendor_(vendor) {}

    virtual const char* explain(int result) const = 0;
    int attribute(int number, int device) const;
    /// `target`, with its limits as the card reports them.
    Target with_limits(Target target, const AttributeNumbers& numbers, int device) const;

private:
    std::string_view vendor_;
};

/// Null, with the remedy in `why`, if the machine has no such driver or no card for it. A card that
/// is there but fails throws.
std::unique_ptr<const Driver> load_hip(std::string& why);
std::unique_ptr<const Driver> load_cuda(std::string& why);

} // namespace solfft
