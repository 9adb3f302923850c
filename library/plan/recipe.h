#pragma once

#include "kernel-generator/tuning.h"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace solfft {

/// Does the work in two parts, with an array between them. Two children. A convolution has three:
/// the transform of the first part, the convolution of the second, and the inverse of the first.
///
/// Axes are numbered as in the canonical problem, from 0, and keep their numbers all the way down
/// the tree. A split axis keeps its number for the part that is `split_length` long. The other part
/// takes the lowest number that no rule above it has used.
///
/// If the first part takes no axis or every axis, one child only moves data: a transpose.
struct Cut {
    std::vector<int> first; ///< the axes that the first child transforms whole
    /// An axis that both children work on, or -1. Its length n = p q is split, with p being
    /// `split_length`: the first child transforms p, then comes a twiddle, and the second child
    /// transforms q. The halved axis can be split only when it is the last one left; p stays real,
    /// so c2r transforms q first. Of a DCT or DST it is the DFT that is split, along its first
    /// axis. The others may then go with either child.
    int split_axis = -1;
    int64_t split_length = 0;
    /// The fastest axes of the array between the parts, which is then dense. If empty, that array
    /// is laid out like the output, and usually is the output; in c2r, like the input.
    std::vector<int> order;
    bool late_twiddle = false; ///< the second child has the twiddles; else those around it
    /// If positive, and all children are single passes with as many threads, they share a launch
    /// in which each trails the one before by about this many bytes and so reads from L2.
    int64_t lag_bytes = 0;
    /// The children, single passes with as many threads and tiles, run in a cluster of blocks. The
    /// array between them then stays in LDS. A lag has no effect. That array is complex, so of a
    /// DCT or DST it is the DFT that is cut.
    bool in_cluster = false;
    /// In a DCT or DST, the second child takes neighbours along the first one's axes as the two
    /// parts of a complex number.
    bool paired_columns = false;

    bool shares_launch() const { return lag_bytes > 0 || in_cluster; }
    auto operator<=>(const Cut&) const = default;
};

/// An even real axis, the only one left, as a complex one of half the length and a pass that
/// separates the spectrum. Two children, in the order that they run; that pass has no axes.
struct HalfLength {
    auto operator<=>(const HalfLength&) const = default;
};

/// A real transform as a complex one of the same lengths. One child.
struct AsComplex {
    auto operator<=>(const AsComplex&) const = default;
};

/// The only axis left, of any length n, as a convolution of length `padded`, at least 2n - 1, over
/// several passes. One child.
struct Bluestein {
    int64_t padded;
    auto operator<=>(const Bluestein&) const = default;
};

/// A DCT or DST with its axes in another order, which the rules below take for that from the
/// fastest. So it decides which axis of a pass is real, and which are next to memory. One child.
struct Reorder {
    std::vector<int> axes;
    auto operator<=>(const Reorder&) const = default;
};

/// A Tuning is the rule that does all that is left in one pass, and has no children. In that pass
/// an even halved axis is transformed at half its length, with the real step fused.
using Rule = std::variant<Tuning, Cut, HalfLength, AsComplex, Bluestein, Reorder>;

/// How to compute a problem. Maps, the planner and the tuner all speak in these.
struct Recipe {
    Rule rule;
    std::vector<Recipe> children;
    bool operator==(const Recipe&) const = default;
};

size_t count_passes(const Recipe& recipe);

/// The tunings of a recipe's passes, in the order that they run.
std::vector<Tuning*> tunings_of(Recipe& recipe);

/// One line with the settings that differ from their defaults, under the names that maps use.
std::string describe(const Tuning& tuning);

/// The tree, one indented line for each rule.
std::string describe(const Recipe& recipe);

} // namespace solfft
