#include "device/disk_cache.h"
#include "device/emulator.h"
#include "fixtures.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace solfft {
namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;
using testing::SizeIs;

/// Runs `body` in a new process.
pid_t start(const std::function<bool()>& body) {
    const pid_t child = fork();
    if (child != 0) return child;
    const auto guarded = [&]() noexcept { return body(); }; // a throw must not reach the tests
    std::_Exit(guarded() ? 0 : 1);
}

int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

/// A write past `bytes` is cut short, as on a full disk.
void limit_files_to(rlim_t bytes) {
    const rlimit limit{.rlim_cur = bytes, .rlim_max = bytes};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, SIG_IGN);
}

bool a_kernel_runs() {
    const auto device = open_emulator();
    return run(*device, test_kernel(device->target(), "out[t] = t;")) == ramp(64);
}

class Cache : public WithFolder {
protected:
    const DiskCache cache;
    const std::string value = std::string("code\0with a zero", 16);
};

TEST_F(Cache, KeepsAValueUnderItsKeyInAPrivateFolder) {
    EXPECT_EQ(cache.find("key"), std::nullopt);
    EXPECT_TRUE(cache.store("key", value));
    EXPECT_EQ(cache.find("key"), value);
    EXPECT_EQ(cache.find("other key"), std::nullopt);
    EXPECT_EQ(fs::status(cache_folder).permissions(), fs::perms::owner_all);

    EXPECT_TRUE(DiskCache(folder / "typed/with/a/slash/", 1000).store("key", value));
    EXPECT_EQ(fs::status(folder / "typed/with/a/slash").permissions(), fs::perms::owner_all);
}

TEST_F(Cache, AnEntryCutOrChangedAtAnyByteIsAMiss) {
    cache.store("key", value);
    const fs::path entry = cache_files().at(0);
    for (size_t at = 0, size = fs::file_size(entry); at < size; ++at) {
        fs::resize_file(entry, at);
        EXPECT_EQ(cache.find("key"), std::nullopt) << "cut at " << at;
        cache.store("key", value);
        std::fstream(entry).seekp(static_cast<int>(at)).put('#');
        EXPECT_EQ(cache.find("key"), std::nullopt) << "changed at " << at;
        cache.store("key", value);
    }
    EXPECT_EQ(cache.find("key"), value);
}

TEST_F(Cache, ATruncatedKernelIsRebuilt) {
    ASSERT_TRUE(a_kernel_runs());
    const fs::path entry = cache_files().at(0);
    const size_t size = fs::file_size(entry);
    fs::resize_file(entry, size / 2);
    EXPECT_TRUE(a_kernel_runs());
    EXPECT_EQ(fs::file_size(entry), size);
}

TEST_F(Cache, WhatOthersCanWriteIsNotTrusted) {
    cache.store("key", value);
    for (const fs::path& path : {cache_folder, cache_files().at(0)})
        for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
            fs::permissions(path, others, fs::perm_options::add);
            EXPECT_EQ(cache.find("key"), std::nullopt) << path;
            fs::permissions(path, others, fs::perm_options::remove);
            EXPECT_EQ(cache.find("key"), value) << path;
        }
    fs::permissions(cache_folder, fs::perms::all);
    EXPECT_TRUE(a_kernel_runs());
    EXPECT_THAT(cache_files(), SizeIs(1));
}

TEST_F(Cache, AFolderOfAnotherUserIsNotTrusted) {
    cache.store("key", value);
    if (chown(cache_folder.c_str(), geteuid() + 1, -1) != 0) GTEST_SKIP() << "this needs root";
    EXPECT_EQ(cache.find("key"), std::nullopt);
}

TEST_F(Cache, AReadOnlyOneIsRead) {
    cache.store("key", value);
    fs::permissions(cache_files().at(0), fs::perms(0444));
    fs::permissions(cache_folder, fs::perms(0555));
    fs::permissions(folder, fs::perms(0755));
    const pid_t child = start([&] {
        if (geteuid() == 0 && setuid(65534) != 0) return false; // root may write anywhere
        return cache.find("key") == value && !cache.store("other key", value) && a_kernel_runs();
    });
    EXPECT_EQ(status_of(child), 0);
    fs::permissions(cache_folder, fs::perms::owner_all);
}

TEST_F(Cache, AFullOneCostsOnlyTime) {
    const std::string large(5000, 'x');
    const pid_t child = start([&] {
        limit_files_to(1000);
        return cache.find_or_make("key", [&] { return std::string(large); }) == large;
    });
    EXPECT_EQ(status_of(child), 0);
    EXPECT_THAT(cache_files(), IsEmpty());
}

TEST_F(Cache, AFileInPlaceOfTheFolderOrAPipeInPlaceOfAnEntryCostsOnlyTime) {
    std::ofstream(cache_folder) << "not a folder";
    EXPECT_TRUE(a_kernel_runs());
    fs::remove(cache_folder);

    cache.store("key", value);
    const fs::path entry = cache_files().at(0);
    fs::remove(entry);
    ASSERT_EQ(mkfifo(entry.c_str(), S_IRWXU), 0);
    EXPECT_EQ(cache.find("key"), std::nullopt);
}

TEST_F(Cache, ThirtyTwoProcessesShareOne) {
    std::vector<pid_t> children(32);
    std::ranges::generate(children, [] { return start(a_kernel_runs); });
    for (const pid_t child : children)
        EXPECT_EQ(status_of(child), 0);
    EXPECT_THAT(cache_files(), SizeIs(1));
}

TEST_F(Cache, AWriterKilledAtAnyMomentLeavesAWholeEntry) {
    const std::string first(1 << 20, 'a');
    const std::string second(2 << 20, 'b');
    cache.store("key", first);
    for (int delay_us = 0; delay_us < 20000; delay_us += 1000) {
        const pid_t child = start([&] {
            for (int i = 0; i < 1000; ++i)
                cache.store("key", i % 2 == 0 ? second : first);
            return true;
        });
        ASSERT_GT(child, 0);
        usleep(delay_us);
        kill(child, SIGKILL);
        status_of(child);
        const auto found = cache.find("key");
        EXPECT_TRUE(found == first || found == second) << "killed after " << delay_us << " us";
    }
}

TEST_F(Cache, StaysUnderItsLimitByDroppingOnlyItsOwnLeastUsedFiles) {
    const DiskCache small(cache_folder, 20000);
    small.store("favourite", value);
    std::ofstream(cache_folder / "notes.txt") << "mine";
    for (int i = 0; i < 100; ++i) {
        for (const fs::path& file : cache_files()) // the clock of a file system is coarse
            fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
        ASSERT_EQ(small.find("favourite"), value);
        ASSERT_TRUE(small.store(std::to_string(i), std::string(1000, 'x')));
        size_t bytes = 0;
        for (const fs::path& file : cache_files())
            bytes += fs::file_size(file);
        EXPECT_LE(bytes, 20000 + fs::file_size(cache_folder / "notes.txt"));
    }
    EXPECT_EQ(small.find("0"), std::nullopt);
    EXPECT_NE(small.find("99"), std::nullopt);
}

TEST_F(Cache, ItsLimitComesFromTheEnvironment) {
    const ScopedVariable none("SOLFFT_CACHE_MB", "0");
    EXPECT_TRUE(a_kernel_runs());
    EXPECT_FALSE(fs::exists(cache_folder));
    const ScopedVariable unclear("SOLFFT_CACHE_MB", "2G");
    EXPECT_THAT([] { DiskCache(); }, fails(Status::invalid_argument, "whole number of megabytes"));
}

} // namespace
} // namespace solfft
