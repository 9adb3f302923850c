#include "fft-bench-mpi/trial.h"

#include "common/fftw_transform.h"
#include "common/scalars.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace solfft::mpi {
namespace {

using enum Communicator::Task;

constexpr int64_t margin_bytes = 256;

solfft_kind c_kind(const Problem& problem) {
    if (problem.kind != Kind::c2c) return problem.kind == Kind::r2c ? SOLFFT_R2C : SOLFFT_C2R;
    return problem.sign == Sign::forward ? SOLFFT_C2C_FORWARD : SOLFFT_C2C_BACKWARD;
}

Index padded_to_four(const Problem& problem, std::span<const int64_t> values, int64_t filler) {
    Index index = {filler, filler, filler, filler};
    std::ranges::copy_backward(values.first(problem.axes.size()), index.end());
    return index;
}

Box whole_grid(const Problem& problem, Side side) {
    Box box{.length = padded_to_four(problem, grid_of(problem, side), 1)};
    box.length[0] = batch(problem);
    return box;
}

int64_t bytes_of(const solfft_mpi_plan* plan, solfft_mpi_memory memory) {
    int64_t bytes = 0;
    check_call(solfft_mpi_plan_bytes(plan, memory, &bytes));
    return bytes;
}

template <class Scalar>
bool same_bits(const std::vector<Scalar>& a, const std::vector<Scalar>& b) {
    return std::memcmp(a.data(), b.data(), a.size() * sizeof(Scalar)) == 0;
}

/// In parts whose counts fit an int.
template <class Value>
void send_from_first_rank(std::vector<Value>& values, int to, const Communicator& comm) {
    constexpr size_t most = 1 << 26;
    for (size_t at = 0; at < values.size(); at += most) {
        const auto bytes = static_cast<int>(std::min(most, values.size() - at) * sizeof(Value));
        check_mpi(comm.rank() == 0 ? MPI_Send(&values[at], bytes, MPI_BYTE, to, 0, comm.handle())
                                   : MPI_Recv(&values[at], bytes, MPI_BYTE, 0, 0, comm.handle(),
                                              MPI_STATUS_IGNORE),
                  "hand out the reference");
    }
}

} // namespace

void check_call(solfft_status status) {
    if (status != SOLFFT_SUCCESS)
        throw Error(static_cast<Status>(status), "{}", solfft_mpi_last_error());
}

std::vector<int64_t> grid_of(const Problem& problem, Side side) {
    std::vector<int64_t> grid;
    const std::vector<Extent> dims = extents(problem, side);
    for (size_t i = problem.axes.size(); i-- > 0;)
        grid.push_back(dims[i].n);
    return grid;
}

solfft_mpi_box box_of(MPI_Comm comm, const Problem& problem, Side side, Shape shape, int axis) {
    const std::vector<int64_t> grid = grid_of(problem, side);
    const auto dimensions = static_cast<int>(grid.size());
    solfft_mpi_box box;
    if (shape == Shape::brick)
        check_call(solfft_mpi_brick(&box, comm, dimensions, grid.data()));
    else
        check_call((shape == Shape::slab ? solfft_mpi_slab : solfft_mpi_pencil)(
            &box, comm, dimensions, grid.data(), axis));
    return box;
}

Trial::Trial(const Communicator& comm, const TrialSetup& setup)
    : comm_(comm), problem_(setup.problem) {
    comm_.together(own, [&] { device_.emplace(setup.device); });
    create_plan(setup);
    comm_.together(own, [&] {
        input_ = make_array(setup.input, Side::input);
        output_ = make_array(setup.output, Side::output);
        input_.memory = device_->allocate(input_.bytes);
        output_.memory = problem_.in_place ? input_.memory : device_->allocate(output_.bytes);
    });
}

