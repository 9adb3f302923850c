#pragma once

#include "device/device.h"
#include "solfft.h"
#include "support/error.h"

#include <initializer_list>

struct solfft_device {
    std::shared_ptr<solfft::Device> device;
};

namespace solfft {

/// Keeps the text of the exception in flight for solfft_last_error, and returns its status.
solfft_status record_exception(const char* function) noexcept;

/// Runs the body of a C function, which no exception may leave.
template <class Body>
solfft_status guarded(const char* function, Body body) noexcept {
    try {
        body();
        return SOLFFT_SUCCESS;
    } catch (...) {
        return record_exception(function);
    }
}

template <class T>
T* non_null(T* pointer, std::string_view name) {
    if (!pointer) throw Error(Status::invalid_argument, "{} is null", name);
    return pointer;
}

inline int64_t non_negative(int64_t value, std::string_view name) {
    if (value < 0)
        throw Error(Status::invalid_argument, "{} is {}, but it cannot be negative", name, value);
    return value;
}

/// What an enumerator stands for. `meanings` are in the order of the enumerators.
template <class T>
T meaning_of(int enumerator, std::string_view name, std::initializer_list<T> meanings) {
    if (enumerator < 0 || enumerator >= std::ssize(meanings))
        throw Error(Status::invalid_argument, "{} is {}, but its enumerators are 0 to {}", name,
                    enumerator, meanings.size() - 1);
    return meanings.begin()[enumerator];
}

} // namespace solfft
