#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace solfft {

/// Threads that help a caller with its tasks. The caller never waits for one that has not begun, so
/// a crowded machine, a second caller or a child after fork() only gets less help.
class ThreadPool {
public:
    explicit ThreadPool(int helpers);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    /// Calls `task(0)` to `task(count - 1)` on this thread and at most `helpers` others. The task
    /// must not throw. Allocates nothing.
    void run(int count, int helpers, const std::function<void(int)>& task);

private:
    void help();
    void take_tasks();

    std::atomic_flag busy_;
    const std::function<void(int)>* task_ = nullptr;
    int count_ = 0;
    std::atomic<int> next_ = 0;
    std::atomic<int> seats_ = 0; ///< that helpers may still take; negative tells them to end
    std::atomic<int> finished_ = 0;
    std::vector<std::jthread> threads_;
};

} // namespace solfft