void Trial::create_plan(const TrialSetup& setup) {
    const std::vector<int64_t> lengths =
        grid_of(problem_, problem_.kind == Kind::c2r ? Side::output : Side::input);
    const auto dimensions = static_cast<int>(lengths.size());
    const auto strides = [](const Placement& side) {
        return side.strides.empty() ? nullptr : side.strides.data();
    };
    solfft_mpi_description* d = nullptr;
    check_call(solfft_mpi_description_create(&d));
    const std::shared_ptr<solfft_mpi_description> owner(d, solfft_mpi_description_destroy);
    for (const solfft_status status : {
             solfft_mpi_description_set_device(d, device_->handle()),
             solfft_mpi_description_set_layout(d, dimensions, strides(setup.input),
                                               setup.input.distance, strides(setup.output),
                                               setup.output.distance),
             solfft_mpi_description_set_transport(d, setup.transport),
             solfft_mpi_description_set_scale(d, problem_.scale),
             solfft_mpi_description_set_may_overwrite_input(d, problem_.may_overwrite_input),
             solfft_mpi_description_set_slice_bytes(d, setup.slice_bytes),
         })
        check_call(status);
    solfft_precision precision = SOLFFT_HALF; // refused, as bfloat16 would be
    if (problem_.precision == Precision::f32) precision = SOLFFT_SINGLE;
    if (problem_.precision == Precision::f64) precision = SOLFFT_DOUBLE;
    solfft_mpi_plan* plan = nullptr;
    check_call(solfft_mpi_plan_create(&plan, comm_.handle(), c_kind(problem_), precision,
                                      problem_.in_place ? SOLFFT_IN_PLACE : SOLFFT_OUT_OF_PLACE,
                                      dimensions, lengths.data(), batch(problem_), &setup.input.box,
                                      &setup.output.box, d));
    plan_.reset(plan, solfft_mpi_plan_destroy);
}

Trial::Array Trial::make_array(const Placement& placement, Side side) const {
    Array array{.real = is_real(problem_, side),
                .box = {padded_to_four(problem_, placement.box.start, 0),
                        padded_to_four(problem_, placement.box.length, 1)}};
    array.box.length[0] = batch(problem_);
    if (placement.strides.empty()) {
        Index room = array.box.length;
        if (array.real && problem_.in_place && room[last_axis] == problem_.axes[0].n)
            room[last_axis] += 2 - room[last_axis] % 2;
        array.strides = packed_strides(room);
    } else {
        array.strides = padded_to_four(problem_, placement.strides, placement.distance);
    }
    array.bytes =
        2 * margin_bytes +
        bytes_of(plan(), side == Side::input ? SOLFFT_MPI_MEMORY_INPUT : SOLFFT_MPI_MEMORY_OUTPUT);
    return array;
}

Memory Trial::memory() const {
    const Side spectrum = input_.real ? Side::output : Side::input;
    return {.share = std::max({volume(input_.box) * element_bytes(problem_, Side::input),
                               volume(output_.box) * element_bytes(problem_, Side::output),
                               ceil_div(volume(whole_grid(problem_, spectrum)), comm_.size()) *
                                   element_bytes(problem_, spectrum)}),
            .arrays = bytes_of(plan(), SOLFFT_MPI_MEMORY_OUTPUT) +
                      (problem_.in_place ? 0 : bytes_of(plan(), SOLFFT_MPI_MEMORY_INPUT)),
            .device = bytes_of(plan(), SOLFFT_MPI_MEMORY_DEVICE),
            .staging = bytes_of(plan(), SOLFFT_MPI_MEMORY_STAGING)};
}

/// Calls body(index in the allocation, index in transform_packed's array) for each scalar.
template <class Body>
void Trial::visit(const Array& array, Body body) const {
    const Index global =
        packed_strides(whole_grid(problem_, input_.real ? Side::output : Side::input).length);
    const auto& [start, n] = array.box;
    const Index& s = array.strides;
    const int64_t parts = array.real ? 1 : 2;
    const int64_t margin = margin_bytes / scalar_bytes(problem_.precision);
    for (int64_t row = 0; row < n[0] * n[1] * n[2]; ++row) {
        const std::array at = {row / n[2] / n[1], row / n[2] % n[1], row % n[2]};
        int64_t here = margin;
        int64_t there = start[3] * parts;
        for (int i = 0; i < 3; ++i) {
            here += at[i] * s[i] * parts;
            there += (start[i] + at[i]) * global[i] * 2;
        }
        for (int64_t k = 0; k < n[3]; ++k)
            for (int64_t part = 0; part < parts; ++part)
                body(here + k * s[3] * parts + part, there + k * parts + part);
    }
}

template <class Scalar>
std::vector<Scalar> Trial::fresh_input() const {
    std::vector<Scalar> image(input_.bytes / sizeof(Scalar), NAN);
    visit(input_, [&](int64_t here, int64_t there) { image[here] = noise(1, there); });
    return image;
}

template <class Scalar>
std::vector<Scalar> Trial::download(const Array& array) const {
    std::vector<Scalar> image(array.bytes / sizeof(Scalar));
    check_solfft(
        solfft_copy_to_host(device_->handle(), image.data(), array.memory.get(), array.bytes));
    return image;
}

