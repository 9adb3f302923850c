#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace solfft::drop_in {

/// cufftResult and hipfftResult, which agree.
enum class Result {
    success = 0,
    invalid_plan = 1,
    alloc_failed = 2,
    invalid_type = 3,
    invalid_value = 4,
    internal_error = 5,
    exec_failed = 6,
    setup_failed = 7,
    invalid_size = 8,
    no_workspace = 13,
    not_supported = 16,
};

/// The program gets the result, and the log gets the sentence.
class Refusal : public std::runtime_error {
public:
    template <class... Args>
    Refusal(Result result, fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), result_(result) {}

    Result result() const { return result_; }

private:
    Result result_;
};

template <class T>
T* non_null(T* pointer, std::string_view name) {
    if (!pointer) throw Refusal(Result::invalid_value, "{} is null", name);
    return pointer;
}

} // namespace solfft::drop_in
