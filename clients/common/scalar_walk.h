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
        if (problem.axes.empty()) levels_.push_back({Held(1)});
        size_t axis = 0;
        for (const auto [n, stride] : extents(problem, side)) {
            const Held held = axis < problem.axes.size() ? Held(problem, axis++, side) : Held(n);
            levels_.push_back({held, stride, levels_.empty() ? parts_ : packed_count_});
            if (levels_.size() > 1) packed_count_ *= held.length;
            elements_ *= n;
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
        for (int64_t row = first / line.count; row * line.count < last; ++row) {
            const auto [start, packed_start] = row_start(row);
            const int64_t end = std::min(line.count, last - row * line.count);
            for (int64_t k = std::max<int64_t>(0, first - row * line.count); k < end; ++k) {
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
    /// An axis or a loop.
    struct Level : Held {
        int64_t stride, packed_stride;

        int64_t packed(int64_t k) const { return in_axis(k) * packed_stride; }
    };

    std::pair<int64_t, int64_t> row_start(int64_t row) const {
        int64_t start = 0;
        int64_t packed = 0;
        for (size_t d = 1; d < levels_.size(); row /= levels_[d++].count) {
            start += row % levels_[d].count * levels_[d].stride;
            packed += levels_[d].packed(row % levels_[d].count);
        }
        return {start, packed};
    }

    Arrays arrays_;
    std::vector<Level> levels_;
    int64_t parts_, packed_count_, elements_ = 1;
};

} // namespace solfft
