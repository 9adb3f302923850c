#pragma once

#include "kernel-generator/pass.h"
#include "kernel-generator/tuning.h"

namespace solfft {

/// A tile is an array with one axis for each digit. A transformed dimension has a digit for each
/// radix. Any other dimension that the tile extends along has one digit.
///
/// A radix step transforms one digit and leaves the results where it found the inputs, so it needs
/// no barrier between reading and writing. Stockham's sorting is then only a change of weight: the
/// most significant digit of the input becomes the least significant of the output.
struct Digit {
    int dim;
    int64_t n;
};

/// What the tile's digits mean between two stages.
struct TileState {
    std::vector<int64_t> lengths; ///< of each dimension
    std::vector<int64_t> weights; ///< of each digit, in its dimension's coordinate
};

/// One step of a Transform.
struct RadixStep {
    int digit;
    Sign sign;
    std::vector<int> earlier; ///< the digits already transformed, which select the twiddles
};

/// Something that is done to values in registers.
struct Operation {
    std::variant<RadixStep, Stage> work;
    TileState before;
};

template <class Kind>
const Kind* stage_if(const Operation& operation) {
    return std::get_if<Kind>(std::get_if<Stage>(&operation.work));
}

template <class Kind>
bool is_stage(const Operation& operation) {
    return stage_if<Kind>(operation) != nullptr;
}

/// One of the nested loops that a sweep spreads over threads.
struct Counter {
    int dim;
    std::optional<int> digit; ///< if none, it counts the dimension's coordinate itself
    int64_t n;
    bool zigzags = false; ///< it counts from both ends in turn: 0, n - 1, 1, n - 2
    bool operator==(const Counter&) const = default;
};

constexpr int64_t bank_row = 16;       ///< items, which fill a row of LDS banks
constexpr int64_t wave = 2 * bank_row; ///< threads, which divide any card's wavefront

/// Counters that share some threads, the fastest first.
struct Lane {
    std::vector<Counter> counters;
    int64_t items;
    int64_t threads;
    /// If not 0, the items are rows of so many, and threads take each from both ends in turn.
    int64_t zigzag_row = 0;
    int64_t rounds() const { return (items + threads - 1) / threads; }
    bool is_lone_zigzag() const { return zigzag_row == items; }
    /// The threads that would take all its items in one round. A lone zigzag changes ends in the
    /// middle of a wavefront, so its last one must be whole.
    int64_t seats() const { return is_lone_zigzag() ? round_up(items, wave) : items; }
    bool operator==(const Lane&) const = default;
};

int64_t rounds_of(const std::vector<Lane>& lanes);

/// Every element of the tile goes once through registers. The first sweep reads global memory and
/// the last writes it; the rest of the time the tile is in LDS, with a barrier between sweeps.
struct Sweep {
    std::vector<Operation> operations;
    TileState before, after;
    std::vector<int> held;        ///< the digits whose every value one thread holds at once
    std::optional<Mirror> mirror; ///< the thread holds both k and n - k of this dimension
    /// A held digit that is part of the mirror's dimension. Its butterflies come in pairs.
    std::optional<int> mirrored_digit;
    /// A held digit that is the whole of a real axis, and so has one more value in the spectrum.
    std::optional<int> long_digit;
    std::optional<Permute> order; ///< stands between coordinates and places in LDS
    int64_t points = 1;           ///< that a thread holds in a round
    std::vector<Lane> lanes;      ///< the fastest first
    /// Ranges of axes that it works across. Rows outside one are still zero, or no longer wanted.
    std::vector<Window> live;
    bool takes_reals = false;                           ///< imaginary parts are still zero
    bool gives_reals = false;                           ///< they are no longer wanted
    bool crosses_loads = false, crosses_stores = false; ///< in a zigzag; see Move::partner
    /// Its filter's spectrum is in registers, where a FilterPass has left it.
    bool has_kept_filter = false;
    int64_t rounds() const { return rounds_of(lanes); }
    bool mirrors(int dim) const { return mirror && mirror->dim == dim; }
};

/// Whether it has a real step and a twiddle, and no radix step.
bool twiddles_a_real_step(const Sweep& sweep);

/// How a pass is divided among blocks, sweeps and threads.
struct Schedule {
    std::vector<Digit> digits;
    std::vector<int> lds_order;    ///< the digits, fastest in LDS first
    std::vector<bool> transformed; ///< for each dimension
    std::vector<int64_t> widths;   ///< of the tile, in each dimension
    std::vector<int64_t> ranges;   ///< that tiles cover, in each dimension
    std::vector<int> block_order;  ///< the dimensions, in the order that blocks step through them
    /// A dimension of which a tile has its first half from the start, and its second from the end.
    std::optional<int> two_ended;
    std::vector<Sweep> sweeps;
    int64_t threads = 0;
    bool exchanges_parts = false; ///< Tuning::half_lds: between sweeps the tile is in registers
    bool starts_in_lds = false;   ///< where the pass before it in a cluster has put the tile
    bool sends_tile = false;      ///< to the blocks that run the next pass in a cluster
    bool keeps_tile = false;      ///< in registers, as a FilterPass does

    int64_t tiles(int dim) const { return (ranges[dim] + widths[dim] - 1) / widths[dim]; }
    int64_t blocks() const;
    /// That a thread takes in all the rounds of a sweep.
    int64_t most_points() const;
    bool loads(const Sweep& sweep) const { return !starts_in_lds && &sweep == &sweeps.front(); }
    bool ends_with(const Sweep& sweep) const { return &sweep == &sweeps.back(); }
    bool sends(const Sweep& sweep) const { return sends_tile && ends_with(sweep); }
    /// How often a sweep reads or writes each element in its own LDS, and how often all of them do.
    int lds_accesses(const Sweep& sweep) const;
    int64_t lds_accesses() const { return 2 * (std::ssize(sweeps) - 1) + (starts_in_lds ? 1 : 0); }
    /// The values of a digit that a thread holds.
    int64_t held_values(const Sweep& sweep, int digit) const;
    /// Those of a round: its points, and the last values of a real spectrum.
    int64_t elements_in(const Sweep& sweep) const;
    /// A sweep pairs each j, of a coordinate or of a butterfly, with this less j.
    int64_t mirror_sum(const Sweep& sweep) const;
};

/// `tuning` must have its tile and threads set.
Schedule make_schedule(const Pass& pass, const Tuning& tuning);

/// What a block does with a filter's samples before it loads its input: the first sweeps of its own
/// pass, up to the product. Each thread so ends with the elements that it is to multiply by.
struct FilterPass {
    Pass pass;
    Schedule schedule;
};

/// None unless the pass has samples.
std::optional<FilterPass> filter_pass_of(const Pass& pass, const Schedule& schedule);

/// The dimensions longer than 1, in order of a port's strides.
std::vector<int> dims_by_stride(const Pass& pass, const Port& port);

} // namespace solfft
