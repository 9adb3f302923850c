#include "device/thread_pool.h"

#include "support/log.h"

#include <chrono>
#include <system_error>

namespace solfft {
namespace {

/// Waking a thread takes about this long, and a plan's next kernel usually comes sooner.
constexpr std::chrono::microseconds patience(100);

/// False if it did not come true in that time.
template <class Test>
bool spin_until(Test test) {
    const auto end = std::chrono::steady_clock::now() + patience;
    while (!test())
        if (std::chrono::steady_clock::now() > end) return false;
    return true;
}

} // namespace

ThreadPool::ThreadPool(int helpers) {
    try {
        for (int i = 0; i < helpers; ++i)
            threads_.emplace_back([this] { help(); });
    } catch (const std::system_error& error) {
        log("only {} of {} threads started: {}", threads_.size(), helpers, error.what());
    }
}

ThreadPool::~ThreadPool() {
    seats_ = -1;
    seats_.notify_all();
}

void ThreadPool::run(int count, int helpers, const std::function<void(int)>& task) {
    if (busy_.test_and_set()) {
        for (int i = 0; i < count; ++i)
            task(i);
        return;
    }
    task_ = &task;
    count_ = count;
    next_ = finished_ = 0;
    seats_ = helpers;
    seats_.notify_all();
    take_tasks();
    const int came = helpers - seats_.exchange(0);
    if (!spin_until([&] { return finished_ == came; }))
        for (int seen = finished_; seen != came; seen = finished_)
            finished_.wait(seen);
    busy_.clear();
}

void ThreadPool::help() {
    for (int seats = 0; seats >= 0; seats = seats_) {
        if (seats == 0) {
            if (!spin_until([&] { return seats_ != 0; })) seats_.wait(0);
        } else if (seats_.compare_exchange_weak(seats, seats - 1)) {
            take_tasks();
            ++finished_;
            finished_.notify_one();
        }
    }
}

void ThreadPool::take_tasks() {
    for (int i = next_++; i < count_; i = next_++)
        (*task_)(i);
}

} // namespace solfft
