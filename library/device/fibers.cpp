#include "device/fibers.h"

#include "support/error.h"
#include "support/parallel.h"

#include <boost/context/fiber.hpp>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace solfft {
namespace {

namespace context = boost::context;

/// The odd end keeps the stacks' busy tops out of each other's cache sets.
constexpr size_t stack_bytes = 2 * largest_fiber_frame + 256;

/// Room for the stacks of one cluster of blocks, of which only the pages in use cost memory.
struct Stacks {
    std::shared_ptr<char> memory;
    int count = 0;
};

/// Touching a fresh stack costs more than a small kernel does, so stacks are kept.
class StackPool {
public:
    Stacks take(int count) {
        if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
            Stacks stacks = std::move(idle_.back());
            idle_.pop_back();
            if (stacks.count >= count) return stacks;
        }
        const size_t bytes = count * stack_bytes;
        void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (memory == MAP_FAILED)
            throw Error(Status::out_of_memory,
                        "the emulator cannot reserve {} bytes for stacks: raise the limit on "
                        "virtual memory",
                        bytes);
        madvise(memory, bytes, MADV_NOHUGEPAGE);
        return {.memory = {static_cast<char*>(memory), [bytes](char* p) { munmap(p, bytes); }},
                .count = count};
    }

    void give_back(Stacks stacks) {
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(stacks));
    }

private:
    std::mutex mutex_;
    std::vector<Stacks> idle_;
};

/// Lends a fiber one stack, in the form that Boost.Context asks for.
struct LentStack {
    char* top;
    context::stack_context allocate() const { return {.size = stack_bytes, .sp = top}; }
    void deallocate(context::stack_context& /*stack*/) const {}
};

// What the running fiber knows. A fiber never moves to another host thread.
thread_local ThreadPosition position;
thread_local context::fiber* scheduler;
thread_local bool awaits_cluster;
thread_local bool meets_on_arrival;
thread_local bool has_misaligned;

/// Takes a block to its cluster's next barrier or its end, and returns how many threads have ended.
/// Every turn takes each live thread to its next barrier, so nothing can wait for ever.
int64_t run_block(std::span<context::fiber> fibers, bool reversed) {
    int64_t ended = 0;
    awaits_cluster = false;
    while (!awaits_cluster && std::ranges::any_of(fibers, &context::fiber::operator bool))
        for (size_t i = 0; i < fibers.size(); ++i) {
            position.thread = reversed ? fibers.size() - 1 - i : i;
            context::fiber& fiber = fibers[position.thread];
            if (!fiber) continue;
            fiber = std::move(fiber).resume();
            if (!fiber) ++ended;
        }
    return ended;
}

/// Each block runs as far ahead of the next as the barriers let it, so a missing one shows.
void run_cluster(const FiberLaunch& launch, int64_t number, const KernelArguments& arguments,
                 const Stacks& stacks, std::span<context::fiber> fibers) {
    for (size_t t = 0; t < fibers.size(); ++t)
        fibers[t] = context::fiber(std::allocator_arg,
                                   LentStack{stacks.memory.get() + (t + 1) * stack_bytes},
                                   [&](context::fiber&& caller) {
                                       scheduler = &caller;
                                       launch.entry(arguments);
                                       return std::move(caller);
                                   });
    for (int64_t live = std::ssize(fibers); live > 0;)
        for (int i = 0; i < launch.cluster; ++i) {
            const size_t member = launch.reversed ? launch.cluster - 1 - i : i;
            position.block = number * launch.cluster + member;
            position.lds = position.cluster_lds[member];
            live -=
                run_block(fibers.subspan(member * launch.threads, launch.threads), launch.reversed);
        }
}

void meet_cluster() {
    awaits_cluster = true;
    fiber_barrier();
}

} // namespace

const ThreadPosition* fiber_position() { return &position; }

void fiber_barrier() {
    context::fiber* const mine = scheduler;
    *mine = std::move(*mine).resume();
    scheduler = mine;
}

void fiber_cluster_arrive() {
    if (meets_on_arrival) meet_cluster();
}

void fiber_cluster_wait() {
    if (!meets_on_arrival) meet_cluster();
}

void fiber_misalignment() { has_misaligned = true; }

void run_on_fibers(const FiberLaunch& launch, int64_t blocks, const KernelArguments& arguments) {
    static StackPool& pool = *new StackPool; // a host thread may still launch during exit
    const int64_t clusters = blocks / launch.cluster;
    std::atomic<int64_t> started = 0;
    const auto work = [&](size_t /*worker*/) {
        const Stacks stacks = pool.take(launch.cluster * launch.threads);
        std::vector<context::fiber> fibers(int64_t{launch.cluster} * launch.threads);
        // On the heap and of the exact size, so that AddressSanitizer guards both ends.
        std::vector lds(launch.cluster, std::vector<std::byte>(launch.lds_bytes));
        static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16);
        std::vector<void*> starts(lds.size());
        std::ranges::transform(lds, starts.begin(), [](auto& bytes) { return bytes.data(); });
        position.blocks = blocks;
        position.cluster_lds = starts.data();
        meets_on_arrival = launch.reversed;
        for (int64_t i = started++; i < clusters; i = started++) {
            for (std::vector<std::byte>& bytes : lds)
                std::ranges::fill(bytes, std::byte{0xff}); // NaN in every format
            run_cluster(launch, launch.reversed ? clusters - 1 - i : i, arguments, stacks, fibers);
        }
        pool.give_back(stacks);
        if (std::exchange(has_misaligned, false))
            throw Error(Status::device_failed,
                        "a kernel used a misaligned address, on which a GPU would fault: check the "
                        "arrays, and that a load or store function casts only aligned pointers");
    };
    // A short launch stays on one core, where its order is the same every time.
    const bool is_long = blocks * launch.threads > (1 << 15);
    parallel_for(is_long ? available_cores() : 1, work);
}

} // namespace solfft
