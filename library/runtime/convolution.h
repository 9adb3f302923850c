#pragma once

#include "plan/plan.h"

namespace solfft {

/// Which part of a convolution is wanted. The last three are SciPy's, and linear.
enum class Mode { circular, full, same, valid };

/// The circular convolution, with padding, that gives this part. The axes of `problem` must have
/// the signal's lengths and the filter's taps. Strides are left as they are.
Problem with_mode(Problem problem, Mode mode);

/// The two halves of a convolution whose filter is given as samples.
struct FilterAndConvolution {
    Problem filter;      ///< from the samples to a dense spectrum
    Problem convolution; ///< by that spectrum
};
FilterAndConvolution split_off_filter(const Problem& problem);

/// The bytes at the start of the work buffer that hold the result of `filter`.
int64_t room_for_spectrum(const Problem& filter);

/// One plan for `problem` from those of its halves, which take turns in the rest of that buffer.
Plan joined(const Problem& problem, Plan filter, Plan convolution);

} // namespace solfft
