#include "plan/problem.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <span>
#include <string>

namespace solfft {
namespace {

constexpr size_t max_axes = 8;
constexpr size_t max_loops = 8;
constexpr int64_t max_element_bytes = 256;
/// Leaves room in 64 bits for the element size and for Bluestein's padding.
constexpr int64_t max_elements = int64_t{1} << 52;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(Status::invalid_argument, format, std::forward<Args>(args)...);
}

std::string_view name_of(Side side) { return side == Side::input ? "input" : "output"; }

/// Names an entry of extents() as users count them, from the slowest axis.
std::string dim_name(const Problem& problem, size_t i) {
    const size_t rank = problem.axes.size();
    return i < rank ? fmt::format("axis {}", rank - 1 - i) : fmt::format("batch loop {}", i - rank);
}

/// An unknown whole number from `least` to `most`, times `stride`.
struct Term {
    int64_t stride, least, most;
    bool tells_apart = true; ///< two elements differ if this unknown is not zero
};

/// Finds whether terms can sum to zero while one that tells elements apart is not zero. Largest
/// strides go first, so where each stride clears all the smaller ones there is one case to try.
class CollisionSearch {
public:
    explicit CollisionSearch(std::vector<Term> terms) : terms_(std::move(terms)) {
        std::ranges::sort(terms_, std::greater{}, &Term::stride);
    }

    bool found() { return search(terms_, 0, false); }

private:
    bool search(std::span<const Term> terms, int64_t sum, bool apart) {
        if (!apart && std::ranges::none_of(terms, &Term::tells_apart)) return false;
        if (terms.empty()) return sum == 0;
        const Term& term = terms.front();
        int64_t least = sum;
        int64_t most = sum;
        for (const Term& rest : terms.subspan(1)) {
            least += rest.least * rest.stride;
            most += rest.most * rest.stride;
        }
        const int64_t last = std::min(term.most, -least / term.stride);
        for (int64_t x = std::max(term.least, -most / term.stride); x <= last; ++x) {
            if (--steps_left_ < 0)
                refuse("the strides interleave too finely to rule out an overlap; make each "
                       "stride at least the next smaller one times its length");
            if (search(terms.subspan(1), sum + x * term.stride,
                       apart || (term.tells_apart && x != 0)))
                return true;
        }
        return false;
    }

