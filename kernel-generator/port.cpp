#include "kernel-generator/port.h"

#include "support/arithmetic.h"

#include <algorithm>

namespace solfft {
namespace {

int first_dim(const Linear& index) {
    return static_cast<int>(std::ranges::find_if(index, [](int64_t w) { return w != 0; }) -
                            index.begin());
}

bool is_joint(const Window::Piece& piece) { return piece.part == Part::both; }

/// It is empty if no piece has that part, as when no wanted output depends on the input.
Window::Piece longest_piece(const Window& window, Part part) {
    Window::Piece longest{0, 0};
    for (const Window::Piece& piece : window.pieces)
        if ((is_joint(piece) || piece.part == part) &&
            piece.to - piece.from > longest.to - longest.from)
            longest = piece;
    return longest;
}

/// Whether a window's neighbours are ever moved as one, and then always from an even place.
bool keeps_pairs(const Window& window) {
    return !window.holds_parts ||
           (std::ranges::any_of(window.pieces, is_joint) &&
            std::ranges::none_of(window.pieces, [&](const Window::Piece& piece) {
                return is_joint(piece) && piece.shift % 2 != 0;
            }));
}

} // namespace

int64_t stride_rank(const Port& port, int dim) {
    return port.strides[dim] == 0 ? INT64_MAX / INT32_MAX : port.strides[dim];
}

int64_t weight_along(const Linear& weights, const Linear& index) {
    const int dim = first_dim(index);
    return weights[dim] / index[dim];
}

int64_t last_index(const Linear& index, const std::vector<int64_t>& lengths) {
    int64_t last = 0;
    for (size_t dim = 0; dim < lengths.size(); ++dim)
        last += (lengths[dim] - 1) * index[dim];
    return last;
}

std::optional<int> whole_dim(const Window& window) {
    if (std::ranges::count(window.index, 0) + 1 < std::ssize(window.index)) return std::nullopt;
    return first_dim(window.index);
}

std::pair<int64_t, int64_t> interior_of(const Window& window) {
    const Window::Piece real = longest_piece(window, Part::real);
    const Window::Piece imaginary = longest_piece(window, Part::imaginary);
    return {std::max(real.from, imaginary.from), std::min(real.to, imaginary.to)};
}

bool is_real_array(const Port& port) {
    return port.imaginary == Imaginary::absent ||
           std::ranges::any_of(port.windows, &Window::holds_parts);
}

bool places_each_part(const Port& port) {
    return is_real_array(port) && std::ranges::none_of(port.windows, [](const Window& window) {
               return window.holds_parts && std::ranges::any_of(window.pieces, is_joint);
           });
}

bool is_interleaved(const Window& window) {
    return std::ranges::any_of(
        window.pieces, [](const Window::Piece& piece) { return std::abs(piece.slope) == 2; });
}

bool is_interleaved(const Port& port) {
    return std::ranges::any_of(port.windows, [](const Window& w) { return is_interleaved(w); });
}

bool has_opposed_parts(const Window& window) {
    return is_interleaved(window) && window.pieces.size() == 2 &&
           window.pieces[0].part == Part::real && window.pieces[1].part == Part::imaginary;
}

bool has_adjacent_parts(const Port& port) {
    return port.imaginary == Imaginary::offset && port.imaginary_offset == 1;
}

bool holds_pairs(const Port& port, const std::vector<int64_t>& lengths) {
    for (size_t dim = 0; dim < lengths.size(); ++dim)
        if (lengths[dim] > 1 && port.strides[dim] % 2 != 0) return false;
    return has_adjacent_parts(port) && std::ranges::all_of(port.windows, keeps_pairs);
}

int64_t span_bytes(const Port& port, const std::vector<int64_t>& lengths) {
    int64_t last =
        port.imaginary == Imaginary::offset && !is_real_array(port) ? port.imaginary_offset : 0;
    for (size_t dim = 0; dim < lengths.size(); ++dim)
        if (std::ranges::all_of(port.windows, [&](const Window& w) { return w.index[dim] == 0; }))
            last += (lengths[dim] - 1) * port.strides[dim];
    for (const Window& window : port.windows)
        last += (window.count - 1) * weight_along(port.strides, window.index);
    return (last + 1) * scalar_bytes(port.precision);
}

int64_t moved_bytes(const Port& port, const std::vector<int64_t>& lengths) {
    const int64_t parts = port.imaginary == Imaginary::absent ? 1 : 2;
    const int64_t dense = product(lengths) * parts * scalar_bytes(port.precision);
    return port.imaginary == Imaginary::plane ? dense : std::min(dense, span_bytes(port, lengths));
}

int64_t in_users_bytes(int64_t bytes, const Port& port) {
    if (!port.function) return bytes;
    const int64_t element = scalar_bytes(port.precision) * (is_real_array(port) ? 1 : 2);
    return bytes / element * port.function->element_bytes;
}

Linear byte_strides_of(const Port& port) {
    Linear strides = port.strides;
    for (int64_t& stride : strides)
        stride = in_users_bytes(stride * scalar_bytes(port.precision), port);
    return strides;
}

std::vector<Linear*> linears_of(Port& port) {
    std::vector<Linear*> all{&port.strides};
    for (Bound& bound : port.bounds)
        all.push_back(&bound.index);
    if (port.fold)
        for (Fold::Axis& axis : port.fold->axes)
            all.push_back(&axis.index);
    for (Window& window : port.windows)
        all.push_back(&window.index);
    if (auto& function = port.function)
        all.insert(all.end(), {&function->offset, &function->index, &function->batch});
    return all;
}

} // namespace solfft
