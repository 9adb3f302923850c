#pragma once

#include "kernel-generator/stage_writer.h"
#include "kernel-generator/vector/vector_access.h"

namespace solfft {

/// Writes what a round does to its vectors. Most stages treat all lanes alike and are left to
/// StageWriter. Those whose factors differ from lane to lane are written here.
class LaneStages {
public:
    /// `length` is that of the lanes' dimension, in elements.
    LaneStages(StageWriter& uniform, const Lanes& lanes, int64_t length, int64_t element_bytes,
               const Geometry& geometry, VectorAccess& access, Code& code, Unit& unit)
        : uniform_(uniform), lanes_(lanes), length_(length), element_bytes_(element_bytes),
          geometry_(geometry), access_(access), code_(code), unit_(unit) {}

    void write(const Sweep& sweep, const Operation& operation, Round& round);

private:
    void write(const Twiddle& twiddle, const Element& element, const TileState& state);
    void write(const Multiply& multiply, const Element& element, const TileState& state);
    /// Multiplies by `count` entries of a table, `step` apart.
    void multiply_by(const Element& element, const Series& series, const Index& first, int64_t step,
                     const Index& count);

    StageWriter& uniform_;
    const Lanes& lanes_;
    int64_t length_, element_bytes_;
    const Geometry& geometry_;
    VectorAccess& access_;
    Code& code_;
    Unit& unit_;
};

} // namespace solfft
