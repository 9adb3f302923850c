// cuFFT's functions or hipFFT's, as vendor.h decides. Enumerations are passed as int.
#include "handles.h"
#include "support/log.h"

#include <dlfcn.h>

#include <type_traits>

using namespace solfft::drop_in;
using Long = long long;

#define SOLFFT_EXPORT extern "C" __attribute__((visibility("default"))) Result
#define SOLFFT_ENTRY(name) SOLFFT_EXPORT SOLFFT_VENDOR_NAME(name)

namespace {

/// Never destroyed: programs destroy plans in their own exit handlers.
Handles& handles() {
    static auto* const table = new Handles;
    return *table;
}

/// The card that the calling thread has selected. Until it selects one, that is the first.
SharedDevice current_card() {
    int index = 0;
    for (const char* file : drivers)
        if (const std::unique_ptr<void, int (*)(void*)> driver{
                dlopen(file, RTLD_LAZY | RTLD_NOLOAD), dlclose}) {
            const auto get =
                reinterpret_cast<int (*)(int*)>(dlsym(driver.get(), current_card_function));
            if (!get || get(&index) != 0) index = 0;
            break;
        }
    return open_card(vendor, index);
}

/// Runs the body of an entry point, which no exception may leave, and logs the outcome.
Result serve(const char* function, auto body) noexcept {
    const auto failure = [&](Result result, const std::exception& error) {
        solfft::log("{} returns {}: {}", function, static_cast<int>(result), error.what());
        return result;
    };
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            solfft::log("{} served", function);
        } else {
            solfft::log("{} served: {}", function, body());
        }
        return Result::success;
    } catch (const Refusal& refusal) {
        return failure(refusal.result(), refusal);
    } catch (const std::bad_alloc& error) {
        return failure(Result::alloc_failed, error);
    } catch (const std::exception& error) {
        return failure(Result::internal_error, error);
    }
}

// Each way to state a transform has up to four functions. `read` decodes the arguments, or throws.

Result plan(const char* function, Handle* handle, auto read) {
    return serve(function, [&] {
        *non_null(handle, "plan") = null_handle;
        const Request request = read();
        const auto made = std::make_shared<DeferredPlan>();
        made->make(request, current_card());
        *handle = handles().add(made);
        return describe(request);
    });
}

Result make_plan(const char* function, Handle handle, size_t* work_size, auto read) {
    return serve(function, [&] {
        const auto made = handles().find(handle);
        const Request request = read();
        const int64_t bytes = made->make(request, current_card());
        if (work_size) *work_size = bytes;
        return describe(request);
    });
}

Result estimate(const char* function, size_t* work_size, auto read) {
    return serve(function, [&] {
        const Request request = read();
        *non_null(work_size, "workSize") = work_bytes_for(request, *current_card());
        return describe(request);
    });
}

Result get_size(const char* function, Handle handle, size_t* work_size, auto read) {
    return estimate(function, work_size, [&] {
        handles().find(handle);
        return read();
    });
}

Result execute(const char* function, Handle handle, std::optional<Type> type, const void* input,
               void* output, int direction = 0) {
    return serve(function, [&] { handles().find(handle)->run(type, input, output, direction); });
}

Result refuse(const char* function, const char* feature) {
    return serve(function,
                 [&] { throw Refusal(Result::not_supported, "solfft has no {}", feature); });
}

} // namespace

// ---- Planning ----

#define SOLFFT_SIZED_PLANNERS(make_name, size_name, request, ...)                                  \
    SOLFFT_ENTRY(make_name)(Handle handle, __VA_ARGS__, size_t* work_size) {                       \
        return make_plan(__func__, handle, work_size, [&] { return request; });                    \
    }                                                                                              \
    SOLFFT_ENTRY(size_name)(Handle handle, __VA_ARGS__, size_t* work_size) {                       \
        return get_size(__func__, handle, work_size, [&] { return request; });                     \
    }

