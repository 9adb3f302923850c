#include "mpi/schedule.h"

#include <algorithm>

namespace solfft::mpi {
namespace {

/// The array that a phase reads or writes.
struct Array {
    Buffer buffer;
    Spread spread;
};

Array input_of(const Job& job) { return {job.in_place ? output_array : input_array, job.input}; }

Array middle_of(const Job& job, const Route& route) {
    if (route.home == Home::input) return input_of(job);
    if (route.home == Home::output) return {output_array, job.output};
    Array middle{middle_array, {.boxes = route.middle}};
    for (const Box& box : route.middle)
        middle.spread.strides.push_back(packed_strides(box.length));
    return middle;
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
    Scheduler(const Job& job, const Route& route, size_t index, int rank, Transport transport)
        : job_(job), phase_(route.phases[index]), rank_(rank), transport_(transport),
          last_(index + 1 == route.phases.size()),
          source_(index == 0 ? input_of(job) : middle_of(job, route)),
          target_(last_ ? Array{output_array, job.output} : middle_of(job, route)),
          gather_order_(message_order(job, phase_, source_.spread)),
          scatter_order_(message_order(job, phase_, target_.spread)) {}

    /// With no exchange, only a large work buffer is a reason to slice.
    int64_t add_local_phase(const LocalDevice& device, Program& program) const {
        const Box& box = phase_.boxes[rank_];
        if (is_empty(box)) return 0;
        const bool lean =
            device.work_bytes(problem(before(box), after(box))) <= slice_bytes(job_, rank_);
        const std::vector<Box> parts = lean ? std::vector{box} : slices_of(rank_);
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
    std::vector<Box> slices_of(int rank) const {
        return slices(phase_.boxes[rank], phase_.axes,
                      slice_bytes(job_, rank) / job_.element_bytes(false));
    }

    void add_transform(const Box& slice, Program& program) const {
        program.transform(problem(before(slice), after(slice)), before(slice), after(slice));
    }

    LocalProblem problem(const View& from, const View& to) const {
        const bool forward = job_.kind == SOLFFT_C2C_FORWARD || job_.kind == SOLFFT_R2C;
        const solfft_kind complex = forward ? SOLFFT_C2C_FORWARD : SOLFFT_C2C_BACKWARD;
        const bool in_place = from.buffer == to.buffer;
        return {.kind = is_complex() ? complex : job_.kind,
                .precision = job_.precision,
                .axes = phase_.axes.to_ulong(),
                .lengths = (source_.spread.real ? from : to).box.length,
                .in = from.strides,
                .out = to.strides,
                .in_place = in_place,
                .may_overwrite_input =
                    !in_place && (from.buffer != input_array || job_.may_overwrite_input),
                .scale = last_ ? job_.scale : 1};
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
        if (!phase_.scatters) return array.part(box);
        const bool stays = phase_.gathers ? gather_order_ == scatter_order_
                                          : source_.buffer == middle_array &&
                                                transport_ == Transport::strided &&
                                                scatter_order_.back() == last_axis;
        return stays && is_complex()
                   ? before(slice)
                   : packed_view(transformed, box, scatter_order_, array.element_bytes);
    }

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
    Transport transport_;
    bool last_;
    Array source_, target_;
    Order gather_order_, scatter_order_;
};

} // namespace

int64_t schedule_phase(const Job& job, const Route& route, size_t phase, int rank,
                       const LocalDevice& device, Transport transport, Program& program) {
    const Scheduler scheduler(job, route, phase, rank, transport);
    const bool exchanges = route.phases[phase].gathers || route.phases[phase].scatters;
    return exchanges ? scheduler.add_rounds(program) : scheduler.add_local_phase(device, program);
}

} // namespace solfft::mpi
