#include "kernel-generator/vector/prefetch.h"

#include "kernel-generator/vector/lanes.h"
#include "support/arithmetic.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr int64_t max_lines_at_once = 32;

} // namespace

Prefetch::Prefetch(std::string base, const Port& port, Index origin,
                   const std::vector<int64_t>& widths)
    : planes_{base}, origin_(std::move(origin)) {
    if (port.imaginary == Imaginary::plane) planes_.push_back(std::move(base) + "_imag");
    const int64_t scalar = scalar_bytes(port.precision);
    std::vector<Level> loops;
    if (port.imaginary == Imaginary::offset) loops.push_back({2, port.imaginary_offset * scalar});
    for (size_t dim = 0; dim < widths.size(); ++dim)
        if (widths[dim] > 1) loops.push_back({widths[dim], port.strides[dim] * scalar});
    std::ranges::sort(loops, {}, &Level::bytes);

    int64_t run = scalar;
    for (const Level& loop : loops)
        if (levels_.empty() && loop.bytes < run + cpu_line_bytes)
            run += (loop.count - 1) * loop.bytes;
        else if (!levels_.empty() && loop.bytes == levels_.back().count * levels_.back().bytes)
            levels_.back().count *= loop.count;
        else
            levels_.push_back(loop);
    levels_.insert(levels_.begin(), {ceil_div(run, cpu_line_bytes), cpu_line_bytes});
}

void Prefetch::write(Code& code, const Index& loop, int64_t loops, const Index& round,
                     int64_t rounds) const {
    int64_t lines = 1;
    for (const Level& level : levels_)
        lines *= level.count;
    // Whole runs, if they are short, so that one division finds all the lines of each.
    const int64_t run = levels_[0].count;
    const int64_t grain = run <= 8 ? run : 1;
    const int64_t share = round_up(ceil_div(lines, loops), grain);
    const int64_t at_once = round_up(ceil_div(share, rounds), grain);
    if (at_once > max_lines_at_once) return;
    code.when(Condition().below(round * at_once, share), [&] {
        for (int64_t i = 0; i < at_once; ++i) {
            Index rest = loop * share + round * at_once + i;
            // A line's last byte: if the run is not aligned, its first is in the tile before.
            Index bytes = cpu_line_bytes - 1;
            for (const Level& level : levels_) {
                const bool is_top = &level == &levels_.back();
                bytes = bytes + (is_top ? rest : rest % level.count) * level.bytes;
                rest = rest / level.count;
            }
            const std::string origin = code.text(origin_);
            for (const std::string& plane : planes_)
                code.line("__builtin_prefetch((const char*)({} + {}) + {}, 0, 2);", plane, origin,
                          code.text(bytes));
        }
    });
}

} // namespace solfft
