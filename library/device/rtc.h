#pragma once

#include "device/shared_library.h"
#include "kernel-generator/kernel.h"
#include "kernel-generator/target.h"

namespace solfft {

/// The calls that hipRTC and NVRTC share. Each returns 0 on success.
struct RtcCalls {
    using Program = void*;
    int (*version)(int* major, int* minor);
    const char* (*error_string)(int);
    int (*create)(Program*, const char* source, const char* name, int headers,
                  const char* const* texts, const char* const* names);
    int (*destroy)(Program*);
    int (*compile)(Program, int count, const char* const* options);
    int (*log_size)(Program, size_t*);
    int (*log)(Program, char*);
    int (*code_size)(Program, size_t*);
    int (*code)(Program, char*);
};

/// The libraries whose compilers know the target, newest first.
std::vector<std::string> rtc_libraries(const Target& target, int newest_release);

std::vector<std::string> rtc_options(const Target& target);

/// hipRTC or NVRTC. Failures throw Status::compile_failed.
class Rtc {
public:
    struct Output {
        std::string code;
        std::string report; ///< warnings and, from NVRTC, the resources that the kernel uses
    };

    /// Uses the first of `libraries` that loads.
    Rtc(const Target& target, const std::vector<std::string>& libraries);

    std::string path() const { return library_.path(); }
    const std::string& version() const { return version_; }
    Output compile(const Kernel& kernel, std::vector<std::string> options) const;

private:
    SharedLibrary library_;
    RtcCalls calls_{};
    std::string arch_;
    bool is_hip_;
    std::string version_;
    bool has_own_cache_ = false;
};

} // namespace solfft
