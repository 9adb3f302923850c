#include "mpi/schedule.h"

#include <algorithm>
#include <bit>
#include <map>

namespace solfft::mpi {
namespace {

/// The array that a phase reads or writes.
struct Array {
    Buffer buffer;
    Spread spread;
};

Array input_of(const Job& job) { return {job.in_place ? output_array : input_array, job.input}; }

Array middle_of(const Job& job, const Route& route, int pass) {
    if (route.home == Home::input) return input_of(job);
    if (route.home == Home::output) return {output_array, job.output};
    Array middle{middle_array, {.boxes = route.middle_in(pass)}};
    for (const Box& box : middle.spread.boxes)
        middle.spread.strides.push_back(packed_strides(box.length));
    return middle;
}

/// For each rank, the boxes that it transforms in one pass.
std::vector<std::vector<Box>> work_of(const Job& job, const Route& route, size_t index, int pass) {
    const Phase& phase = route.phases[index];
    const int axis = route.cut_axis;
    const bool cut = route.passes > 1 && !phase.axes[axis];
    const Distribution middle = route.middle_in(pass);
    // A phase with other boxes takes the bands of the grid that the middle array holds. Those never
    // overlap in part, as the middle boxes are then slabs, a process grid, or cut along the batch.
    std::map<int64_t, Box> bands;
    for (const Box& box : middle) {
        if (is_empty(box)) continue;
        Box& band = bands[box.start[axis]] = {.length = job.grid(false)};
        band.start[axis] = box.start[axis];
        band.length[axis] = box.length[axis];
    }
    std::vector<std::vector<Box>> work(job.ranks());
    for (int rank = 0; rank < job.ranks(); ++rank) {
        if (!cut || index == 1)
            work[rank] = {cut ? middle[rank] : phase.boxes[rank]};
        else
            for (const auto& [start, band] : bands)
                work[rank].push_back(intersection(phase.boxes[rank], band));
        std::erase_if(work[rank], is_empty);
    }
    return work;
}

/// The order of the elements in a phase's slices and messages, on the side of `array`. The axes
/// along which ranks share a slice go first, so that the transform itself packs or unpacks each
/// rank's piece. The array's fastest axis stays last, or its own side would move single elements.
Order message_order(const Job& job, const Phase& phase, const Spread& array) {
    const Index grid = job.grid(array.real);
    const auto largest = std::ranges::max_element(array.boxes, {}, volume);
    const Index& strides = array.strides[largest - array.boxes.begin()];
    Order order = row_major;
    std::ranges::stable_sort(order, std::greater{},
                             [&](int axis) { return grid[axis] == 1 ? INT64_MAX : strides[axis]; });
    const Axes shared = phase.axes & ~whole_axes(array.boxes, grid);
    std::stable_partition(order.begin(), order.end() - 1, [&](int axis) { return shared[axis]; });
    return order;
}

class Scheduler {
public:
    Scheduler(const Job& job, const Route& route, size_t index, int pass, int rank,
              const LocalDevice& device, Transport transport)
        : job_(job), phase_(route.phases[index]), rank_(rank), device_(device),
          transport_(transport), last_(index + 1 == route.phases.size()),
          spends_input_(job.may_overwrite_input && route.passes == 1),
          trims_(route.repeats(phase_) > 0 && !phase_.scatters),
          work_(work_of(job, route, index, pass)),
          source_(index == 0 ? input_of(job) : middle_of(job, route, pass)),
          target_(last_ ? Array{output_array, job.output} : middle_of(job, route, pass)),
          gather_order_(message_order(job, phase_, source_.spread)),
          scatter_order_(message_order(job, phase_, target_.spread)),
          by_axes_(route.phases.size() > 1 && phase_.axes.count() > 1 &&
                   work_bytes() > std::max(job.share_bytes(rank) / 4, 4 * slice_bytes(job, rank))) {
    }

    /// With no exchange, only a large work buffer is a reason to slice.
    int64_t add_local_phase(Program& program) const {
        const bool lean = !trims_ && std::ranges::all_of(work_[rank_], [&](const Box& box) {
            return device_.work_bytes(problem(box)) <= slice_bytes(job_, rank_);
        });
        const std::vector<Box> parts = lean ? work_[rank_] : slices_of(rank_);
        for (const Box& slice : parts)
            add_transform(slice, program);
        return std::ssize(parts);
    }

    int64_t add_rounds(Program& program) const {
        std::vector<Distribution> rounds;
        for (int rank = 0; rank < job_.ranks(); ++rank) {
            const std::vector<Box> parts = slices_of(rank);
            if (parts.size() > rounds.size())
                rounds.resize(parts.size(), Distribution(job_.ranks()));
            // Each rank begins elsewhere, or all might want their first slices from the same one.
            for (size_t round = 0; round < parts.size(); ++round)
                rounds[round][rank] = parts[(round + rank) % parts.size()];
        }
        for (const Distribution& round : rounds) {
            const Box& slice = round[rank_];
            if (phase_.gathers)
                program.exchange({view_of(source_), source_.spread.boxes},
                                 {before(slice), in_grid_of(source_, round)}, gather_order_);
            if (!is_empty(slice)) add_transform(slice, program);
            if (phase_.scatters)
                program.exchange({after(slice), in_grid_of(target_, round)},
                                 {view_of(target_), target_.spread.boxes}, scatter_order_);
        }
        return std::ssize(rounds);
    }

private:
    int64_t work_bytes() const {
        const std::vector<Box> parts = slices_of(rank_);
        return parts.empty() ? 0 : device_.work_bytes(problem(parts[0]));
    }

