#include "stand_in_hip.h"

#include "kernel-generator/kernel.h"

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <cstdlib>
#include <cstring>
#include <utility>

StandInHip& stand_in_hip() {
    static StandInHip state;
    return state;
}

namespace {

StandInHip& state = stand_in_hip();
const std::string code = "stand-in code object";
const std::string report = "stand-in report";

hipError_t noted(int result) {
    if (result != hipSuccess) state.last_error = result;
    return static_cast<hipError_t>(result);
}

hipError_t result_of(const char* call) { return noted(state.failures[call]); }

/// As on a real card, such a call is refused during a capture unless the thread's mode is relaxed.
hipError_t result_of_unsafe(const char* call) {
    const bool refused =
        !state.captures.empty() && state.capture_mode != hipStreamCaptureModeRelaxed;
    return refused ? hipErrorStreamCaptureUnsupported : result_of(call);
}

bool on_this_card(void* handle) {
    return state.live.contains(handle) && state.live[handle] == state.device;
}

template <class Handle>
hipError_t create(const char* call, Handle* handle, size_t bytes = 1) {
    if (const hipError_t result = result_of_unsafe(call)) return result;
    *handle = static_cast<Handle>(std::malloc(bytes));
    state.live[*handle] = state.device;
    return hipSuccess;
}

hipError_t destroy(const char* call, void* handle) {
    if (const hipError_t result = result_of_unsafe(call)) return result;
    if (!on_this_card(handle)) return hipErrorInvalidHandle;
    state.live.erase(handle);
    std::free(handle);
    return hipSuccess;
}

hipError_t enqueue(const char* what, hipStream_t stream, void* handle) {
    if (!on_this_card(handle) || (stream != nullptr && !on_this_card(stream)))
        return hipErrorInvalidHandle;
    if (stream == nullptr && state.captures.contains(nullptr)) return hipErrorStreamCaptureImplicit;
    state.enqueued.emplace_back(what, stream);
    return hipSuccess;
}

template <class T, class Value>
hipError_t answer(T* place, Value value) {
    *place = static_cast<T>(value);
    return hipSuccess;
}

} // namespace

// The real headers declare each of these, so a wrong signature does not compile.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

const char* hipGetErrorString(hipError_t) { return "stand-in error"; }
hipError_t hipGetLastError() { return static_cast<hipError_t>(std::exchange(state.last_error, 0)); }
hipError_t hipRuntimeGetVersion(int* version) { return answer(version, HIP_VERSION); }
hipError_t hipGetDevice(int* device) { return answer(device, state.device); }
hipError_t hipSetDevice(int device) { return answer(&state.device, device); }

hipError_t hipGetDeviceCount(int* count) {
    *count = 2;
    return result_of(__func__);
}

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t) {
    std::strncpy(name, "Stand-in", size);
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
    *properties = {};
    state.arch.copy(properties->gcnArchName, sizeof properties->gcnArchName - 1);
    return result_of(__func__);
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    switch (attribute) {
    case hipDeviceAttributeWarpSize: return answer(value, 64);
    case hipDeviceAttributeMaxThreadsPerBlock: return answer(value, 1024);
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return answer(value, 65536);
    case hipDeviceAttributeMultiprocessorCount: return answer(value, 110 + device);
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return answer(value, 2048);
    case hipDeviceAttributeL2CacheSize: return answer(value, 0);
    case hipDeviceAttributeClockRate: return answer(value, 1'500'000);
    default: return hipErrorInvalidValue;
    }
}

hipError_t hipMalloc(void** memory, size_t bytes) { return create(__func__, memory, bytes); }
hipError_t hipFree(void* memory) { return destroy(__func__, memory); }

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void* from, size_t bytes, hipStream_t stream) {
    std::memcpy(to, from, bytes);
    return enqueue("upload", stream, to);
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    std::memcpy(to, from, bytes);
    return enqueue("download", stream, from);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t bytes,
                            hipStream_t stream) {
    std::memset(to, value, bytes);
    return enqueue("fill", stream, to);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
    return code == static_cast<const char*>(image) ? create(__func__, module)
                                                   : hipErrorInvalidImage;
}

hipError_t hipModuleUnload(hipModule_t module) { return destroy(__func__, module); }

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char*) {
    *function = reinterpret_cast<hipFunction_t>(module);
    return result_of(__func__);
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t) {
    if (attribute != HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) return hipErrorInvalidValue;
    return answer(value, state.function_max_threads);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned lds_bytes, hipStream_t stream,
                                 void** parameters, void** extra) {
    if (grid_y * grid_z * block_y * block_z != 1 || extra != nullptr) return hipErrorInvalidValue;
    if (const hipError_t result = result_of(__func__)) return result;
    state.launched = {grid_x, block_x, lds_bytes};
    const auto& buffers = *static_cast<const solfft::KernelArguments*>(parameters[0]);
    for (unsigned i = 0; i < grid_x * block_x; ++i)
        static_cast<float*>(buffers.out)[i] = static_cast<const float*>(buffers.in)[i] + 1;
    return enqueue("launch", stream, function);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
    return flags == hipStreamNonBlocking ? create(__func__, stream) : hipErrorInvalidValue;
}

hipError_t hipStreamDestroy(hipStream_t stream) { return destroy(__func__, stream); }
hipError_t hipStreamSynchronize(hipStream_t) { return result_of_unsafe(__func__); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned) {
    return enqueue("wait", stream, event);
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* id) {
    if (const hipError_t result = result_of(__func__)) return result;
    if (!state.captures.contains(stream)) return answer(status, hipStreamCaptureStatusNone);
    if (stream == nullptr) return noted(hipErrorStreamCaptureImplicit);
    *id = state.captures[stream];
    return answer(status, hipStreamCaptureStatusActive);
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
    return answer(mode, std::exchange(state.capture_mode, *mode));
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) { return create(__func__, event); }
hipError_t hipEventDestroy(hipEvent_t event) { return destroy(__func__, event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return enqueue("record", stream, event);
}
hipError_t hipEventSynchronize(hipEvent_t) { return result_of_unsafe(__func__); }
hipError_t hipEventElapsedTime(float* ms, hipEvent_t, hipEvent_t) { return answer(ms, 0.25); }

const char* hiprtcGetErrorString(hiprtcResult) { return "stand-in error"; }

hiprtcResult hiprtcVersion(int* major, int* minor) {
    *major = *minor = 0;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char*, const char*, int,
                                 const char**, const char**) {
    *program = static_cast<hiprtcProgram>(std::malloc(1));
    state.programs.insert(*program);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
    state.programs.erase(*program);
    std::free(*program);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram, int count, const char** options) {
    ++state.compilations;
    state.options.assign(options, options + count);
    return static_cast<hiprtcResult>(state.failures[__func__]);
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram, size_t* size) {
    *size = report.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram, char* text) {
    report.copy(text, report.size());
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram, size_t* size) {
    *size = code.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram, char* bytes) {
    code.copy(bytes, code.size());
    return HIPRTC_SUCCESS;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
