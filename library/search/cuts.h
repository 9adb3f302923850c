#pragma once

#include "kernel-generator/target.h"
#include "plan/recipe.h"
#include "plan/task.h"

namespace solfft {

/// A cut that sets one pass apart from the rest of a task.
struct LikelyCut {
    Cut cut;
    bool sets_apart_first; ///< else the single pass is the last
    double tile_bytes;     ///< the largest tile that a pass would need, to have runs of 64 bytes
};

/// The cuts that could finish a task in exactly `passes`, those with the smallest tiles first.
std::vector<LikelyCut> likely_cuts(const Task& task, int passes, const Target& target);

/// Up to `count` cuts that could finish a task within one cluster, the likeliest first.
std::vector<Cut> cluster_cuts(const Task& task, size_t count, const Target& target);

/// For a DCT or DST, each of its other axes as the first. A slow axis then has neighbouring threads
/// on neighbouring reals, and an even one spares the zeros of an odd row. Other orders gain little.
std::vector<Reorder> likely_orders(const Task& task);

/// The cut that sets apart the fastest axis, whole.
Cut cut_off_fastest_axis(const Task& task);

/// For a task with one axis: rules that lead to a plan whatever the factors of its length are.
std::vector<Rule> rules_for_any_length(const Task& task);

/// Of one of its transforms, on the complex side.
int64_t transform_bytes(const Task& task);

/// Of all its transforms, on the complex side.
int64_t batch_bytes(const Task& task);

/// The most points that a thread can hold in a radix step, and still leave room for other blocks.
int largest_usual_radix(const Task& task);

/// The place among the task's axes of its input's fastest dimension, unless that is a loop.
std::optional<size_t> position_of_rows(const Task& task);

} // namespace solfft