#define SOLFFT_PLANNERS(form, request, ...)                                                        \
    SOLFFT_ENTRY(Plan##form)(Handle * handle, __VA_ARGS__) {                                       \
        return plan(__func__, handle, [&] { return request; });                                    \
    }                                                                                              \
    SOLFFT_ENTRY(Estimate##form)(__VA_ARGS__, size_t* work_size) {                                 \
        return estimate(__func__, work_size, [&] { return request; });                             \
    }                                                                                              \
    SOLFFT_SIZED_PLANNERS(MakePlan##form, GetSize##form, request, __VA_ARGS__)

#define SOLFFT_ADVANCED(type)                                                                      \
    advanced_request(type, rank, n, inembed, istride, idist, onembed, ostride, odist, batch)

SOLFFT_PLANNERS(1d, basic_request(type_of(type), {nx}, batch), int nx, int type, int batch)
SOLFFT_PLANNERS(2d, basic_request(type_of(type), {nx, ny}), int nx, int ny, int type)
SOLFFT_PLANNERS(3d, basic_request(type_of(type), {nx, ny, nz}), int nx, int ny, int nz, int type)
SOLFFT_PLANNERS(Many, SOLFFT_ADVANCED(type_of(type)), int rank, const int* n, const int* inembed,
                int istride, int idist, const int* onembed, int ostride, int odist, int type,
                int batch)
SOLFFT_SIZED_PLANNERS(MakePlanMany64, GetSizeMany64, SOLFFT_ADVANCED(type_of(type)), int rank,
                      const Long* n, const Long* inembed, Long istride, Long idist,
                      const Long* onembed, Long ostride, Long odist, int type, Long batch)

#define SOLFFT_TYPED_PLANNER(name, action)                                                         \
    SOLFFT_ENTRY(name)(Handle handle, int rank, const Long* n, const Long* inembed, Long istride,  \
                       Long idist, int input, const Long* onembed, Long ostride, Long odist,       \
                       int output, Long batch, size_t* work_size, int execution) {                 \
        return action(__func__, handle, work_size,                                                 \
                      [&] { return SOLFFT_ADVANCED(type_of(input, output, execution)); });         \
    }

SOLFFT_TYPED_PLANNER(XtMakePlanMany, make_plan)
SOLFFT_TYPED_PLANNER(XtGetSizeMany, get_size)

// ---- Handles ----

SOLFFT_ENTRY(Create)(Handle* handle) {
    return serve(__func__, [&] {
        non_null(handle, "handle");
        *handle = handles().add(std::make_shared<DeferredPlan>());
    });
}

SOLFFT_ENTRY(Destroy)(Handle handle) {
    return serve(__func__, [&] {
        if (handle != null_handle) handles().remove(handle);
    });
}

SOLFFT_ENTRY(GetSize)(Handle handle, size_t* work_size) {
    return serve(__func__,
                 [&] { *non_null(work_size, "workSize") = handles().find(handle)->work_bytes(); });
}

SOLFFT_ENTRY(SetAutoAllocation)(Handle handle, int allocates) {
    return serve(__func__, [&] { handles().find(handle)->set_auto_allocation(allocates != 0); });
}

SOLFFT_ENTRY(SetWorkArea)(Handle handle, void* area) {
    return serve(__func__, [&] { handles().find(handle)->set_work_area(area); });
}

SOLFFT_ENTRY(SetStream)(Handle handle, void* stream) {
    return serve(__func__, [&] { handles().find(handle)->set_stream(stream); });
}

SOLFFT_ENTRY(GetVersion)(int* version) {
    return serve(__func__, [&] { *non_null(version, "version") = interface_version_number; });
}

SOLFFT_ENTRY(GetProperty)(int property, int* value) {
    return serve(__func__, [&] {
        if (property < 0 || property >= std::ssize(interface_version))
            throw Refusal(Result::invalid_type, "the property is {}, but must be 0 to 2", property);
        *non_null(value, "value") = interface_version[property];
    });
}

// ---- Execution ----

#define SOLFFT_EXECUTORS(complex, forward, backward, precision)                                    \
    SOLFFT_ENTRY(Exec##complex)(Handle handle, void* in, void* out, int direction) {               \
        return execute(__func__, handle, Type{SOLFFT_C2C_FORWARD, precision}, in, out, direction); \
    }                                                                                              \
    SOLFFT_ENTRY(Exec##forward)(Handle handle, void* in, void* out) {                              \
        return execute(__func__, handle, Type{SOLFFT_R2C, precision}, in, out);                    \
    }                                                                                              \
    SOLFFT_ENTRY(Exec##backward)(Handle handle, void* in, void* out) {                             \
        return execute(__func__, handle, Type{SOLFFT_C2R, precision}, in, out);                    \
    }

SOLFFT_EXECUTORS(C2C, R2C, C2R, SOLFFT_SINGLE)
SOLFFT_EXECUTORS(Z2Z, D2Z, Z2D, SOLFFT_DOUBLE)

SOLFFT_ENTRY(XtExec)(Handle handle, void* in, void* out, int direction) {
    return execute(__func__, handle, std::nullopt, in, out, direction);
}

// ---- The rest is defined so that our handles stay out of the real library. ----

// The caller clears the stack, so these need not declare the arguments that they ignore.
#define SOLFFT_REFUSE(name, feature)                                                               \
    SOLFFT_ENTRY(name)() { return refuse(__func__, feature); }

constexpr const char* many_gpus = "plans over several GPUs behind this interface";
SOLFFT_REFUSE(XtSetGPUs, many_gpus)
SOLFFT_REFUSE(XtMalloc, many_gpus)
SOLFFT_REFUSE(XtMemcpy, many_gpus)
SOLFFT_REFUSE(XtFree, many_gpus)
SOLFFT_REFUSE(XtSetWorkArea, many_gpus)
SOLFFT_REFUSE(XtQueryPlan, many_gpus)
SOLFFT_REFUSE(XtSetDistribution, many_gpus)
SOLFFT_REFUSE(XtSetSubformatDefault, many_gpus)
SOLFFT_REFUSE(MpAttachComm, many_gpus)
SOLFFT_REFUSE(XtExecDescriptor, many_gpus)
SOLFFT_REFUSE(XtExecDescriptorC2C, many_gpus)
SOLFFT_REFUSE(XtExecDescriptorR2C, many_gpus)
SOLFFT_REFUSE(XtExecDescriptorC2R, many_gpus)
SOLFFT_REFUSE(XtExecDescriptorZ2Z, many_gpus)
SOLFFT_REFUSE(XtExecDescriptorD2Z, many_gpus)
SOLFFT_REFUSE(XtExecDescriptorZ2D, many_gpus)

constexpr const char* callbacks = "callbacks from compiled code";
SOLFFT_REFUSE(XtSetCallback, callbacks)
SOLFFT_REFUSE(XtClearCallback, callbacks)
SOLFFT_REFUSE(XtSetCallbackSharedSize, callbacks)
SOLFFT_REFUSE(XtSetJITCallback, callbacks)

#ifdef SOLFFT_HIPFFT
SOLFFT_ENTRY(ExtPlanScaleFactor)(Handle handle, double scale) {
    return serve(__func__, [&] { handles().find(handle)->set_scale(scale); });
}
#else
constexpr const char* settings = "use for the settings of cuFFT's planner";
SOLFFT_REFUSE(XtSetWorkAreaPolicy, settings)
SOLFFT_REFUSE(SetPlanPropertyInt64, settings)
SOLFFT_REFUSE(GetPlanPropertyInt64, settings)
SOLFFT_REFUSE(ResetPlanProperty, settings)
SOLFFT_REFUSE(XtMakePlanGuru64, "undocumented functions of cuFFT")
SOLFFT_REFUSE(Debug, "undocumented functions of cuFFT")

// NOLINTNEXTLINE(readability-identifier-naming): the header of CUDA 12.6 to 12.9 calls this name
SOLFFT_EXPORT __cufftXtSetJITCallback_12_7() { return refuse(__func__, callbacks); }
#endif
