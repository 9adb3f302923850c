#include "kernel-generator/slab.h"

#include "kernel-generator/round.h"
#include "kernel-generator/target.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace solfft {
namespace {

constexpr int64_t slab_bytes = 2 * line_bytes; ///< of a row. Twice as many gain no more.

/// An axis that the array holds only in part, or out of order.
struct StoredAxis {
    Linear index;
    int64_t places;
    bool is_mirrored = false;    ///< its second half runs backwards
    bool is_interleaved = false; ///< through the gaps in the first
    bool is_shifted = false;
};

std::vector<StoredAxis> stored_axes(const Port& port) {
    std::vector<StoredAxis> axes;
    for (const Window& window : port.windows) {
        const auto falls = [](const Window::Piece& piece) { return piece.slope < 0; };
        axes.push_back({.index = window.index,
                        .places = window.count,
                        .is_mirrored = std::ranges::any_of(window.pieces, falls),
                        .is_interleaved = is_interleaved(window),
                        .is_shifted = window.pieces.empty() || window.pieces[0].shift != 0});
    }
    if (port.fold) {
        const auto& [index, length] = port.fold->axes.front();
        axes.push_back({.index = index, .places = length / 2 + 1, .is_mirrored = true});
    }
    return axes;
}

/// Whether all tiles have the same rows, and each dimension steps through them evenly.
bool has_whole_columns(const Port& port, const Schedule& schedule, int along) {
    if (!port.bounds.empty() || (port.fold && port.fold->axes.size() > 1)) return false;
    const std::vector<StoredAxis> axes = stored_axes(port);
    for (int dim = 0; dim < std::ssize(port.strides); ++dim) {
        if (dim != along && schedule.ranges[dim] % schedule.widths[dim] != 0) return false;
        bool is_free = dim == along || schedule.transformed[dim];
        for (const StoredAxis& axis : axes) {
            if (axis.index[dim] == 0) continue;
            const int64_t stride = weight_along(port.strides, axis.index) * axis.index[dim];
            if (!std::exchange(is_free, false) || port.strides[dim] != stride) return false;
        }
    }
    return true;
}

/// The places in a row, of the axis that has the columns.
int64_t row_length(const StoredAxis& axis, const Pass& pass, int along) {
    const int64_t columns = pass.lengths[along] * axis.index[along];
    if (axis.is_interleaved) return std::min(2 * columns, axis.places);
    if (!axis.is_mirrored) return std::min(columns, axis.places);
    int64_t length = axis.places; // the pass has only half of the columns
    for (const int64_t weight : axis.index)
        if (weight > axis.index[along]) length = std::min(length, weight);
    return length;
}

/// None if the tiles do not go through each row in order, from its start or from both its ends.
std::optional<Slab> lay_out(const Pass& pass, const Schedule& schedule, int along) {
    const Port& port = pass.load;
    const auto bytes = [&](int64_t scalars) {
        return in_users_bytes(scalars * scalar_bytes(port.precision), port);
    };
    Slab slab{.along = along, .byte_strides = byte_strides_of(port)};
    slab.row_bytes = pass.lengths[along] * slab.byte_strides[along];
    slab.run_bytes = schedule.widths[along] * slab.byte_strides[along];

    const std::vector<StoredAxis> axes = stored_axes(port);
    bool is_two_ended = false;
    for (const StoredAxis& axis : axes) {
        const int64_t step = bytes(weight_along(port.strides, axis.index));
        const int64_t length = axis.index[along] == 0 ? 1 : row_length(axis, pass, along);
        slab.rows.push_back({step * length, axis.places / length});
        if (axis.index[along] == 0) continue;
        if (axis.is_shifted && !axis.is_mirrored) return std::nullopt;
        slab.row_bytes = step * length;
        slab.ends = axis.is_mirrored && length < axis.places ? 2 : 1;
        is_two_ended = axis.is_interleaved;
    }
    if (is_two_ended != (schedule.two_ended == along)) return std::nullopt;

    for (const int dim : dims_by_stride(pass, port))
        if (dim != along &&
            std::ranges::all_of(axes, [&](const StoredAxis& a) { return a.index[dim] == 0; }))
            slab.rows.push_back({slab.byte_strides[dim], schedule.transformed[dim]
                                                             ? pass.lengths[dim]
                                                             : schedule.widths[dim]});
    if (port.imaginary == Imaginary::offset && !is_real_array(port) && port.imaginary_offset > 1)
        slab.rows.push_back({bytes(port.imaginary_offset), 2});
    std::ranges::sort(slab.rows, {}, &Slab::Rows::pitch);
    return slab;
}

/// What the tiles together have of a row, from each end.
int64_t covered_bytes(const Slab& slab, const Schedule& schedule) {
    return schedule.ranges[slab.along] * slab.byte_strides[slab.along];
}

/// What the distance between any two rows is a multiple of.
int64_t row_alignment(const Slab& slab, const Schedule& schedule) {
    int64_t alignment = slab.ends == 2 ? slab.row_bytes : 0;
    for (const auto [pitch, count] : slab.rows)
        if (count > 1) alignment = std::gcd(alignment, pitch);
    for (const int dim : schedule.block_order)
        if (dim != slab.along && schedule.tiles(dim) > 1)
            alignment = std::gcd(alignment, slab.byte_strides[dim]);
    return alignment;
}

/// Wider tiles gain nothing. Runs that share sectors with their neighbours gain for longer.
bool is_narrow(const Slab& slab, const Schedule& schedule) {
    const bool is_torn = row_alignment(slab, schedule) % sector_bytes != 0;
    return slab.run_bytes <= (is_torn ? slab_bytes : line_bytes);
}

/// Whether it stores complex columns that share sectors with the next tile's, and has no mirror to
/// work on meanwhile. Memory is then its limit, and more requests only slow it.
bool waits_for_torn_stores(const Pass& pass, const Schedule& schedule, int along) {
    const Port& port = pass.store;
    if (is_real_array(port) || count_stages<Mirror>(pass) > 0 || port.strides[along] > 2)
        return false;
    int64_t alignment = schedule.widths[along] * port.strides[along];
    for (const int dim : dims_by_stride(pass, port))
        if (dim != along) alignment = std::gcd(alignment, port.strides[dim]);
    return alignment * scalar_bytes(port.precision) % sector_bytes != 0;
}

Index start_of(const Slab& slab, const Index& row) {
    Index start;
    int64_t weight = 1;
    for (const auto [pitch, count] : slab.rows) {
        start = std::move(start) + row / weight % count * pitch;
        weight *= count;
    }
    return start;
}

} // namespace