    std::vector<Term> terms_;
    int64_t steps_left_ = 1 << 24;
};

/// The differences between the addresses of two elements, in units of 1 / `scale` of a stride.
std::vector<Term> differences(std::span<const Extent> dims, int64_t scale = 1) {
    std::vector<Term> terms;
    for (const auto [n, stride] : dims)
        if (n > 1) terms.push_back({stride * scale, 1 - n, n - 1});
    return terms;
}

void check_kind(const Problem& problem) {
    if (problem.axes.empty()) refuse("rank is 0, but a transform needs at least one axis");
    if (problem.kind == Kind::r2c && problem.sign != Sign::forward)
        refuse("the direction is backward, but r2c is always forward; c2r is its inverse");
    if (problem.kind == Kind::c2r && problem.sign != Sign::backward)
        refuse("the direction is forward, but c2r is always backward; r2c is its inverse");
    if (problem.sign == Sign::backward && (problem.kind == Kind::r2r || is_convolution(problem)))
        refuse("the direction is backward, but only a complex transform has that choice");
    for (const Side side : {Side::input, Side::output}) {
        const bool input = side == Side::input;
        if (!(input ? problem.planar_input : problem.planar_output)) continue;
        if (is_real(problem, side)) refuse("the {} is real, so it cannot be planar", name_of(side));
        if (has_function(problem, side))
            refuse("the {} has a function, which gets one pointer, so it cannot be planar",
                   name_of(side));
    }
    if (!(std::abs(problem.scale) <= (problem.precision == Precision::f64 ? DBL_MAX : FLT_MAX)))
        refuse("scale is {}, but it must be finite in the transform's precision", problem.scale);
}

void check_function(const Problem& problem, Side side) {
    const int64_t bytes = function_element_bytes(problem, side);
    if (bytes < 0 || bytes > max_element_bytes)
        refuse("an element of the {} has {} bytes, but it must have 0 to {}", name_of(side), bytes,
               max_element_bytes);
    if (problem.in_place && has_function(problem, side) && bytes != element_bytes(problem, side))
        refuse(
            "in place, an element of the {} must keep its {} bytes, but its function has {}; run "
            "out of place",
            name_of(side), element_bytes(problem, side), bytes);
}

void check_lengths(const Problem& problem) {
    double elements = 1;
    for (size_t i = 0; i < problem.axes.size() + problem.loops.size(); ++i) {
        const bool is_axis = i < problem.axes.size();
        const int64_t n = is_axis ? problem.axes[i].n : problem.loops[i - problem.axes.size()].n;
        if (n < (is_axis ? 1 : 0))
            refuse("the length of {} is {}, but it must be at least {}", dim_name(problem, i), n,
                   is_axis ? 1 : 0);
        elements *= std::max(1.0, static_cast<double>(n));
    }
    if (elements > max_elements)
        refuse("the lengths and the batch multiply to {:.3g} elements, which overflows the limit "
               "of 2^52",
               elements);
}

void check_range(const Problem& problem, size_t axis, Side side) {
    const auto [first, count] =
        side == Side::input ? problem.axes[axis].read : problem.axes[axis].written;
    const int64_t n = whole_length(problem, axis, side);
    const bool may_wrap = axis > 0 || !is_halved(problem) || is_real(problem, side);
    if (count < 0 || count > n || first <= -n || first >= n)
        refuse("the {} range of {} is {} elements from {}, but the axis has {}", name_of(side),
               dim_name(problem, axis), count, first, n);
    if (!may_wrap && (first < 0 || first + count > n))
        refuse("the {} range of {} is {} elements from {}, but a halved axis has 0 to {} and "
               "does not wrap round",
               name_of(side), dim_name(problem, axis), count, first, n - 1);
}

void check_axis(const Problem& problem, size_t i) {
    const Dim& axis = problem.axes[i];
    check_range(problem, i, Side::input);
    check_range(problem, i, Side::output);
    if ((axis.symmetry != Symmetry::none) != (problem.kind == Kind::r2r))
        refuse("the kinds of the plan and of {} must both be a DCT or DST, or neither",
               dim_name(problem, i));
    if (axis.symmetry == Symmetry::dct1 && axis.n < 2)
        refuse("the length of {} is 1, but a DCT-I needs at least 2", dim_name(problem, i));
    if (is_convolution(problem) && problem.filter == FilterForm::samples &&
        (axis.taps < 1 || axis.taps > axis.n))
        refuse("the filter has {} samples along {}, but a circular convolution takes 1 to {}",
               axis.taps, dim_name(problem, i), axis.n);
}

void check_strides(const Problem& problem, const std::vector<Extent>& dims,
                   std::string_view array) {
    double span = 0;
    for (size_t i = 0; i < dims.size(); ++i) {
        const auto [n, stride] = dims[i];
        if (stride < 0)
            refuse("the {} stride of {} is {}, but negative strides are not supported", array,
                   dim_name(problem, i), stride);
        span += static_cast<double>(std::max<int64_t>(n - 1, 0)) * static_cast<double>(stride);
        if (span > max_elements || stride > max_elements)
            refuse("the {} stride of {} is {}, which overflows the limit of 2^52 elements", array,
                   dim_name(problem, i), stride);
    }
}

void check_rank(const Problem& problem) {
    const Problem simplest = canonical(problem);
    if (simplest.axes.size() > max_axes)
        refuse("rank is {}, but at most {} axes can be transformed", problem.axes.size(), max_axes);
    if (simplest.loops.size() > max_loops)
        refuse("there are {} batch loops, but at most {} are supported", problem.loops.size(),
               max_loops);
}

/// In place, an axis takes the room of whichever side holds more of it.
std::vector<Extent> room_of(const Problem& problem, Side side) {
    std::vector<Extent> dims = extents(problem, side);
    const std::vector<Extent> other =
        extents(problem, side == Side::input ? Side::output : Side::input);
    for (size_t i = changes_type(problem) ? 1 : 0; i < dims.size() && problem.in_place; ++i)
        dims[i].n = std::max(dims[i].n, other[i].n);
    return dims;
}

void check_no_overlap(const Problem& problem, Side side) {
    const std::vector<Extent> dims = room_of(problem, side);
    const std::vector<Term> terms = differences(dims);
    if (std::ranges::count(terms, 0, &Term::stride) == 0 && !CollisionSearch(terms).found()) return;
    std::vector<std::string> parts;
    for (size_t i = 0; i < dims.size(); ++i)
        if (dims[i].n > 1)
            parts.push_back(fmt::format("{} has {} elements {} apart", dim_name(problem, i),
                                        dims[i].n, dims[i].stride));
    refuse("the {} strides make elements overlap: {}", name_of(side), fmt::join(parts, ", "));
}

/// A block overwrites only what it has read itself, so each row must stay where it is.
void check_rows_stay(const Problem& problem) {
    if (!changes_type(problem) && problem.planar_input != problem.planar_output)
        refuse("in place, the input and the output must both be planar or both interleaved");
    if (changes_type(problem) && (problem.planar_input || problem.planar_output))
        refuse("in place, the complex side of a real transform cannot be planar");
    const std::vector<Extent> in = room_of(problem, Side::input);
    const std::vector<Extent> out = room_of(problem, Side::output);
    for (size_t i = changes_type(problem) ? 1 : 0; i < in.size(); ++i) {
        const int64_t in_bytes = in[i].stride * element_bytes(problem, Side::input);
        const int64_t out_bytes = out[i].stride * element_bytes(problem, Side::output);
        if (in[i].n > 1 && in_bytes != out_bytes)
            refuse("in place, {} must step equally far on both sides, but its input stride {} is "
                   "{} bytes and its output stride {} is {} bytes; change one or run out of place",
                   dim_name(problem, i), in[i].stride, in_bytes, out[i].stride, out_bytes);
    }
}

void check_rows_apart(const Problem& problem) {
    const bool forward = problem.kind == Kind::r2c;
    const Extent real = room_of(problem, forward ? Side::input : Side::output).front();
    const std::vector<Extent> complex = room_of(problem, forward ? Side::output : Side::input);

    // The address of a real number in one row less that of a complex part in another, in scalars.
    std::vector<Term> terms = differences(std::span(complex).subspan(1), 2);
    terms.push_back({1, -1, 0, false});
    if (real.n > 1 && real.stride == 2 * complex[0].stride) {
        terms.push_back({real.stride, 1 - complex[0].n, real.n - 1, false}); // both, in one step
    } else if (real.n > 1) {
        terms.push_back({real.stride, 0, real.n - 1, false});
        terms.push_back({2 * complex[0].stride, 1 - complex[0].n, 0, false});
    }
    if (CollisionSearch(terms).found())
        refuse("in place, rows of {} real numbers with stride {} overlap other rows of {} complex "
               "numbers with stride {}; move the rows further apart or run out of place",
               real.n, real.stride, complex[0].n, complex[0].stride);
}

} // namespace

void validate(const Problem& problem) {
    check_kind(problem);
    check_lengths(problem);
    for (size_t axis = 0; axis < problem.axes.size(); ++axis)
        check_axis(problem, axis);
    for (const Side side : {Side::input, Side::output}) {
        check_function(problem, side);
        check_strides(problem, extents(problem, side), name_of(side));
    }
    if (is_convolution(problem)) check_strides(problem, filter_extents(problem), "filter");
    if (batch(problem) == 0) return;
    check_rank(problem);
    check_no_overlap(problem, Side::output);
    if (!problem.in_place) return;
    check_rows_stay(problem);
    check_no_overlap(problem, Side::input);
    if (changes_type(problem)) check_rows_apart(problem);
}

} // namespace solfft
