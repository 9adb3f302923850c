#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace solfft {

/// Compiled code, one checksummed file for each key. Any number of threads and processes may share
/// a folder. Whatever is wrong with the folder or a file costs time and nothing else.
class DiskCache {
public:
    /// Takes its folder from SOLFFT_CACHE_DIR and its limit from SOLFFT_CACHE_MB.
    DiskCache();
    DiskCache(std::filesystem::path folder, int64_t limit_bytes);

    std::optional<std::string> find(std::string_view key) const;
    /// False if the entry was not written. The log says why.
    bool store(std::string_view key, std::string_view value) const;
    std::string find_or_make(std::string_view key, const std::function<std::string()>& make) const;

private:
    bool usable() const;
    std::filesystem::path path_of(std::string_view key) const;
    void evict_down_to(int64_t bytes) const;

    std::filesystem::path folder_;
    int64_t limit_bytes_;
};

} // namespace solfft
