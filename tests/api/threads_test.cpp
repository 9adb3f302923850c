#include "c_plan.h"

#include <barrier>
#include <future>

namespace solfft {
namespace {

constexpr int threads = 8;

void on_every_thread(const std::function<void(int)>& body) {
    std::vector<std::future<void>> running;
    running.reserve(threads);
    for (int i = 0; i < threads; ++i)
        running.push_back(std::async(std::launch::async, body, i));
    for (auto& thread : running)
        thread.get();
}

std::shared_ptr<void> allocated(int64_t bytes) {
    void* memory = nullptr;
    ok(solfft_allocate(nullptr, &memory, bytes));
    return {memory, solfft_free};
}

/// One thread's own stream and buffers, with an input that no other thread has.
class Caller {
public:
    Caller(const CPlan& plan, int number, bool own_work)
        : plan_(plan), bytes_(plan.bytes(SOLFFT_BUFFER_INPUT)), input_(allocated(bytes_)),
          output_(allocated(bytes_)),
          work_(own_work ? allocated(plan.bytes(SOLFFT_BUFFER_WORK)) : nullptr) {
        void* stream = nullptr;
        ok(solfft_stream_create(nullptr, &stream));
        stream_.reset(stream, solfft_stream_destroy);
        std::vector<float> data(bytes_ / 4);
        for (size_t i = 0; i < 1000; ++i)
            data[i * 7919 % data.size()] = static_cast<float>(i + number);
        ok(solfft_copy_to_device(nullptr, input_.get(), data.data(), bytes_));
    }

    std::string run(int times) const {
        test_device()->fill(output_.get(), 0xff, bytes_, stream_.get());
        for (int i = 0; i < times; ++i)
            plan_.runner(work_.get())({.input = input_.get(), .output = output_.get()},
                                      stream_.get());
        ok(solfft_synchronize(nullptr, stream_.get()));
        std::string result(bytes_, 0);
        ok(solfft_copy_to_host(nullptr, result.data(), output_.get(), bytes_));
        return result;
    }

private:
    CPlan plan_;
    int64_t bytes_;
    std::shared_ptr<void> input_, output_, work_, stream_;
};

void expect_serial_results(const Problem& problem) {
    const CPlan plan(problem);
    ASSERT_TRUE(plan.is_right());
    std::vector<Caller> callers;
    std::vector<std::string> serial(threads);
    for (int i = 0; i < threads; ++i)
        serial[i] = callers.emplace_back(plan, i, /*own_work=*/i % 4 == 0).run(1);
    std::barrier start(threads);
    on_every_thread([&](int i) {
        start.arrive_and_wait();
        EXPECT_TRUE(callers[i].run(is_gpu(*test_device()) ? 50 : 1) == serial[i]) << "thread " << i;
    });
}

TEST(Threads, RunOnePlanAtOnce) { expect_serial_results(dense({}, {1 << 20})); }

TEST(Threads, TakeTurnsAtThePlansWorkBuffer) { expect_serial_results(needs_work()); }

TEST(Threads, CreatePlansAtOnce) {
    on_every_thread([](int i) { EXPECT_TRUE(CPlan(dense({}, {20 + i % 2}, 3)).is_right()); });
}

} // namespace
} // namespace solfft
