#pragma once

#include "mpi/box.h"
#include "solfft.h"

#include <span>

namespace solfft::mpi {

/// What every rank must ask for alike.
struct Terms {
    solfft_kind kind = SOLFFT_C2C_FORWARD;
    solfft_precision precision = SOLFFT_SINGLE;
    int dimensions = 3;
    Index lengths{}; ///< of a real transform, the real ones
    bool in_place = false;
    bool may_overwrite_input = false;
    double scale = 1;
    int64_t slice_bytes = 0; ///< 0 for the default

    bool is_real() const { return kind == SOLFFT_R2C || kind == SOLFFT_C2R; }
    Index grid(bool real) const;
    int64_t element_bytes(bool real) const {
        return (precision == SOLFFT_DOUBLE ? 8 : 4) * (real ? 1 : 2);
    }
};

/// One rank's array on one side. Strides count elements.
struct Holding {
    Box box;
    Index strides{};
};

/// All that one rank asks for. It travels between ranks as bytes.
struct Request {
    Terms terms;
    Holding input, output;
};

/// An array that is spread over all the ranks.
struct Spread {
    bool real = false;
    Distribution boxes;
    std::vector<Index> strides;
};

/// The whole transform, which every rank knows.
struct Job : Terms {
    /// Throws unless the ranks agree on the terms.
    explicit Job(std::span<const Request> requests);

    int ranks() const { return static_cast<int>(input.boxes.size()); }
    int64_t box_bytes(const Spread& side, int rank) const {
        return volume(side.boxes[rank]) * element_bytes(side.real);
    }
    /// The largest of a rank's input, its output and an even part of the complex grid.
    int64_t share_bytes(int rank) const;

    Spread input, output;
};

/// Throws if one of this rank's boxes overlaps another rank's. No rank tries all pairs.
void check_no_overlap(const Job& job, int rank);

/// Throws if an element belongs to no rank. The boxes must not overlap.
void check_no_hole(const Job& job);

} // namespace solfft::mpi
