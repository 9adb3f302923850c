#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace solfft {

/// Why a call failed. The values are those of solfft_status in solfft.h.
enum class Status {
    success = 0,
    invalid_argument = 1,
    unsupported = 2,
    bad_file = 3,
    no_device = 4,
    compile_failed = 5,
    out_of_memory = 6,
    work_buffer_too_small = 7,
    device_failed = 8,
    internal_error = 9,
};

/// The one exception type. Its text is a sentence for the user: the place, the values, the remedy.
class Error : public std::runtime_error {
public:
    template <class... Args>
    Error(Status status, fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), status_(status) {}

    Status status() const { return status_; }

private:
    Status status_;
};

} // namespace solfft
