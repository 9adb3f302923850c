#include "common/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace solfft {

Progress::Progress(std::string label, size_t total)
    : label_(std::move(label)), total_(total), visible_(total > 1 && isatty(STDERR_FILENO) != 0) {
    draw();
}

Progress::~Progress() { erase(); }

void Progress::advance() {
    const std::scoped_lock lock(mutex_);
    if (done_ < total_) ++done_;
    draw();
}

void Progress::print(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    erase();
    fmt::print("{}\n", line);
    std::fflush(stdout);
    draw();
}

void Progress::draw() const {
    if (!visible_) return;
    constexpr size_t width = 30;
    fmt::print(stderr, "\r{} [{:.<{}}] {}/{}", label_, std::string(width * done_ / total_, '#'),
               width, done_, total_);
    if (done_ > 0) {
        const auto left = (std::chrono::steady_clock::now() - start_) / done_ * (total_ - done_);
        fmt::print(stderr, ", {} s left", std::chrono::ceil<std::chrono::seconds>(left).count());
    }
    std::fputs("\033[K", stderr);
}

void Progress::erase() const {
    if (visible_) std::fputs("\r\033[K", stderr);
}

} // namespace solfft
