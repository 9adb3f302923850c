#pragma once

#include "kernel-generator/code.h"
#include "kernel-generator/schedule.h"

#include <map>
#include <span>

namespace solfft {

/// One of the values that a thread holds, and which element of the tile it is.
struct Element {
    std::string value;                       ///< its register, as in x[3]
    std::vector<Index> digits;               ///< for dimensions that are counted by digits
    std::vector<std::optional<Index>> whole; ///< the coordinate, for those that are not
    bool is_zero = false;                    ///< padding, which no stage has filled yet
    bool mirrored = false;                   ///< it is the n - k of a pair
    /// Butterfly 0 is its own image, but moved up by one in the spectrum: this is 1 in that image.
    Index carry;
    /// For each dimension whose counter zigzags, the turn that it has in that.
    std::map<int, Index> turns;
};

/// What a thread does at one time in a sweep.
struct Round {
    int64_t number = 0; ///< in its sweep
    Condition active;
    Condition live; ///< otherwise its values need no work, though they may have to be passed on
    Index is_far;   ///< 1 if a zigzag gave it an item from the end
    /// The first held digit varies fastest, and the mirror slowest.
    std::vector<Element> elements;
};

/// The tests that every round has, which each then goes without.
Condition take_common_guard(std::vector<Round>& rounds);

/// Those that any thread has, in groups whose guards are the same.
std::vector<std::vector<Round>> grouped_by_guard(std::vector<Round> rounds);

/// The first round, and as many of the next as have its guard, up to `most` in all.
std::span<Round> first_alike(std::span<Round> rounds, size_t most);

/// The place of a thread's elements in the tile and in the whole array.
class Geometry {
public:
    Geometry(const Schedule& schedule, const Index& block, Index thread);

    /// Without `checks_edges`, they hold only for a tile that is within the array.
    std::vector<Round> rounds(const Sweep& sweep, bool checks_edges = true) const;

    /// Whether the block's whole tile is.
    Condition is_within_array() const;

    /// The only round that a sweep of one lane would have with a thread for each of its seats.
    Round sole_round(const Sweep& sweep) const;

    Index coordinate(const Element& element, int dim, const TileState& state) const;

    Index sum(const Linear& weights, const Element& element, const TileState& state) const;

    /// The tile's first element, with all its coordinates whole.
    Element corner() const;

    /// Whether an element is within the lengths of a state, as zero padding is not.
    Condition exists(const Element& element, const Sweep& sweep, const TileState& state) const;

    /// Whether it is not the image of an element that the round also has as itself.
    Condition is_original(const Element& element, const Sweep& sweep) const;

    /// An element's place in LDS, given the strides of the digits there.
    Index place(const Element& element, const TileState& state,
                const std::vector<int64_t>& strides) const;
    /// The same for an element of this sweep's rounds.
    Index place(Element element, const Sweep& sweep, const TileState& state,
                const std::vector<int64_t>& strides) const;

private:
    Round round(const Sweep& sweep, const std::vector<Lane>& lanes, int64_t number,
                bool checks_edges) const;
    void add_images(const Sweep& sweep, std::vector<Element>& elements) const;
    void add_image_butterflies(const Sweep& sweep, std::vector<Element>& elements) const;
    Index in_tile(const Element& element, int dim, const TileState& state) const;
    /// A coordinate in the order that tiles take them, which is from either end in turn if they are
    /// two-ended.
    Index rank(const Element& element, int dim, const TileState& state) const;

    const Schedule& schedule_;
    Index thread_;
    std::vector<Index> tile_start_;
};

} // namespace solfft
