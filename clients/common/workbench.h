#pragma once

#include "common/timing.h"
#include "runtime/executable.h"

#include <cstddef>
#include <functional>
#include <map>
#include <memory>

namespace solfft {

/// Anything that enqueues a problem's transform: one of our plans, or another library's.
using Runner = std::function<void(const Buffers&, Stream)>;

/// Where one side's arrays lie in an allocation that has a margin before and after each.
struct Arrays {
    int64_t bytes; ///< of the whole allocation
    int64_t real;  ///< the offset of the first element's real part
    int64_t imag;  ///< of its imaginary part, if it has one
    int64_t step;  ///< bytes for each unit of stride
};

/// In place, both sides share one allocation. Arrays begin `shift` scalars past an aligned address.
Arrays arrays_of(const Problem& problem, Side side, int shift = 0);

/// The elements of an axis that one side's array holds: the first `wrapped` of the axis, and after
/// a gap of `skipped` the rest of `count`.
struct Held {
    explicit Held(int64_t all) : length(all), count(all) {}
    Held(const Problem& problem, size_t axis, Side side);

    int64_t in_axis(int64_t stored) const { return stored < wrapped ? stored : stored + skipped; }
    /// The reverse, or -1.
    int64_t in_array(int64_t k) const;

    int64_t length, count, wrapped = 0, skipped = 0;
};

/// The problem with whole axes, packed.
Problem without_ranges(Problem problem);

/// Memory to check and time transforms in. It grows as needed and is kept from one problem to the
/// next, since fresh memory costs more than most transforms. For one thread at a time.
class Workbench {
public:
    explicit Workbench(std::shared_ptr<Device> device);

    Device& device() const { return *device_; }
    Stream stream() const { return stream_.get(); }

    /// Device memory laid out by arrays_of. It stays put until a larger problem comes.
    Buffers buffers(const Problem& problem, int shift = 0);
    std::byte* allocation(const Problem& problem, Side side, int shift = 0);
    std::byte* filter_allocation(const Problem& problem, int shift = 0);
    std::byte* work(int64_t bytes);
    /// Host memory, not cleared.
    std::byte* staging(int64_t bytes);

    /// Runs `executable`, which must outlive the result, with this bench's work buffer.
    Runner runner(const Executable& executable);

    /// For median_times_us. Each sample starts from fresh random input.
    Contender contender(const Problem& problem, Runner runner);
    Contender contender(const Executable& executable);
    /// The same, but each run reads what the one before wrote, as in a program. Repeating one input
    /// would reward a plan for keeping that in L2 instead of its output.
    Contender relay_contender(const Problem& problem, const Runner& runner);
    /// A plain copy of copy_bytes(problem).
    Contender copy_contender(const Problem& problem);

private:
    struct Block {
        DeviceMemory memory;
        int64_t bytes = 0;
    };

    std::byte* reserve(Block& block, int64_t bytes);
    std::function<void()> filler(Block& block, Precision precision, int64_t bytes);

    std::shared_ptr<Device> device_;
    std::shared_ptr<void> stream_;
    Block input_, output_, filter_, work_, staging_;
    std::map<Precision, Block> noise_;
};

/// Half of the input, output and filter, gaps aside: what a copy as heavy as one pass moves.
int64_t copy_bytes(const Problem& problem);

} // namespace solfft
