#include "plan/windows.h"

#include <algorithm>

namespace solfft {
namespace {

/// The least integer that is not below a / b, whatever their signs.
int64_t ceiling(int64_t a, int64_t b) { return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0); }

/// The pieces of pairs whose imaginary part has an index `gap` above that of the real one. They
/// are moved as one wherever both are in the same piece, and as far apart as their indices.
Pieces paired(const Pieces& pieces, int64_t gap, bool may_join) {
    Pieces result;
    for (const Window::Piece& piece : pieces) {
        Window::Piece real = piece;
        Window::Piece imaginary = piece;
        real.part = Part::real;
        imaginary.part = Part::imaginary;
        imaginary.from -= gap;
        imaginary.to -= gap;
        imaginary.shift += piece.slope * gap;
        if (may_join && piece.slope == 1 && real.from < imaginary.to) {
            result.push_back(piece);
            result.back().to = imaginary.to;
            std::swap(real.from, imaginary.to);
        }
        result.insert(result.end(), {real, imaginary});
    }
    return result;
}

/// The pieces of pairs whose imaginary part is as far from the end as the real one from the start.
Pieces paired_from_both_ends(const Pieces& pieces, int64_t n) {
    Pieces result = composed({{0, n, 1, 0, Part::real}}, pieces);
    std::ranges::copy(composed({{0, n, -1, n - 1, Part::imaginary}}, pieces),
                      std::back_inserter(result));
    return result;
}

/// For pairs whose index is always even. Two parts that end together then have the same guard,
/// without which a compiler does not join a function's two accesses.
void keep_to_even_indices(Pieces& pieces) {
    for (Window::Piece& piece : pieces) {
        piece.from = 2 * ceiling(piece.from, 2);
        piece.to = 2 * ceiling(piece.to, 2);
    }
    std::erase_if(pieces, [](const Window::Piece& piece) { return piece.from >= piece.to; });
}

} // namespace

Window window_of(Range range, int64_t n, Linear index) {
    const int64_t wrapped = std::max<int64_t>(0, range.first + range.count - n);
    Window window{std::move(index),
                  {{range.first, range.first + range.count - wrapped, 1, wrapped - range.first}},
                  range.count};
    if (wrapped > 0) window.pieces.push_back({0, wrapped});
    window.is_range = true;
    return window;
}

Pieces evens_then_odds(int64_t n, double odd_sign) {
    return {{0, (n + 1) / 2, 2, 0}, {(n + 1) / 2, n, -2, 2 * n - 1, Part::both, odd_sign}};
}

Pieces composed(const Pieces& first, const Pieces& second) {
    Pieces result;
    for (const Window::Piece& a : first)
        for (const Window::Piece& b : second) {
            const bool rises = a.slope > 0;
            const int64_t from = ceiling((rises ? b.from : b.to - 1) - a.shift, a.slope);
            const int64_t to = ceiling((rises ? b.to : b.from - 1) - a.shift, a.slope);
            if (std::max(from, a.from) < std::min(to, a.to))
                result.push_back({std::max(from, a.from), std::min(to, a.to), a.slope * b.slope,
                                  b.slope * a.shift + b.shift, a.part, a.factor * b.factor});
        }
    return result;
}

std::optional<Window> take_window(Port& port, int dim) {
    const auto found = std::ranges::find(port.windows, std::optional(dim), whole_dim);
    if (found == port.windows.end()) return std::nullopt;
    Window window = std::move(*found);
    port.windows.erase(found);
    return window;
}

bool pairs_its_ends(const Port& real, int dim) {
    const auto window = std::ranges::find(real.windows, std::optional(dim), whole_dim);
    return window != real.windows.end() && is_interleaved(*window);
}

Port as_pairs(Port real, int dim, int64_t n) {
    const bool reflected = pairs_its_ends(real, dim);
    auto window =
        std::ranges::find_if(real.windows, [&](const Window& w) { return w.index[dim] != 0; });
    // A function is called for each part, which takes a window to tell them apart.
    if (real.function && window == real.windows.end()) {
        Linear index(real.strides.size());
        index[dim] = 1;
        window = real.windows.insert(window, window_of({0, n}, n, index));
    }
    bool may_join = !real.function;
    for (Bound& bound : real.bounds)
        if (const int64_t gap = bound.index[dim]; gap != 0 && bound.limit % (2 * gap) != 0) {
            bound.imaginary_gap = gap;
            may_join = false;
        }
    real.imaginary = Imaginary::offset;
    real.imaginary_offset = real.strides[dim];
    if (window != real.windows.end()) {
        window->pieces = reflected ? paired_from_both_ends(window->pieces, n)
                                   : paired(window->pieces, window->index[dim], may_join);
        window->holds_parts = true;
        window->is_range = false;
        const auto is_odd = [](int64_t weight) { return weight % 2 != 0; };
        Linear others = window->index;
        others[dim] = 0;
        if (std::ranges::none_of(others, is_odd)) keep_to_even_indices(window->pieces);
    }
    for (Linear* weights : linears_of(real))
        (*weights)[dim] *= 2;
    return real;
}

} // namespace solfft
