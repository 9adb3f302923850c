#include "plan/groups.h"

#include "kernel-generator/target.h"

#include <algorithm>

namespace solfft {
namespace {

/// Whether a tile would take a loop's steps as its columns.
bool makes_runs(const Task& task, const Port& port, int loop) {
    const int64_t stride = stride_rank(port, loop);
    return stride * scalar_bytes(port.precision) < line_bytes ||
           std::ranges::all_of(task.axes, [&](int axis) { return stride < port.strides[axis]; });
}

/// Whether all its steps read the same input, or the same filter of the user's.
bool rereads(const Task& task, int loop) {
    const auto* filter = task.filter ? std::get_if<Filter>(&*task.filter) : nullptr;
    return task.in.port.strides[loop] == 0 || (filter && filter->port.strides[loop] == 0);
}

} // namespace

std::vector<int> choose_group_loops(Task& task) {
    std::vector<bool> is_loop(task.lengths.size(), true);
    for (const int axis : task.axes)
        is_loop[axis] = false;
    join_loops(task.lengths, is_loop, linears_of(task));

    std::vector<int> loops;
    for (int dim = 0; dim < std::ssize(task.lengths); ++dim)
        if (is_loop[dim] && task.lengths[dim] > 1) loops.push_back(dim);
    if (loops.empty()) return loops;
    const Linear& strides = task.out.port.strides;
    const int slowest = std::ranges::max(loops, {}, [&](int loop) { return strides[loop]; });
    std::erase_if(loops, [&](int loop) {
        return loop != slowest &&
               (makes_runs(task, task.in.port, loop) || makes_runs(task, task.out.port, loop));
    });

    // What is read again should still be in L2. So such loops lead, the shortest first.
    std::ranges::stable_sort(loops, {}, [&](int loop) {
        return rereads(task, loop) ? std::pair(0, task.lengths[loop]) : std::pair(1, strides[loop]);
    });
    return loops;
}

} // namespace solfft
