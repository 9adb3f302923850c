#include "kernel-generator/vector/vector_schedule.h"

#include "support/arithmetic.h"

#include <algorithm>

namespace solfft {
namespace {

/// The elements of a butterfly must not all fall in the same few sets of L1.
LdsLayout layout_for_cache(const Schedule& schedule, int64_t vector_bytes) {
    constexpr int64_t bad_stride = 16 * cpu_line_bytes;
    LdsLayout layout = dense_layout(schedule);
    // A sweep that counts coordinates, not digits, would have to divide to step over padding.
    if (layout.size == 0 || std::ranges::any_of(schedule.sweeps, [](const Sweep& sweep) {
            return sweep.mirror || sweep.order;
        }))
        return layout;
    layout.size = 1;
    for (const int digit : schedule.lds_order) {
        if (layout.size * vector_bytes % bad_stride == 0)
            layout.size += cpu_line_bytes / vector_bytes;
        layout.strides[digit] = layout.size;
        layout.size *= schedule.digits[digit].n;
    }
    return layout;
}

/// A lone element has no dimension, but even one lane has to lie along something.
TunedPass with_a_dimension(TunedPass tuned) {
    Pass& pass = tuned.pass;
    if (!pass.lengths.empty()) return tuned;
    pass.lengths = pass.load.strides = pass.store.strides = {1};
    for (Stage& stage : pass.stages)
        if (auto* filter = std::get_if<Filter>(&stage)) filter->port.strides = {1};
    return tuned;
}

/// As if each item had a thread.
Schedule in_one_round(Schedule schedule) {
    for (Sweep& sweep : schedule.sweeps) {
        Lane all{.items = 1};
        for (const Lane& lane : sweep.lanes) {
            all.counters.insert(all.counters.end(), lane.counters.begin(), lane.counters.end());
            all.items *= lane.items;
        }
        all.threads = all.items;
        sweep.lanes = {all};
    }
    return schedule;
}

Schedule schedule_of(const Pass& vectors, Tuning tuning, int lanes) {
    tuning.tile = std::max(1, tuning.tile / lanes);
    return in_one_round(make_schedule(vectors, tuning));
}

} // namespace

VectorSchedule::VectorSchedule(const TunedPass& given)
    : tuned(with_a_dimension(given)), lanes(choose_lanes(tuned.pass, tuned.tuning.threads)),
      vectors(in_vectors(tuned.pass, lanes)),
      schedule(schedule_of(vectors, tuned.tuning, lanes.count)),
      layout(layout_for_cache(schedule, vector_bytes())) {
    if (lanes.load.access != Access::direct) staged_size = staged_strides(false).back();
    if (lanes.store.access != Access::direct) {
        // A lone sweep would overwrite what it has yet to read.
        if (schedule.sweeps.size() == 1) store_place = staged_size;
        staged_size = std::max(staged_size, store_place + staged_strides(true).back());
    }
    if (const auto filter = filter_pass()) {
        if (lanes.samples.access != Access::direct)
            staged_size = std::max(staged_size, filter->staged_strides(false).back());
        const Sweep& product = filter->schedule.sweeps.back();
        kept_size = product.lanes.front().items * schedule.elements_in(product);
    }
}

std::optional<VectorSchedule> VectorSchedule::filter_pass() const {
    std::optional<FilterPass> filter = filter_pass_of(vectors, schedule);
    if (!filter) return std::nullopt;
    VectorSchedule own = *this;
    own.tuned.pass.load = *samples_of(tuned.pass);
    own.lanes.load = lanes.samples;
    own.lanes.store = {};
    own.vectors = std::move(filter->pass);
    own.schedule = in_one_round(std::move(filter->schedule));
    return own;
}

std::vector<int64_t> VectorSchedule::extents(bool at_store) const {
    std::vector<int64_t> extents = at_store ? stored_lengths(vectors) : vectors.lengths;
    for (size_t dim = 0; dim < extents.size(); ++dim)
        if (!schedule.transformed[dim]) extents[dim] = schedule.widths[dim];
    return extents;
}

Linear VectorSchedule::staged_strides(bool at_store) const {
    const LanePort& port = at_store ? lanes.store : lanes.load;
    std::vector<int64_t> box = extents(at_store);
    if (port.access == Access::transposed)
        box[port.run_dim] = round_up(box[port.run_dim], lanes.count);
    Linear strides{1};
    for (const int64_t extent : box)
        strides.push_back(strides.back() * extent);
    return strides;
}

int64_t VectorSchedule::loops() const {
    return std::ssize(schedule.sweeps) + (lanes.load.access == Access::direct ? 0 : 1) +
           (lanes.store.access == Access::direct ? 0 : 1);
}

} // namespace solfft
