#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>

namespace solfft {

/// A progress bar on standard error, if that is a terminal. Any thread may call any member.
class Progress {
public:
    Progress(std::string label, size_t total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void advance();
    /// Writes and flushes a line on standard output without tearing the bar.
    void print(std::string_view line);

private:
    void draw() const;
    void erase() const;

    std::string label_;
    size_t total_, done_ = 0;
    bool visible_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
};

} // namespace solfft