    int64_t slice_volume(int rank) const {
        return slice_bytes(job_, rank) / job_.element_bytes(false);
    }

    std::vector<Box> slices_of(int rank) const {
        std::vector<Box> all;
        for (const Box& box : work_[rank])
            std::ranges::copy(slices(box, phase_.axes, slice_volume(rank)),
                              std::back_inserter(all));
        return all;
    }

    void add_transform(const Box& slice, Program& program) const {
        if (by_axes_)
            add_axis_by_axis(slice, program);
        else
            program.transform(problem(slice), before(slice), after(slice));
        if (trims_) program.keep(after(slice), view_of(target_));
    }

    /// One axis moves the slice, and the others work in place on a complex side of it.
    void add_axis_by_axis(const Box& slice, Program& program) const {
        const int moving = std::bit_width(phase_.axes.to_ulong()) - 1;
        const auto add = [&](int axis, const View& from, const View& to) {
            const Axes axes = Axes().set(axis);
            for (const Box& lines : slices(slice, axes, slice_volume(rank_))) {
                const View in = from.part(is_real(from) ? in_grid_of(source_, lines) : lines);
                const View out = to.part(is_real(to) ? in_grid_of(target_, lines) : lines);
                program.transform(problem(axes, in, out, last_ && axis == moving), in, out);
            }
        };
        const View side = target_.spread.real ? before(slice) : after(slice);
        if (!target_.spread.real) add(moving, before(slice), after(slice));
        for (int axis = 0; axis < moving; ++axis)
            if (phase_.axes[axis]) add(axis, side, side);
        if (target_.spread.real) add(moving, before(slice), after(slice));
    }

    LocalProblem problem(const Box& slice) const {
        return problem(phase_.axes, before(slice), after(slice), last_);
    }

    LocalProblem problem(Axes axes, const View& from, const View& to, bool scaled) const {
        const bool forward = job_.kind == SOLFFT_C2C_FORWARD || job_.kind == SOLFFT_R2C;
        const solfft_kind complex = forward ? SOLFFT_C2C_FORWARD : SOLFFT_C2C_BACKWARD;
        const bool in_place = from.buffer == to.buffer;
        return {.kind = is_real(from) || is_real(to) ? job_.kind : complex,
                .precision = job_.precision,
                .axes = axes.to_ulong(),
                .lengths = (is_real(from) ? from : to).box.length,
                .in = from.strides,
                .out = to.strides,
                .in_place = in_place,
                .may_overwrite_input = !in_place && (from.buffer != input_array || spends_input_),
                .scale = scaled ? job_.scale : 1};
    }

    /// Where a slice lies before its transform.
    View before(const Box& slice) const {
        const View array = view_of(source_);
        const Box box = in_grid_of(source_, slice);
        return phase_.gathers ? packed_view(gathered, box, gather_order_, array.element_bytes)
                              : array.part(box);
    }

    /// And after it. On its way to a scatter, it stays where it is if moving would pack nothing.
    View after(const Box& slice) const {
        const View array = view_of(target_);
        const Box box = in_grid_of(target_, slice);
        if (!phase_.scatters && !trims_) return array.part(box);
        const bool stays = phase_.gathers ? gather_order_ == scatter_order_
                                          : source_.buffer == middle_array &&
                                                transport_ == Transport::strided &&
                                                scatter_order_.back() == last_axis;
        return stays && is_complex()
                   ? before(slice)
                   : packed_view(transformed, box, scatter_order_, array.element_bytes);
    }

    bool is_real(const View& view) const { return view.element_bytes == job_.element_bytes(true); }
    bool is_complex() const { return !source_.spread.real && !target_.spread.real; }

    View view_of(const Array& array) const {
        return {array.buffer, array.spread.boxes[rank_], array.spread.strides[rank_],
                job_.element_bytes(array.spread.real)};
    }

    /// A phase next to a real array has whole rows, which are longer there.
    Box in_grid_of(const Array& array, Box box) const {
        if (array.spread.real && !is_empty(box)) box.length[last_axis] = job_.lengths[last_axis];
        return box;
    }

    Distribution in_grid_of(const Array& array, Distribution boxes) const {
        for (Box& box : boxes)
            box = in_grid_of(array, box);
        return boxes;
    }

    const Job& job_;
    const Phase& phase_;
    int rank_;
    const LocalDevice& device_;
    Transport transport_;
    bool last_, spends_input_;
    bool trims_; ///< a part of each slice goes to this rank's own array, and the rest is dropped
    std::vector<std::vector<Box>> work_;
    Array source_, target_;
    Order gather_order_, scatter_order_;
    bool by_axes_; ///< a slice is a large plane, whose plan would need too large a work buffer
};

} // namespace

int64_t schedule_phase(const Job& job, const Route& route, size_t phase, int pass, int rank,
                       const LocalDevice& device, Transport transport, Program& program) {
    const Scheduler scheduler(job, route, phase, pass, rank, device, transport);
    const bool exchanges = route.phases[phase].gathers || route.phases[phase].scatters;
    return exchanges ? scheduler.add_rounds(program) : scheduler.add_local_phase(program);
}

} // namespace solfft::mpi
