#pragma once

#include "kernel-generator/port.h"
#include "plan/problem.h"

namespace solfft {

using Pieces = std::vector<Window::Piece>;

/// The window of an array that holds this range of an axis of length `n`.
Window window_of(Range range, int64_t n, Linear index);

/// Makhoul's order: the even samples, then the odd ones backwards, times `odd_sign`.
Pieces evens_then_odds(int64_t n, double odd_sign = 1);

/// Where elements end up if `first` says where they go, and `second` where those places go.
Pieces composed(const Pieces& first, const Pieces& second);

/// Removes the window on the whole of `dim`, if the port has one.
std::optional<Window> take_window(Port& port, int dim);

/// Whether as_pairs joins the elements j and n - 1 - j, because a DCT has them side by side.
bool pairs_its_ends(const Port& real, int dim);

/// A real port as a complex one: of the `n` elements along `dim`, each even one is a real part. Its
/// imaginary part is the next element, or the one as far from the end.
Port as_pairs(Port real, int dim, int64_t n);

} // namespace solfft
