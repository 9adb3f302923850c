#include "device/rtc.h"

#include "device/architectures.h"

#include <fmt/ranges.h>

#include <csignal>
#include <mutex>

namespace solfft {

std::vector<std::string> rtc_libraries(const Target& target, int newest_release) {
    using Releases = std::vector<std::pair<int, const char*>>;
    const Releases rocm{{7, "libhiprtc.so.7"}, {6, "libhiprtc.so.6"}, {5, "libamdhip64.so.5"}};
    const Releases cuda{{13, "libnvrtc.so.13"}, {12, "libnvrtc.so.12"}};
    const Architecture* known = find_architecture(target.arch);
    Architecture range = known != nullptr ? *known : Architecture{};
    // An older hipRTC than the driver's may not know the card, and would end the process.
    if (known == nullptr && target.dialect == Dialect::amd)
        range.first_release = std::min(newest_release, rocm.front().first);
    // NVRTC 13 starts at sm_75, though its driver still serves older cards.
    if (target.arch.size() == 5 && target.arch < "sm_75") range.last_release = 12;

    std::vector<std::string> names;
    for (const auto& [release, name] : target.dialect == Dialect::amd ? rocm : cuda)
        if (release >= range.first_release &&
            release <= std::min(range.last_release, newest_release))
            names.emplace_back(name);
    if (names.empty())
        throw Error(Status::compile_failed,
                    "no compiler for {} suits a driver of release {}: update the driver",
                    target.arch, newest_release);
    return names;
}

std::vector<std::string> rtc_options(const Target& target) {
    if (target.dialect == Dialect::amd)
        return {"--offload-arch=" + target.arch, "-std=c++17", "-O3"};
    return {"--gpu-architecture=" + target.arch, "-std=c++17", "--ptxas-options=-v"};
}

Rtc::Rtc(const Target& target, const std::vector<std::string>& libraries)
    : library_(libraries, SharedLibrary::Lifetime::process, Status::compile_failed),
      arch_(target.arch), is_hip_(target.dialect == Dialect::amd) {
    if (!library_)
        throw Error(Status::compile_failed,
                    "compiling for {} needs {}: install {}, or add its folder to LD_LIBRARY_PATH "
                    "({})",
                    arch_, fmt::join(libraries, " or "), is_hip_ ? "ROCm's hipRTC" : "CUDA's NVRTC",
                    library_.complaints());

    const std::string prefix = is_hip_ ? "hiprtc" : "nvrtc";
    const std::string get_code = is_hip_ ? "hiprtcGetCode" : "nvrtcGetCUBIN";
    library_.bind(calls_.version, prefix + "Version");
    library_.bind(calls_.error_string, prefix + "GetErrorString");
    library_.bind(calls_.create, prefix + "CreateProgram");
    library_.bind(calls_.destroy, prefix + "DestroyProgram");
    library_.bind(calls_.compile, prefix + "CompileProgram");
    library_.bind(calls_.log_size, prefix + "GetProgramLogSize");
    library_.bind(calls_.log, prefix + "GetProgramLog");
    library_.bind(calls_.code_size, get_code + "Size");
    library_.bind(calls_.code, get_code);

    std::pair<int, int> number;
    calls_.version(&number.first, &number.second);
    has_own_cache_ = !is_hip_ && number >= std::pair(12, 9);
    // The number alone does not tell patch releases apart, nor any two releases of hipRTC.
    std::error_code ignored;
    const auto file = std::filesystem::canonical(library_.path(), ignored);
    version_ = fmt::format("{} {}.{} ({}, {} bytes)", prefix, number.first, number.second,
                           file.filename().string(), std::filesystem::file_size(file, ignored));
}

Rtc::Output Rtc::compile(const Kernel& kernel, std::vector<std::string> options) const {
    // A hit in NVRTC's own cache comes with no report.
    if (has_own_cache_) options.emplace_back("--no-cache");
    // NVRTC would lift the whole process's limit on stacks while it works.
    if (!is_hip_) options.emplace_back("--modify-stack-limit=false");
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options)
        words.push_back(option.c_str());

    // hipRTC 5.2 crashes if two threads compile at once. NVRTC does not.
    static std::mutex hiprtc_in_use;
    const auto lock = is_hip_ ? std::unique_lock(hiprtc_in_use) : std::unique_lock<std::mutex>();

    Output output;
    const auto check = [&](int result) {
        if (result == 0) return;
        throw Error(Status::compile_failed,
                    "{} cannot compile {} for {} ({}): check that it is fully installed and "
                    "knows that architecture. It said:\n{:.2000}",
                    version_, kernel.name, arch_, calls_.error_string(result), output.report);
    };
    RtcCalls::Program program = nullptr;
    check(calls_.create(&program, kernel.source.c_str(), "kernel.cu", 0, nullptr, nullptr));
    const std::unique_ptr<RtcCalls::Program, int (*)(RtcCalls::Program*)> owner(&program,
                                                                                calls_.destroy);
    const auto fetch = [&](auto get_size, auto get) {
        size_t size = 0;
        check(get_size(program, &size));
        std::string bytes(size, '\0');
        if (size > 0) check(get(program, bytes.data()));
        return bytes;
    };

    // The LLVM inside hipRTC replaces the thread's signal stack, which the host may rely on.
    stack_t signal_stack{};
    sigaltstack(nullptr, &signal_stack);
    const int result = calls_.compile(program, static_cast<int>(words.size()), words.data());
    sigaltstack(&signal_stack, nullptr);
    output.report = fetch(calls_.log_size, calls_.log);
    std::erase(output.report, '\0');
    check(result);
    output.code = fetch(calls_.code_size, calls_.code);
    return output;
}

} // namespace solfft
