#pragma once

#include "mpi/box.h"

#include <cstddef>
#include <span>

namespace solfft::mpi {

/// The memory that a run works in. From `gathered` on, it holds nothing from phase to phase.
enum Buffer {
    input_array,
    output_array, ///< in place, the input too
    middle_array,
    gathered,    ///< a slice before its transform
    transformed, ///< and after it
    outbox,      ///< packed messages
    inbox,
    local_work, ///< of solfft's plans
    host_outbox,
    host_inbox,
    buffer_count
};

using Addresses = std::array<std::byte*, buffer_count>;
using Sizes = std::array<int64_t, buffer_count>;

/// A box of the grid, as it lies in a buffer.
struct View {
    Buffer buffer;
    Box box;
    Index strides; ///< in elements
    int64_t element_bytes;
    int64_t offset = 0; ///< of the box's first element, in bytes

    View part(const Box& inner) const {
        View result = *this;
        result.box = inner;
        for (int i = 0; i < axis_count; ++i)
            result.offset += (inner.start[i] - box.start[i]) * strides[i] * element_bytes;
        return result;
    }

    bool is_packed(const Order& order) const {
        const Index packed = packed_strides(box.length, order);
        for (int i = 0; i < axis_count; ++i)
            if (box.length[i] > 1 && strides[i] != packed[i]) return false;
        return true;
    }

    int64_t span_bytes() const { return span(box.length, strides) * element_bytes; }
    std::byte* address(const Addresses& addresses) const { return addresses[buffer] + offset; }
};

inline View packed_view(Buffer buffer, const Box& box, const Order& order, int64_t element_bytes,
                        int64_t offset = 0) {
    return {buffer, box, packed_strides(box.length, order), element_bytes, offset};
}

} // namespace solfft::mpi
