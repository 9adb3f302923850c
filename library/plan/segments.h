#pragma once

// Overlap-save: a circular convolution by a short filter is one of each segment of its input, where
// the segments overlap by the filter's length and the outputs that wrap round are dropped.

#include "plan/task.h"

namespace solfft {

/// How an axis that has a Dim::period is covered.
struct Segments {
    int64_t origin;  ///< where the first starts along the axis, which may be before 0
    int64_t overlap; ///< the outputs at the end of each that are of no use
    int64_t step;    ///< from one to the next; not positive if they are too short
    int64_t count;
};

Segments segments_of(const Problem& problem, size_t axis);

/// Those of one transform, along all the axes.
int64_t count_segments(const Problem& problem);

/// Where the filter's samples stand among the n points of an axis.
Range taps_of(const Problem& problem, size_t axis);

/// Has the root task read and write an axis by its segments. If there are several, it gets a loop.
void divide_into_segments(const Problem& problem, int axis, Task& task);

} // namespace solfft