void Trial::fill() {
    const auto fill_as = [&]<class Scalar>(Scalar) {
        const auto upload = [&](const Array& array, const std::vector<Scalar>& image) {
            check_solfft(solfft_copy_to_device(device_->handle(), array.memory.get(), image.data(),
                                               array.bytes));
        };
        if (!problem_.in_place)
            upload(output_, std::vector<Scalar>(output_.bytes / sizeof(Scalar), NAN));
        upload(input_, fresh_input<Scalar>());
    };
    comm_.together(own,
                   [&] { problem_.precision == Precision::f64 ? fill_as(0.0) : fill_as(0.0F); });
}

void Trial::run(void* stream) {
    check_call(solfft_mpi_execute(plan(), static_cast<char*>(input_.memory.get()) + margin_bytes,
                                  static_cast<char*>(output_.memory.get()) + margin_bytes, stream));
}

/// This rank's part, in the order of visit().
template <class Exact, class Scalar>
std::vector<Exact> Trial::expected_output() const {
    Distribution boxes(comm_.size(), output_.box);
    check_mpi(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, boxes.data(), sizeof(Box), MPI_BYTE,
                            comm_.handle()),
              "collect the boxes");
    const auto scalars = [&](const Box& box) { return volume(box) * (output_.real ? 1 : 2); };
    std::vector<Exact> all;
    std::vector<Exact> part;
    comm_.together(slow, [&] {
        part.resize(scalars(comm_.rank() == 0 ? std::ranges::max(boxes, {}, volume) : output_.box));
        if (comm_.rank() != 0) return;
        all.resize(2 * volume(whole_grid(problem_, input_.real ? Side::output : Side::input)));
        for (int64_t i = 0; i < std::ssize(all); ++i)
            all[i] = static_cast<Scalar>(noise(1, i));
        const auto lengths = grid_of(problem_, output_.real ? Side::output : Side::input);
        transform_packed(packed({.kind = problem_.kind, .sign = problem_.sign},
                                {lengths.rbegin(), lengths.rend()}, batch(problem_)),
                         all.data());
    });
    for (int rank = comm_.size() - 1; rank >= 0; --rank) {
        if (comm_.rank() == 0) {
            part.clear();
            visit({output_.real, boxes[rank]},
                  [&](int64_t, int64_t there) { part.push_back(all[there] * problem_.scale); });
        }
        if (rank != 0 && (comm_.rank() == 0 || comm_.rank() == rank))
            send_from_first_rank(part, rank, comm_);
    }
    return part;
}

template <class Exact, class Scalar>
Verdict Trial::judge() const {
    const std::vector<Exact> expected = expected_output<Exact, Scalar>();
    enum { squared_error, squared_norm, inputs_changed, gaps_changed };
    std::array<double, 4> sums{};
    comm_.together(own, [&] {
        const auto has_only_gaps = [](const std::vector<Scalar>& image) {
            return same_bits(image, std::vector<Scalar>(image.size(), NAN));
        };
        std::vector<Scalar> image = download<Scalar>(output_);
        visit(output_, [&, next = expected.begin()](int64_t here, int64_t) mutable {
            const Exact error = std::exchange(image[here], NAN) - *next;
            sums[squared_error] += error * error;
            sums[squared_norm] += *next * *next;
            ++next;
        });
        if (!problem_.in_place) {
            sums[gaps_changed] = !has_only_gaps(image);
            image = download<Scalar>(input_);
            sums[inputs_changed] =
                !problem_.may_overwrite_input && !same_bits(image, fresh_input<Scalar>());
        }
        visit(input_, [&](int64_t here, int64_t) { image[here] = NAN; });
        sums[gaps_changed] += !has_only_gaps(image);
    });
    check_mpi(
        MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, comm_.handle()),
        "add up the errors");
    return {.error =
                sums[squared_error] == 0 ? 0 : std::sqrt(sums[squared_error] / sums[squared_norm]),
            .bound = error_bound(problem_),
            .input_untouched = sums[inputs_changed] == 0,
            .gaps_untouched = sums[gaps_changed] == 0};
}

Verdict Trial::check(void* stream) {
    fill();
    run(stream);
    return problem_.precision == Precision::f64 ? judge<long double, double>()
                                                : judge<double, float>();
}

} // namespace solfft::mpi
