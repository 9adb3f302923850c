// This compiles only if device/driver.h agrees with HIP's headers.

#include "same_call.h"

#define __HIP_DISABLE_CPP_FUNCTIONS__ // NOLINT(readability-identifier-naming): no overloads
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

namespace solfft {

#define SOLFFT_CHECK(member, hip_name, cuda_name) SOLFFT_SAME_CALL(Driver::member, hip_name)
SOLFFT_DRIVER_CALLS(SOLFFT_CHECK)
#define SOLFFT_CHECK_OWN(member, name) SOLFFT_SAME_CALL(hip::Calls::member, name)
SOLFFT_HIP_CALLS(SOLFFT_CHECK_OWN)
SOLFFT_SAME_RTC(hiprtc, hiprtcGetCode)

static_assert(Driver::out_of_memory == hipErrorOutOfMemory);
static_assert(Driver::no_device == hipErrorNoDevice);
static_assert(Driver::implicit_capture == hipErrorStreamCaptureImplicit);
static_assert(are_kernel_faults({hipErrorIllegalAddress, hipErrorLaunchTimeOut, hipErrorAssert,
                                 hipErrorLaunchFailure}));
static_assert(Driver::non_blocking_stream == hipStreamNonBlocking);
static_assert(Driver::untimed_event == hipEventDisableTiming);
static_assert(Driver::relaxed_capture_mode == hipStreamCaptureModeRelaxed);
static_assert(Driver::function_max_threads == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);

static_assert(hip::attributes.wavefront == hipDeviceAttributeWarpSize);
static_assert(hip::attributes.max_threads == hipDeviceAttributeMaxThreadsPerBlock);
static_assert(hip::attributes.max_lds == hipDeviceAttributeMaxSharedMemoryPerBlock);
static_assert(hip::attributes.units == hipDeviceAttributeMultiprocessorCount);
static_assert(hip::attributes.unit_threads == hipDeviceAttributeMaxThreadsPerMultiProcessor);
static_assert(hip::attributes.l2_bytes == hipDeviceAttributeL2CacheSize);
static_assert(hip::attributes.clock_khz == hipDeviceAttributeClockRate);

static_assert(offsetof(hipDeviceProp_t, gcnArchName) ==
              (HIP_VERSION_MAJOR >= 6 ? hip::arch_name_offset_r0600 : hip::arch_name_offset));
#if HIP_VERSION_MAJOR >= 6
static_assert(std::is_same_v<hipDeviceProp_t, hipDeviceProp_tR0600>);
static_assert(same_call<int (*)(void*, int), decltype(&hipGetDevicePropertiesR0600)>);
#endif
static_assert(sizeof(hipDeviceProp_t) <= hip::most_properties_bytes);

} // namespace solfft
