// This compiles only if device/driver.h agrees with CUDA's headers.

#include "same_call.h"

// Declares every version of each call under the name of its symbol.
#define __CUDA_API_VERSION_INTERNAL // NOLINT(readability-identifier-naming)
#include <cuda.h>
#include <nvrtc.h>

namespace solfft {

#define SOLFFT_CHECK(member, hip_name, cuda_name) SOLFFT_SAME_CALL(Driver::member, cuda_name)
SOLFFT_DRIVER_CALLS(SOLFFT_CHECK)
#define SOLFFT_CHECK_OWN(member, name) SOLFFT_SAME_CALL(cuda::Calls::member, name)
SOLFFT_CUDA_CALLS(SOLFFT_CHECK_OWN)
SOLFFT_SAME_CALL(Driver::set_function_attribute, cuFuncSetAttribute)
SOLFFT_SAME_CALL(Driver::launch_configured, cuLaunchKernelEx)
SOLFFT_SAME_RTC(nvrtc, nvrtcGetCUBIN)

static_assert(Driver::out_of_memory == CUDA_ERROR_OUT_OF_MEMORY);
static_assert(Driver::no_device == CUDA_ERROR_NO_DEVICE);
static_assert(Driver::implicit_capture == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
static_assert(are_kernel_faults({CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_LAUNCH_TIMEOUT,
                                 CUDA_ERROR_ASSERT, CUDA_ERROR_HARDWARE_STACK_ERROR,
                                 CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS,
                                 CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_PC,
                                 CUDA_ERROR_LAUNCH_FAILED}));
#if CUDA_VERSION >= 13000
static_assert(are_kernel_faults({CUDA_ERROR_CONTAINED}));
#endif
static_assert(Driver::non_blocking_stream == CU_STREAM_NON_BLOCKING);
static_assert(Driver::untimed_event == CU_EVENT_DISABLE_TIMING);
static_assert(Driver::relaxed_capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED);
static_assert(Driver::function_max_threads == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(Driver::function_max_dynamic_lds == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);

static_assert(cuda::attributes.wavefront == CU_DEVICE_ATTRIBUTE_WARP_SIZE);
static_assert(cuda::attributes.max_threads == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(cuda::attributes.max_lds == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
static_assert(cuda::attributes.units == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(cuda::attributes.unit_lds ==
              CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
static_assert(cuda::attributes.unit_threads == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
static_assert(cuda::attributes.l2_bytes == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
static_assert(cuda::attributes.clock_khz == CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
static_assert(cuda::memory_clock_khz == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
static_assert(cuda::memory_bus_bits == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
static_assert(cuda::capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(cuda::capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(cuda::unit_registers == CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
static_assert(cuda::double_slowdown == CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
static_assert(cuda::stub_library == CUDA_ERROR_STUB_LIBRARY);

static_assert(EarlyStartAttribute{}.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
static_assert(sizeof(EarlyStartAttribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(EarlyStartAttribute, value) ==
              offsetof(CUlaunchAttribute, value.programmaticStreamSerializationAllowed));
static_assert(sizeof(LaunchConfig) == sizeof(CUlaunchConfig));
static_assert(offsetof(LaunchConfig, block) == offsetof(CUlaunchConfig, blockDimX));
static_assert(offsetof(LaunchConfig, lds_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
static_assert(offsetof(LaunchConfig, stream) == offsetof(CUlaunchConfig, hStream));
static_assert(offsetof(LaunchConfig, attributes) == offsetof(CUlaunchConfig, attrs));
static_assert(offsetof(LaunchConfig, attribute_count) == offsetof(CUlaunchConfig, numAttrs));

} // namespace solfft
