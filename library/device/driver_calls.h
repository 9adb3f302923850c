#pragma once

/// Each member of DriverCalls that both vendors have, with HIP's symbol and CUDA's. One list serves
/// both the loaders and the test that holds the signatures against the vendors' headers.
// clang-format off
#define SOLFFT_DRIVER_CALLS(CALL)                                                                   \
    CALL(device_count,          hipGetDeviceCount,                  cuDeviceGetCount)               \
    CALL(device_name,           hipDeviceGetName,                   cuDeviceGetName)                \
    CALL(device_attribute,      hipDeviceGetAttribute,              cuDeviceGetAttribute)           \
    CALL(allocate,              hipMalloc,                          cuMemAlloc_v2)                  \
    CALL(free,                  hipFree,                            cuMemFree_v2)                   \
    CALL(upload,                hipMemcpyHtoDAsync,                 cuMemcpyHtoDAsync_v2)           \
    CALL(download,              hipMemcpyDtoHAsync,                 cuMemcpyDtoHAsync_v2)           \
    CALL(load_module,           hipModuleLoadData,                  cuModuleLoadData)               \
    CALL(unload_module,         hipModuleUnload,                    cuModuleUnload)                 \
    CALL(find_function,         hipModuleGetFunction,               cuModuleGetFunction)            \
    CALL(function_attribute,    hipFuncGetAttribute,                cuFuncGetAttribute)             \
    CALL(launch,                hipModuleLaunchKernel,              cuLaunchKernel)                 \
    CALL(create_stream,         hipStreamCreateWithFlags,           cuStreamCreate)                 \
    CALL(destroy_stream,        hipStreamDestroy,                   cuStreamDestroy_v2)             \
    CALL(synchronize_stream,    hipStreamSynchronize,               cuStreamSynchronize)            \
    CALL(wait_for_event,        hipStreamWaitEvent,                 cuStreamWaitEvent)              \
    CALL(capture_info,          hipStreamGetCaptureInfo,            cuStreamGetCaptureInfo)         \
    CALL(exchange_capture_mode, hipThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode) \
    CALL(create_event,          hipEventCreateWithFlags,            cuEventCreate)                  \
    CALL(destroy_event,         hipEventDestroy,                    cuEventDestroy_v2)              \
    CALL(record_event,          hipEventRecord,                     cuEventRecord)                  \
    CALL(synchronize_event,     hipEventSynchronize,                cuEventSynchronize)             \
    CALL(elapsed_ms,            hipEventElapsedTime,                cuEventElapsedTime)             \
    CALL(fill,                  hipMemsetD8Async,                   cuMemsetD8Async)

/// Each member of hip::Calls, and of cuda::Calls.
#define SOLFFT_HIP_CALLS(CALL)                      \
    CALL(runtime_version, hipRuntimeGetVersion)     \
    CALL(get_device,      hipGetDevice)             \
    CALL(set_device,      hipSetDevice)             \
    CALL(take_last_error, hipGetLastError)          \
    CALL(error_string,    hipGetErrorString)
#define SOLFFT_CUDA_CALLS(CALL)                     \
    CALL(driver_version,  cuDriverGetVersion)       \
    CALL(get_device,      cuDeviceGet)              \
    CALL(retain_context,  cuDevicePrimaryCtxRetain) \
    CALL(get_context,     cuCtxGetCurrent)          \
    CALL(set_context,     cuCtxSetCurrent)          \
    CALL(error_string,    cuGetErrorString)
// clang-format on
