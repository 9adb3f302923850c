#pragma once

#include "device/driver.h"
#include "device/driver_calls.h"
#include "device/rtc.h"

#include <algorithm>
#include <type_traits>

namespace solfft {

/// Whether a value, and any scalar that it points to, has the same size in both spellings.
template <class Ours, class Theirs>
constexpr bool same_value() {
    using A = std::remove_pointer_t<Ours>;
    using B = std::remove_pointer_t<Theirs>;
    if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs> && std::is_scalar_v<A> &&
                  std::is_scalar_v<B>)
        return same_value<A, B>();
    else // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
        return sizeof(Ours) == sizeof(Theirs) &&
               std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
}

template <class Ours, class Theirs>
constexpr bool same_call = false;

template <class R, class... A, class S, class... B>
    requires(sizeof...(A) == sizeof...(B))
constexpr bool same_call<R (*)(A...), S (*)(B...)> =
    same_value<R, S>() && (same_value<A, B>() && ...);

static_assert(!same_call<int (*)(int*), int (*)(size_t*)>);
static_assert(!same_call<int (*)(int), int (*)(int, int)>);

constexpr bool are_kernel_faults(std::initializer_list<int> results) {
    return std::ranges::includes(Driver::kernel_faults, results);
}

} // namespace solfft

#define SOLFFT_SAME_CALL(ours, theirs)                                                             \
    static_assert(same_call<decltype(ours), decltype(&(theirs))>);

/// For the prefix hiprtc or nvrtc.
#define SOLFFT_SAME_RTC(prefix, get_code)                                                          \
    SOLFFT_SAME_CALL(RtcCalls::version, prefix##Version)                                           \
    SOLFFT_SAME_CALL(RtcCalls::error_string, prefix##GetErrorString)                               \
    SOLFFT_SAME_CALL(RtcCalls::create, prefix##CreateProgram)                                      \
    SOLFFT_SAME_CALL(RtcCalls::destroy, prefix##DestroyProgram)                                    \
    SOLFFT_SAME_CALL(RtcCalls::compile, prefix##CompileProgram)                                    \
    SOLFFT_SAME_CALL(RtcCalls::log_size, prefix##GetProgramLogSize)                                \
    SOLFFT_SAME_CALL(RtcCalls::log, prefix##GetProgramLog)                                         \
    SOLFFT_SAME_CALL(RtcCalls::code_size, get_code##Size)                                          \
    SOLFFT_SAME_CALL(RtcCalls::code, get_code)