int64_t Slab::row_count() const {
    int64_t count = 1;
    for (const Rows& nested : rows)
        count *= nested.count;
    return count;
}

std::optional<Slab> slab_of(const Pass& pass, const Schedule& schedule) {
    const std::vector<int>& order = schedule.block_order;
    if (order.empty()) return std::nullopt;
    const int along = order.front();
    const bool is_dense = pass.load.strides[along] == (has_adjacent_parts(pass.load) ? 2 : 1);
    if (schedule.tiles(along) == 1 || !is_dense || !has_whole_columns(pass.load, schedule, along) ||
        waits_for_torn_stores(pass, schedule, along))
        return std::nullopt;
    std::optional<Slab> slab = lay_out(pass, schedule, along);
    if (!slab || slab->tile_bytes() == 0 || !is_narrow(*slab, schedule) ||
        covered_bytes(*slab, schedule) > slab->row_bytes)
        return std::nullopt;
    slab->tiles = std::min(slab_bytes / slab->run_bytes, schedule.tiles(along));
    return slab;
}

void prefetch_rows(const Slab& slab, const Schedule& schedule, const Index& tile, Code& code,
                   Unit& unit) {
    unit.need(Helper::prefetch);
    unit.need(Helper::least);
    const Element corner = Geometry(schedule, tile, {}).corner();
    const Index column = *corner.whole[slab.along] / schedule.widths[slab.along];
    const Index slabs_before = column / slab.tiles;
    Index first_row;
    for (int dim = 0; dim < std::ssize(slab.byte_strides); ++dim)
        if (dim != slab.along)
            first_row = std::move(first_row) + *corner.whole[dim] * slab.byte_strides[dim];

    // The last slab may have fewer tiles, and its last tile fewer columns.
    const int64_t width = slab.tiles * slab.run_bytes;
    code.line("const int sharers = least({}, {});", slab.tiles,
              code.text(schedule.tiles(slab.along) - slabs_before * slab.tiles));
    code.line("const int last_byte = least({}, {});", width - 1,
              code.text(covered_bytes(slab, schedule) - 1 - slabs_before * width));

    // A line that the slab only reaches into is left to the next.
    const int64_t lines = ceil_div(width, line_bytes);
    const int64_t rows = slab.row_count();
    const Index item = Index::named("item", rows * slab.ends * lines);
    const std::string row =
        fmt::format("item / {} * sharers + {}", slab.ends * lines, code.text(column % slab.tiles));
    const std::string loop =
        fmt::format("for (int item = thread; {} < {}; item += {})", row, rows, schedule.threads);
    code.line("#pragma unroll 1");
    code.block(loop, [&] {
        const std::string in_slab =
            fmt::format("least({}, last_byte)", code.text(item % lines * line_bytes));
        const Index from_end = slabs_before * width + code.let_index(in_slab, width - 1);
        const Index is_far = item / lines % slab.ends;
        const Index in_row = from_end + is_far * (slab.row_bytes - 1) - is_far * from_end * 2;
        code.line("prefetch((const char*)in + {});",
                  code.text(first_row + start_of(slab, code.let_index(row, rows - 1)) + in_row));
    });
}

} // namespace solfft
