// Random problems, for use inside rc::check.
#pragma once

#include "plan/problem.h"

namespace solfft {

/// Both ends are included. It shrinks towards `least`.
int64_t draw(int64_t least, int64_t most);

bool one_in(int n);

/// All but its strides.
Problem draw_problem(Kind kind, int64_t max_points);

void draw_layout(Problem& problem);

/// With its layout, and with ranges, a filter, symmetries or functions.
Problem draw_fused_problem(int64_t max_points, int functions_one_in = 5);

/// With its layout and at least one loop, and perhaps with ranges or functions.
Problem draw_convolution_by_samples(int64_t max_points);

/// Such a convolution, and the same in segments of random lengths along some of its axes.
std::pair<Problem, Problem> draw_segmented_convolution(int64_t max_points);

/// As programs have them: mostly packed and of fast lengths, with a batch of about so many points.
Problem draw_usual_problem(int64_t max_points, int64_t batch_points);

/// Packed, with one or two smooth lengths and a function at each end whose sweep may loop. Half are
/// DCTs or DSTs.
Problem draw_problem_with_long_functions(int64_t max_points);

} // namespace solfft
