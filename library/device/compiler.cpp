#include "device/compiler.h"

#include "device/architectures.h"
#include "device/disk_cache.h"
#include "device/environment.h"
#include "device/function_forms.h"
#include "device/rtc.h"
#include "support/log.h"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <charconv>

namespace solfft {
namespace {

/// Changes when the file is replaced.
std::string stamp(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return "missing";
    return fmt::format("{} {}", status.st_size, status.st_mtim.tv_sec);
}

/// Loading NVRTC takes 10 ms, or half a second from a cold disk, and a kernel's key needs only its
/// version. So the cache also remembers which file the loader chose, and that file's version.
class VersionMemo {
public:
    VersionMemo(const DiskCache& cache, const std::vector<std::string>& libraries)
        : cache_(cache),
          search_(fmt::format("{} from {} or {}", fmt::join(libraries, " "),
                              environment("LD_LIBRARY_PATH"), stamp("/etc/ld.so.cache"))) {}

    std::optional<std::string> recall() const {
        const auto path = cache_.find(search_);
        return path ? cache_.find(key_of(*path)) : std::nullopt;
    }

    void remember(const std::string& path, const std::string& version) const {
        cache_.store(key_of(path), version);
        cache_.store(search_, path);
    }

private:
    static std::string key_of(const std::string& path) { return path + ' ' + stamp(path); }

    const DiskCache& cache_;
    std::string search_;
};

/// The number before `label` in ptxas's report, or 0.
int64_t reported(std::string_view report, std::string_view label) {
    const size_t end = report.find(label);
    if (end == std::string_view::npos) return 0;
    int64_t number = 0;
    std::from_chars(&report[report.rfind(' ', end - 1) + 1], &report[end], number);
    return number;
}

/// The value of `key` in the note of an AMD code object, or 0. The note is MessagePack, where a
/// number is a byte below 0x80, or 0xcc + n and then 2^n bytes.
int64_t noted(std::string_view code, std::string_view key) {
    const size_t at = code.find(key);
    if (at == std::string_view::npos) return 0;
    const unsigned char tag = code.at(at + key.size());
    if (tag < 0x80) return tag;
    int64_t number = 0;
    for (const unsigned char byte : code.substr(at + key.size() + 1, 1U << (tag & 3)))
        number = number << 8 | byte;
    return number;
}

/// An entry of the cache is the compiler's report, a zero byte and the code.
CompiledKernel unpack(const Kernel& kernel, Dialect dialect, std::string_view entry) {
    const std::string_view report = entry.substr(0, entry.find('\0'));
    const std::string_view code = entry.substr(report.size() + 1);
    const auto read = [&](std::string_view amd_key, std::string_view nvidia_label) {
        return dialect == Dialect::amd ? noted(code, amd_key) : reported(report, nvidia_label);
    };
    return {
        .code = std::string(code),
        .resources = {.registers = static_cast<int>(read(".vgpr_count", " registers")),
                      .scratch_bytes = read(".private_segment_fixed_size", " bytes stack frame")},
        .lds_bytes = kernel.lds_bytes + read(".group_segment_fixed_size", " bytes smem")};
}

std::string key_of(const Kernel& kernel, const std::vector<std::string>& options,
                   const std::string& version) {
    return fmt::format("{}\n{}\n{}", version, fmt::join(options, " "), kernel.source);
}

/// `options`, and those that suit the length of Kernel::functions.
std::vector<std::string> with_forms(std::vector<std::string> options, const Kernel& kernel,
                                    const Rtc& rtc, const DiskCache& cache) {
    constexpr int64_t instruction_bytes = 16; // NVIDIA's
    const Kernel probe{.name = kernel.name, .source = kernel.probe};
    const auto probe_length = [&](std::vector<std::string> all) {
        all.insert(all.end(), options.begin(), options.end());
        const auto compile = [&] { return rtc.compile(probe, all).code; };
        return std::ssize(cache.find_or_make(key_of(probe, all, rtc.version()), compile)) /
               instruction_bytes;
    };
    for (std::string& form : function_forms(kernel, probe_length))
        options.push_back(std::move(form));
    return options;
}

} // namespace

CompiledKernel compile_with(const Kernel& kernel, const Target& target, int newest_release) {
    check_limits(kernel, target);
    const auto libraries = rtc_libraries(target, newest_release);
    const auto options = rtc_options(target);
    const auto key = [&](const std::string& version) { return key_of(kernel, options, version); };

    const DiskCache cache;
    const VersionMemo memo(cache, libraries);
    const auto remembered = memo.recall();
    if (const auto entry = remembered ? cache.find(key(*remembered)) : std::nullopt)
        return unpack(kernel, target.dialect, *entry);

    const Rtc rtc(target, libraries);
    if (remembered != rtc.version()) memo.remember(rtc.path(), rtc.version());
    return unpack(kernel, target.dialect, cache.find_or_make(key(rtc.version()), [&] {
        log("compiling {} for {} with {}", kernel.name, target.arch, rtc.version());
        const auto [code, report] = rtc.compile(kernel, with_forms(options, kernel, rtc, cache));
        return report + '\0' + code;
    }));
}

CompiledKernel compile_for(const Kernel& kernel, const Target& target) {
    // hipRTC ends the process on an architecture that it does not know.
    const Target known = target_for_arch(target.arch);
    if (known.arch != target.arch || known.dialect != target.dialect)
        throw Error(Status::invalid_argument, "the target '{}' did not come from target_for_arch",
                    target.arch);
    return compile_with(kernel, target, Architecture{}.last_release);
}

} // namespace solfft
