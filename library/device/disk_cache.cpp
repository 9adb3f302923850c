#include "device/disk_cache.h"

#include "device/environment.h"
#include "support/error.h"
#include "support/log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <memory>
#include <vector>

namespace solfft {
namespace {

namespace fs = std::filesystem;

/// Every file of ours ends so, finished or not. No other file in the folder is ever removed.
constexpr std::string_view suffix = ".solfft-kernel";

struct CloseFile {
    void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, CloseFile>;

fs::path default_folder() {
    if (auto chosen = environment("SOLFFT_CACHE_DIR"); !chosen.empty()) return chosen;
    if (const auto base = environment("XDG_CACHE_HOME"); !base.empty()) return base + "/solfft";
    if (const auto home = environment("HOME"); !home.empty()) return home + "/.cache/solfft";
    return {};
}

int64_t default_limit() {
    const std::string text = environment("SOLFFT_CACHE_MB", "256");
    uint32_t megabytes = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
    if (error != std::errc{} || *end != '\0')
        throw Error(Status::invalid_argument,
                    "SOLFFT_CACHE_MB is '{}', but must be a whole number of megabytes, or 0 for "
                    "no cache",
                    text);
    return int64_t{megabytes} << 20;
}

/// Entries are loaded as code, so nobody else may have been able to write them.
bool trusted(const struct stat& status) {
    return (status.st_uid == geteuid() || status.st_uid == 0) &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

size_t hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

/// What a file holds before its value. The whole key is there, so names may collide safely.
std::string header(std::string_view key, size_t checksum) {
    return fmt::format("solfft cache 1 {:016x} {}\n{}", checksum, key.size(), key);
}

/// Readers see the old file or the whole new one, whenever the writer dies.
bool replace_file(const fs::path& path, std::string_view bytes) {
    std::string draft = path.parent_path() / fmt::format("draft-XXXXXX{}", suffix);
    const int file = mkostemps(draft.data(), suffix.size(), O_CLOEXEC);
    if (file < 0) return false;
    const bool written = write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
    if (close(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0) return true;
    unlink(draft.c_str());
    return false;
}

} // namespace

DiskCache::DiskCache() : DiskCache(default_folder(), default_limit()) {}

DiskCache::DiskCache(fs::path folder, int64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {
    if (!folder_.has_filename()) folder_ = folder_.parent_path(); // a trailing slash
}

bool DiskCache::usable() const {
    struct stat status{};
    if (limit_bytes_ == 0 || stat(folder_.c_str(), &status) != 0) return false;
    if (trusted(status)) return true;
    log("the cache {} is not used, because others can write there", folder_.string());
    return false;
}

fs::path DiskCache::path_of(std::string_view key) const {
    return folder_ / fmt::format("{:016x}{}", hash(key), suffix);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
    if (!usable()) return std::nullopt;
    const fs::path path = path_of(key);
    // Without O_NONBLOCK, a pipe of that name would hang us.
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) return std::nullopt;
    const File file(fdopen(descriptor, "r"));
    struct stat status{};
    if (!file || fstat(descriptor, &status) != 0 || !trusted(status) ||
        status.st_size > limit_bytes_)
        return std::nullopt;

    std::string bytes(status.st_size, '\0');
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    std::string value = bytes.substr(std::min(header(key, 0).size(), bytes.size()));
    if (!bytes.starts_with(header(key, hash(value)))) {
        log("the cache entry {} is damaged, and is rebuilt", path.string());
        return std::nullopt;
    }
    futimens(descriptor, nullptr); // eviction goes by last use
    return value;
}

bool DiskCache::store(std::string_view key, std::string_view value) const {
    const std::string bytes = header(key, hash(value)).append(value);
    if (std::ssize(bytes) > limit_bytes_) return false;
    std::error_code ignored;
    fs::create_directories(folder_.parent_path(), ignored);
    mkdir(folder_.c_str(), S_IRWXU);
    if (!usable() || !replace_file(path_of(key), bytes)) {
        log("nothing can be stored in the cache {}", folder_.string());
        return false;
    }

    // Listing the folder is slow, so each listing makes room for many entries.
    static std::atomic<int64_t> room = 0;
    const int64_t headroom = limit_bytes_ / 8;
    if (const int64_t left = room -= std::ssize(bytes); left < 0 || left > headroom) {
        room = headroom;
        evict_down_to(limit_bytes_ - headroom);
    }
    return true;
}

std::string DiskCache::find_or_make(std::string_view key,
                                    const std::function<std::string()>& make) const {
    if (auto value = find(key)) return *std::move(value);
    std::string value = make();
    store(key, value);
    return value;
}

void DiskCache::evict_down_to(int64_t bytes) const {
    struct Entry {
        std::pair<time_t, long> used;
        int64_t size;
        fs::path path;
    };
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator i(folder_, error), end; i != end; i.increment(error))
        if (struct stat s{}; i->path().extension() == suffix && lstat(i->path().c_str(), &s) == 0)
            entries.push_back({.used = {s.st_mtim.tv_sec, s.st_mtim.tv_nsec},
                               .size = s.st_size,
                               .path = i->path()});

    std::ranges::sort(entries, std::greater{}, &Entry::used);
    for (const Entry& entry : entries) {
        bytes -= entry.size;
        if (bytes < 0) unlink(entry.path.c_str());
    }
}

} // namespace solfft
