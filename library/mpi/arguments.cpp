#include "mpi/arguments.h"

#include "api/boundary.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace solfft::mpi {
namespace {

/// solfft's own limit, which leaves room in 64 bits to count bytes.
constexpr double most_elements = 0x1p52;

solfft_kind read_kind(solfft_kind kind) {
    if (kind >= SOLFFT_C2C_FORWARD && kind <= SOLFFT_C2R) return kind;
    if (kind < 0 || kind > SOLFFT_REAL_CORRELATION)
        throw Error(Status::invalid_argument, "kind is {}, but it must be c2c, r2c or c2r",
                    static_cast<int>(kind));
    throw Error(Status::unsupported, "kind is {}, but over MPI it must be c2c, r2c or c2r",
                kind <= SOLFFT_DST_IV ? "a DCT or DST" : "a convolution or correlation");
}

Box read_box(const solfft_mpi_box* given, const char* name, const Terms& terms, bool real) {
    non_null(given, name);
    const Index grid = terms.grid(real);
    const int first = axis_count - terms.dimensions;
    for (int i = 0; i < terms.dimensions; ++i)
        non_negative(given->length[i], fmt::format("{}->length[{}]", name, i));
    if (std::count(given->length, given->length + terms.dimensions, 0) > 0) return {};

    Box box{.length = grid};
    for (int i = 0; i < terms.dimensions; ++i) {
        const int64_t start = box.start[first + i] = given->start[i];
        const int64_t length = box.length[first + i] = given->length[i];
        if (start < 0 || length > grid[first + i] - start)
            throw Error(Status::invalid_argument,
                        "on axis {} the {} box has start {} and length {}, but must lie within "
                        "[0, {}){}",
                        i, name, start, length, grid[first + i],
                        grid[first + i] == terms.lengths[first + i]
                            ? ""
                            : ": the complex side of a real transform has n / 2 + 1 elements");
    }
    return box;
}

void check_layout(const Holding& array, const char* name, int dimensions) {
    const auto stride_name = [&](int axis) {
        return axis == 0
                   ? fmt::format("the {} distance", name)
                   : fmt::format("the {} stride of axis {}", name, axis - axis_count + dimensions);
    };
    Order order = row_major;
    std::ranges::sort(order, {}, [&](int axis) { return array.strides[axis]; });
    double reach = 1;
    for (const int axis : order) {
        const int64_t stride = non_negative(array.strides[axis], stride_name(axis));
        const int64_t length = array.box.length[axis];
        if (length > 1 && stride < reach)
            throw Error(Status::invalid_argument,
                        "{} is {}, but must be at least {} to clear the smaller strides",
                        stride_name(axis), stride, static_cast<int64_t>(reach));
        reach += static_cast<double>(length - 1) * stride;
        if (reach > most_elements || stride > most_elements)
            throw Error(Status::invalid_argument,
                        "{} is {}, which overflows the limit of 2^52 elements", stride_name(axis),
                        stride);
    }
}

Holding read_holding(const solfft_mpi_box* given, const solfft_mpi_description::Layout& layout,
                     const char* name, const Terms& terms, bool real) {
    if (!layout.strides.empty() && std::ssize(layout.strides) != terms.dimensions)
        throw Error(Status::invalid_argument,
                    "dimensions is {}, but the description's layout has {}", terms.dimensions,
                    layout.strides.size());
    Holding array{read_box(given, name, terms, real)};
    if (is_empty(array.box)) return array;
    if (layout.strides.empty()) {
        Index room = array.box.length;
        if (real && terms.in_place && room[last_axis] == terms.lengths[last_axis])
            room[last_axis] = 2 * terms.grid(false)[last_axis];
        array.strides = packed_strides(room);
    } else {
        array.strides[0] = layout.distance;
        std::ranges::copy_backward(layout.strides, array.strides.end());
        check_layout(array, name, terms.dimensions);
    }
    return array;
}

} // namespace

int read_dimensions(int dimensions) {
    if (dimensions != 2 && dimensions != 3)
        throw Error(Status::invalid_argument, "dimensions is {}, but it must be 2 or 3",
                    dimensions);
    return dimensions;
}

Index read_lengths(int dimensions, const int64_t* lengths, int64_t batch) {
    if (batch < 1)
        throw Error(Status::invalid_argument, "batch is {}, but it must be at least 1", batch);
    Index grid = {batch, 1, 1, 1};
    auto elements = static_cast<double>(batch);
    for (int i = 0, count = read_dimensions(dimensions); i < count; ++i) {
        const int64_t n = grid[axis_count - count + i] = non_null(lengths, "lengths")[i];
        if (n < 1)
            throw Error(Status::invalid_argument,
                        "the length of axis {} is {}, but it must be at least 1", i, n);
        elements *= n;
    }
    if (elements > most_elements)
        throw Error(Status::invalid_argument,
                    "the lengths and the batch multiply to {:.3g}, over the limit of 2^52",
                    elements);
    return grid;
}

Request read_request(solfft_kind kind, solfft_precision precision, solfft_placement placement,
                     int dimensions, const int64_t* lengths, int64_t batch,
                     const solfft_mpi_box* input, const solfft_mpi_box* output,
                     const solfft_mpi_description& description) {
    Terms terms = description.terms;
    terms.kind = read_kind(kind);
    if (!meaning_of(precision, "precision", {true, true, false, false}))
        throw Error(Status::unsupported,
                    "precision is a 16-bit format, but it must be single or double");
    terms.precision = precision;
    terms.in_place = meaning_of(placement, "placement", {false, true});
    terms.dimensions = dimensions;
    terms.lengths = read_lengths(dimensions, lengths, batch);
    if (!(std::abs(terms.scale) <= (precision == SOLFFT_DOUBLE ? DBL_MAX : FLT_MAX)))
        throw Error(Status::invalid_argument, "scale is {}, but it must be finite", terms.scale);
    return {terms, read_holding(input, description.input, "input", terms, kind == SOLFFT_R2C),
            read_holding(output, description.output, "output", terms, kind == SOLFFT_C2R)};
}

} // namespace solfft::mpi
