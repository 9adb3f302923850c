#pragma once

#include "kernel-generator/port.h"
#include "kernel-generator/tables.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace solfft {

/// The DFT along one dimension, as one Stockham step for each factor. A later one along the same
/// dimension retraces the steps of the one before, which undoes their digit reversal.
struct Transform {
    int dim;
    Sign sign;
    std::vector<int> factors;
    int threads = 0; ///< AxisTuning::threads
};

/// Changes a dimension's length. New elements are zero.
struct Resize {
    int dim;
    int64_t length;
};

/// Combines the elements k and n - k of a dimension.
struct Mirror {
    enum class Kind {
        separate, ///< the DFT of n pairs of reals becomes the n + 1 values of their real DFT
        combine,  ///< the reverse, times two
        unfold,   ///< n / 2 + 1 values become all n of a Hermitian spectrum
        /// The DFT of complex values in Makhoul's order becomes their DCT-II. With an n that is one
        /// below the length, it is the last step of a DCT-IV.
        to_cosines,
        from_cosines, ///< the transpose, with which a DCT-III begins
    };
    int dim;
    Kind kind;
    int64_t n;
    bool reflected = false; ///< pair j is the reals 2j and 2n - 1 - 2j, not 2j and 2j + 1
    bool joined = false;    ///< AxisTuning::joined_mirror; the radix step beside it is of its DFT

    bool is_of_cosines() const { return kind == Kind::to_cosines || kind == Kind::from_cosines; }
};

/// Multiplies by exp(sign 2 pi i a b / n), which joins the two halves of a split length.
struct Twiddle {
    int64_t n;
    Sign sign;
    Linear a, b;
};

/// Multiplies by the entries of a table.
struct Multiply {
    Series series;
    Linear index;

    /// Whether each entry is read from memory. Phases are derived from few.
    bool is_listed() const { return !std::holds_alternative<Phases>(series); }

    /// Elements whose index is not below this are padding, and have no entry.
    int64_t limit() const {
        const auto* phases = std::get_if<Phases>(&series);
        return phases != nullptr ? phases->count : INT64_MAX;
    }
};

/// Multiplies by the spectrum of the user's filter, which is in the precision of the arithmetic.
struct Filter {
    Port port;
    bool conjugated = false;
    /// The port has the filter's samples, which first go through the stages before this one.
    bool has_samples = false;
};

struct Scale {
    double factor;
};

/// Moves the elements of a dimension into Rader's order as a pass begins, or back as it ends.
struct Permute {
    int dim;
    RaderOrder order;
};

/// The product in Rader's convolution. It also takes in the first input and makes the first output.
struct RaderProduct {
    int dim;
    RaderSpectrum spectrum;
};

using Stage = std::variant<Transform, Resize, Mirror, Twiddle, Multiply, Filter, Scale, Permute,
                           RaderProduct>;

/// One trip through memory. Each block loads a tile, runs the stages on it and stores it. A tile
/// spans every transformed dimension, and part of the others.
struct Pass {
    std::vector<int64_t> lengths; ///< of each dimension as loaded
    Port load, store;
    std::vector<Stage> stages;
    /// Dimensions that are never tiled and that blocks step through last, the fastest first. Each
    /// step is a group. Passes that have their groups in common can share a launch.
    std::vector<int> group_loops;
    /// The pass before it went through the array between them from the start, and so left its end
    /// in the cache.
    bool finds_end_cached = false;

    Precision arithmetic() const { return arithmetic_of(load.precision); }
    bool has_groups() const { return !group_loops.empty(); }
    bool is_group_loop(int dim) const { return contains(group_loops, dim); }
};

template <class Kind>
int64_t count_stages(const Pass& pass) {
    return std::ranges::count_if(
        pass.stages, [](const Stage& stage) { return std::holds_alternative<Kind>(stage); });
}

/// The port of the filter's samples, if the pass is to transform them too.
const Port* samples_of(const Pass& pass);

/// 1 if it has no loops for them.
int64_t groups_of(const Pass& pass);

/// `lengths` for one group.
std::vector<int64_t> of_one_group(const Pass& pass, std::vector<int64_t> lengths);

/// The scalars from one group to the next in the array that it stores, or 0 if that varies.
int64_t group_pitch(const Pass& pass);

inline bool is_in_cluster(const Pass& pass) {
    return pass.load.in_cluster || pass.store.in_cluster;
}

/// Brings `lengths` from before `stage` to after it.
void update_lengths(std::vector<int64_t>& lengths, const Stage& stage);

std::vector<int64_t> stored_lengths(const Pass& pass);

int64_t bytes_loaded_by(const Pass& pass);
int64_t bytes_stored_by(const Pass& pass);

/// Whether each dimension is transformed, and so lies whole in a tile.
std::vector<bool> transformed_dims(const Pass& pass);

/// Every Linear in a stage.
std::vector<Linear*> linears_of(Stage& stage);

/// Joins loops that continue one another in every Linear. The outer is left with length 1, so that
/// no dimension changes its number.
void join_loops(std::vector<int64_t>& lengths, const std::vector<bool>& is_loop,
                const std::vector<Linear*>& linears);

/// The same work with neighbouring loops joined into one, so that tiles can cross their ends.
Pass with_loops_joined(Pass pass);

} // namespace solfft
