#pragma once

#include "common/fftw_transform.h"
#include "common/workbench.h"
#include "support/arithmetic.h"
#include "support/parallel.h"

#include <algorithm>

namespace solfft {

/// Calls body(first, last) on all cores for pieces of 0 to `count`.
inline void in_pieces(int64_t count, const std::function<void(int64_t, int64_t)>& body) {
    constexpr int64_t piece = 1 << 18;
    parallel_for(ceil_div(count, piece),
                 [&](int64_t i) { body(i * piece, std::min(count, (i + 1) * piece)); });
}

/// The scalars of one side, paired with their places in the array that transform_packed takes.
class ScalarWalk {
public:
    ScalarWalk(const Problem& problem, Side side, int shift)
        : arrays_(arrays_of(problem, side, shift)), parts_(is_real(problem, side) ? 1 : 2),
          packed_count_(row_pitch(problem)) {
        if (problem.axes.empty()) levels_.push_back({.n = 1});
        size_t axis = 0;
        for (const auto [n, stride] : extents(problem, side)) {
            Level level{n, stride, levels_.empty() ? parts_ : packed_count_};
            int64_t whole = n;
            if (axis < problem.axes.size()) {
                const Dim& dim = problem.axes[axis];
                whole = whole_length(problem, axis++, side);
                const int64_t first =
                    ((side == Side::input ? dim.read : dim.written).first + whole) % whole;
                level.wrapped = std::max<int64_t>(0, first + n - whole);
                level.skipped = first - level.wrapped;
            }
            if (!levels_.empty()) packed_count_ *= whole;
            elements_ *= n;
            levels_.push_back(level);
        }
    }

    int64_t elements() const { return elements_; }
    int64_t count() const { return elements_ * parts_; }
    int64_t packed_count() const { return packed_count_; }
    int64_t allocation_bytes() const { return arrays_.bytes; }

    /// Calls body(byte offset, packed index) for the scalars of the elements `first` to `last`.
    template <class Body>
    void visit(int64_t first, int64_t last, Body body) const {
        const Level line = levels_[0];
        for (int64_t row = first / line.n; row * line.n < last; ++row) {
            const auto [start, packed_start] = row_start(row);
            const int64_t end = std::min(line.n, last - row * line.n);
            for (int64_t k = std::max<int64_t>(0, first - row * line.n); k < end; ++k) {
                const int64_t at = (start + k * line.stride) * arrays_.step;
                const int64_t index = packed_start + line.packed(k);
                body(at + arrays_.real, index);
                if (parts_ == 2) body(at + arrays_.imag, index + 1);
            }
        }
    }

    template <class Body>
    void visit_all(Body body) const {
        in_pieces(elements_, [&](int64_t first, int64_t last) { visit(first, last, body); });
    }

private:
    /// An axis or a loop. The array holds its first `wrapped` elements, and then skips some.
    struct Level {
        int64_t n, stride, packed_stride;
        int64_t wrapped = 0, skipped = 0;

        int64_t packed(int64_t k) const { return (k < wrapped ? k : k + skipped) * packed_stride; }
    };

    std::pair<int64_t, int64_t> row_start(int64_t row) const {
        int64_t start = 0;
        int64_t packed = 0;
        for (size_t d = 1; d < levels_.size(); row /= levels_[d++].n) {
            start += row % levels_[d].n * levels_[d].stride;
            packed += levels_[d].packed(row % levels_[d].n);
        }
        return {start, packed};
    }

    Arrays arrays_;
    std::vector<Level> levels_;
    int64_t parts_, packed_count_, elements_ = 1;
};

} // namespace solfft
