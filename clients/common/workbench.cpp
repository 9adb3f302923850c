#include "common/workbench.h"

#include "common/host_memory.h"
#include "common/scalars.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <bit>

namespace solfft {
namespace {

constexpr int64_t margin = 1024;
/// Input for timing repeats a tile of noise. Few sizes of it mean few copy kernels to compile.
constexpr int64_t small_tile = 256 << 10;
constexpr int64_t large_tile = 16 << 20;

int64_t tile_for(int64_t bytes) { return bytes <= large_tile ? small_tile : large_tile; }

bool is_planar(const Problem& problem, Side side) {
    return side == Side::input ? problem.planar_input : problem.planar_output;
}

/// The function copies `bytes` from one device address to another.
auto load_copy(Device& device, Stream stream, int64_t bytes) {
    const Kernel kernel = generate_copy(bytes, device.target());
    return
        [loaded = device.load(kernel), blocks = kernel.blocks, stream](const void* from, void* to) {
            loaded->launch(blocks, {.in = from, .out = to}, stream);
        };
}

} // namespace

Arrays arrays_of(const Problem& problem, Side side, int shift) {
    const int64_t scalar = scalar_bytes(problem.precision);
    const int64_t span = problem.in_place ? std::max(span_bytes(problem, Side::input),
                                                     span_bytes(problem, Side::output))
                                          : span_bytes(problem, side);
    const int64_t plane = margin + round_up(shift * scalar + span, margin);
    const int64_t real = margin + shift * scalar;
    const bool planar = is_planar(problem, side);
    return {.bytes = (planar ? 2 : 1) * plane + margin,
            .real = real,
            .imag = real + (planar ? plane : scalar),
            .step = element_bytes(problem, side)};
}

Held::Held(const Problem& problem, size_t axis, Side side)
    : Held(whole_length(problem, axis, side)) {
    const Range range = side == Side::input ? problem.axes[axis].read : problem.axes[axis].written;
    if (range.count == 0) return;
    const int64_t first = (range.first + length) % length;
    count = range.count;
    wrapped = std::max<int64_t>(0, first + count - length);
    skipped = first - wrapped;
}

int64_t Held::in_array(int64_t k) const {
    if (k < wrapped) return k;
    return k - skipped >= wrapped && k - skipped < count ? k - skipped : -1;
}

Problem without_ranges(Problem problem) {
    for (Dim& axis : problem.axes)
        axis.read = axis.written = {};
    return packed(std::move(problem));
}

int64_t copy_bytes(const Problem& problem) {
    int64_t bytes = filter_bytes(problem);
    for (const Side side : {Side::input, Side::output}) {
        int64_t size = (is_real(problem, side) ? 1 : 2) * scalar_bytes(problem.precision);
        if (has_function(problem, side)) size = function_element_bytes(problem, side);
        for (const Extent& extent : extents(problem, side))
            size *= extent.n;
        bytes += size;
    }
    return std::max<int64_t>(16, bytes / 2);
}

Workbench::Workbench(std::shared_ptr<Device> device)
    : device_(std::move(device)), stream_(device_->create_stream()) {}

std::byte* Workbench::reserve(Block& block, int64_t bytes) {
    if (block.bytes < bytes) {
        block = {}; // never hold the old and the new at once
        bytes = round_up(bytes, tile_for(bytes));
        block = {&block == &staging_ ? allocate_host(bytes) : device_->allocate(bytes), bytes};
    }
    return static_cast<std::byte*>(block.memory.get());
}

std::byte* Workbench::allocation(const Problem& problem, Side side, int shift) {
    const Arrays arrays = arrays_of(problem, side, shift);
    // A function's elements may be the larger ones.
    return reserve(side == Side::input || problem.in_place ? input_ : output_,
                   std::max(arrays.bytes, arrays.real + array_bytes(problem, side)));
}

std::byte* Workbench::filter_allocation(const Problem& problem, int shift) {
    return reserve(filter_, arrays_of(filter_as_input(problem), Side::input, shift).bytes);
}

std::byte* Workbench::work(int64_t bytes) { return reserve(work_, bytes); }

std::byte* Workbench::staging(int64_t bytes) { return reserve(staging_, bytes); }

Buffers Workbench::buffers(const Problem& problem, int shift) {
    const auto planes = [&](Side side) {
        const Arrays arrays = arrays_of(problem, side, shift);
        std::byte* base = allocation(problem, side, shift);
        return std::pair(base + arrays.real,
                         is_planar(problem, side) ? base + arrays.imag : nullptr);
    };
    const auto [input, input_imag] = planes(Side::input);
    const auto [output, output_imag] = planes(Side::output);
    if (!is_convolution(problem)) return {input, input_imag, output, output_imag};
    const int64_t first = arrays_of(filter_as_input(problem), Side::input, shift).real;
    return {input, input_imag, output, output_imag, filter_allocation(problem, shift) + first};
}

Runner Workbench::runner(const Executable& executable) {
    work(executable.plan().work_bytes);
    return [this, &executable](const Buffers& buffers, Stream stream) {
        executable.run(buffers, work_.memory.get(), stream);
    };
}

/// Runs in place, and peers that overwrite their input, grow the data until it overflows. Filling
/// the input before everyone's every sample keeps the contenders' conditions equal.
std::function<void()> Workbench::filler(Block& block, Precision precision, int64_t bytes) {
    const int64_t tile = tile_for(bytes);
    Block& source = noise_[precision];
    if (source.bytes < tile) {
        reserve(source, tile);
        std::byte* host = staging(source.bytes);
        with_scalar_type(precision, [&]<class Scalar>(Scalar) {
            for (size_t i = 0; i < source.bytes / sizeof(Scalar); ++i)
                reinterpret_cast<Scalar*>(host)[i] = static_cast<Scalar>(noise(0, i));
        });
        device_->upload(source.memory.get(), host, source.bytes);
    }
    reserve(block, bytes);
    return [&source, &block, bytes, tile, copy = load_copy(*device_, stream(), tile)] {
        for (int64_t at = 0; at < bytes; at += tile)
            copy(source.memory.get(), static_cast<std::byte*>(block.memory.get()) + at);
    };
}

Contender Workbench::contender(const Problem& problem, Runner runner) {
    // A later contender may move the memory, so addresses are taken before each sample.
    const auto current = std::make_shared<Buffers>(buffers(problem));
    std::vector fills = {filler(input_, problem.precision, arrays_of(problem, Side::input).bytes)};
    if (is_convolution(problem)) {
        const Problem filter = filter_as_input(problem);
        fills.push_back(filler(filter_, filter.precision, arrays_of(filter, Side::input).bytes));
    }
    return {.device = device_.get(),
            .stream = stream(),
            .prepare =
                [this, problem, current, fills] {
                    *current = buffers(problem);
                    for (const auto& fill : fills)
                        fill();
                },
            .enqueue = [this, current, run = std::move(runner)] { run(*current, stream()); }};
}

Contender Workbench::contender(const Executable& executable) {
    return contender(executable.plan().problem, runner(executable));
}

Contender Workbench::relay_contender(const Problem& problem, const Runner& runner) {
    if (problem.in_place) return contender(problem, runner);
    const Contender there = contender(problem, runner);
    const auto trade_sides = [this] { std::swap(input_, output_); };
    trade_sides();
    const Contender back = contender(problem, runner);
    trade_sides();
    const auto runs = std::make_shared<int>();
    return {.device = device_.get(),
            .stream = stream(),
            .prepare =
                [=] {
                    for (const Contender* way : {&back, &there}) {
                        trade_sides();
                        way->prepare();
                    }
                    *runs = 0;
                },
            .enqueue = [=] { ((*runs)++ % 2 == 0 ? there : back).enqueue(); }};
}

Contender Workbench::copy_contender(const Problem& problem) {
    const int64_t bytes = copy_bytes(problem);
    reserve(output_, bytes);
    return {.device = device_.get(),
            .stream = stream(),
            .prepare = filler(input_, problem.precision, bytes),
            .enqueue = [this, copy = load_copy(*device_, stream(), bytes)] {
                copy(input_.memory.get(), output_.memory.get());
            }};
}

} // namespace solfft
