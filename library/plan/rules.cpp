#include "plan/rules.h"

#include "support/error.h"

#include <algorithm>
#include <numeric>

namespace solfft {
namespace {

using Work = Task::Work;

void require(bool holds, std::string_view what) {
    if (!holds)
        throw Error(Status::unsupported, "the plan's tree does not fit the problem: {}", what);
}

bool contains(const std::vector<int>& list, int item) {
    return std::ranges::find(list, item) != list.end();
}

/// Whether an end's array can hold a result on the way: complex, whole, and at full precision.
bool can_hold_results(const End& end) {
    const Port& port = end.port;
    return port.imaginary != Imaginary::absent && !port.bound && !port.fold &&
           port.precision == arithmetic_of(port.precision);
}

End without_stages(const End& end) { return {end.array, end.port}; }

/// A dense complex array: the dimensions in `order` first, then the rest as `model` has them.
End dense_array(const std::vector<int64_t>& lengths, std::vector<int> order, const Port& model) {
    const auto listed = std::ssize(order);
    for (int dim = 0; dim < std::ssize(lengths); ++dim)
        if (!contains(order, dim)) order.push_back(dim);
    std::ranges::stable_sort(order.begin() + listed, order.end(), {},
                             [&](int dim) { return model.strides[dim]; });

    End end{
        .port = {.precision = arithmetic_of(model.precision), .strides = Linear(lengths.size())}};
    int64_t scalars = 2;
    for (const int dim : order) {
        end.port.strides[dim] = scalars;
        scalars *= lengths[dim];
    }
    end.array.bytes = scalars * scalar_bytes(end.port.precision);
    return end;
}

/// Stores or loads the complex side of a real task as if it had the whole spectrum.
void fold(const Task& task, End& end, int64_t period) {
    require(!end.port.fold && std::ranges::all_of(end.stages,
                                                  [](const Stage& stage) {
                                                      return std::holds_alternative<Scale>(stage);
                                                  }),
            "a spectrum that is twiddled cannot be folded");
    Fold fold{.period = period};
    for (const int axis : task.axes)
        fold.axes.push_back({task.unit(axis), task.lengths[axis], end.port.strides[axis]});
    end.port.fold = std::move(fold);
}

/// Makes an axis of length p q into two dimensions, and returns the number of the q. In time, the
/// p is the slower of them; in frequency, the faster.
int split_axis(Task& task, int axis, int64_t p) {
    const int64_t q = task.lengths[axis] / p;
    const int added = task.numbered++;
    const auto split = [&](const std::vector<Linear*>& linears, bool in_time) {
        for (Linear* weights : linears) {
            const int64_t weight = (*weights)[axis];
            weights->insert(weights->begin() + added, in_time ? weight : weight * p);
            (*weights)[axis] = in_time ? weight * q : weight;
        }
    };
    const bool is_halved = task.is_real() && axis == task.axes[0];
    if (is_halved) {
        require(task.axes.size() == 1, "a halved axis can be split only when it is the last left");
        fold(task, task.work == Work::r2c ? task.out : task.in, p);
    }
    // A backward complex transform is a forward one with other roots, but c2r runs r2c in reverse.
    const bool reversed = is_halved && task.work == Work::c2r;
    split(linears_of(task.in), !reversed);
    split(linears_of(task.out), reversed || task.work == Work::convolution);
    if (task.filter) {
        split({&task.filter->index}, true);
        std::get<ChirpSpectrum>(task.filter->series).splits.push_back(p);
    }
    task.lengths[axis] = p;
    task.lengths.insert(task.lengths.begin() + added, q);
    return added;
}

/// The array between the parts of a cut, if possible one that needs no work buffer.
End array_between(const Task& task, const Cut& cut) {
    const std::vector<int64_t> lengths = task.complex_lengths();
    if (!cut.order.empty()) return dense_array(lengths, cut.order, task.in.port);

    // A split axis comes out transposed, so one of its parts moves elements and cannot work in
    // place. That is the first part, but the second in c2r, which runs everything in reverse.
    const bool moves = cut.split_axis >= 0 && task.work != Work::convolution;
    const bool aliased = task.in.array.home == task.out.array.home;
    const bool reversed = task.work == Work::c2r;
    if (can_hold_results(task.out) && !(moves && aliased)) return without_stages(task.out);
    if (reversed && task.may_overwrite_input && can_hold_results(task.in) && !(moves && aliased))
        return without_stages(task.in);
    // The split of a halved axis leaves an odd length, which as the fastest would misalign it all.
    const bool splits_halved = task.is_real() && cut.split_axis == task.axes[0];
    return dense_array(lengths, {}, reversed != splits_halved ? task.in.port : task.out.port);
}

/// Makes the task's loops into one where it can, and returns the slowest of them.
std::optional<int> slowest_loop(Task& task) {
    std::vector<bool> is_loop(task.lengths.size(), true);
    for (const int axis : task.axes)
        is_loop[axis] = false;
    std::vector<Linear*> linears = linears_of(task.in);
    std::ranges::copy(linears_of(task.out), std::back_inserter(linears));
    join_loops(task.lengths, is_loop, linears);

    std::optional<int> slowest;
    const Linear& strides = task.out.port.strides;
    for (int dim = 0; dim < std::ssize(task.lengths); ++dim)
        if (is_loop[dim] && task.lengths[dim] > 1 && (!slowest || strides[dim] > strides[*slowest]))
            slowest = dim;
    return slowest;
}

void check_cut(const Task& task, const Cut& cut) {
    for (const int axis : cut.first)
        require(contains(task.axes, axis) && axis != cut.split_axis,
                "a cut names an axis that is not there");
    const int numbered = task.numbered + (cut.split_axis >= 0 ? 1 : 0);
    for (const int dim : cut.order)
        require(dim >= 0 && dim < numbered && std::ranges::count(cut.order, dim) == 1,
                "a cut orders an axis that is not there");
    if (cut.split_axis >= 0) {
        require(contains(task.axes, cut.split_axis), "a cut splits an axis that is not there");
        const int64_t n = task.lengths[cut.split_axis];
        require(cut.split_length > 1 && cut.split_length < n && n % cut.split_length == 0,
                "a split does not divide its axis");
    }
    if (task.is_real() && cut.split_axis != task.axes[0])
        require(contains(cut.first, task.axes[0]) == (task.work == Work::r2c),
                "the halved axis must come first in r2c and last in c2r");
    if (task.work == Work::convolution)
        require(cut.split_axis >= 0, "a convolution can only be split");
    require(!task.axes.empty(), "there is nothing to cut");
}

std::vector<Task> children(Task task, const Cut& cut) {
    check_cut(task, cut);
    const int axis = cut.split_axis;
    const int64_t n = axis >= 0 ? task.lengths[axis] : 0;
    const std::optional<int> loop =
        cut.lag_bytes > 0 && !task.filter ? slowest_loop(task) : std::nullopt;
    const int added = axis >= 0 ? split_axis(task, axis, cut.split_length) : INT32_MAX;
    task.outermost = loop ? std::optional(*loop + (*loop >= added ? 1 : 0)) : std::nullopt;

    Task first = task;
    Task second = task;
    first.out = second.in = array_between(task, cut);
    second.may_overwrite_input = true;
    std::erase_if(first.axes, [&](int a) { return a != axis && !contains(cut.first, a); });
    std::erase_if(second.axes, [&](int a) { return contains(cut.first, a); });
    const bool reversed = task.work == Work::c2r && axis == task.axes[0];
    std::ranges::replace(reversed ? first.axes : second.axes, axis, added);
    if (task.is_real()) {
        Task& complex = task.work == Work::r2c ? second : first;
        complex.work = Work::c2c;
        complex.lengths = task.complex_lengths();
    }
    if (axis < 0) return {first, second};

    Twiddle twiddle{n, task.sign, task.unit(axis), task.unit(added)};
    (cut.late_twiddle ? second.in : first.out).stages.emplace_back(twiddle);
    if (task.work != Work::convolution) return {first, second};

    first.work = Work::c2c;
    first.filter.reset();
    Task third = first;
    third.sign = twiddle.sign = opposite(task.sign);
    third.in = second.out = without_stages(second.in);
    third.in.stages.emplace_back(twiddle);
    third.out = task.out;
    third.may_overwrite_input = true;
    return {first, second, third};
}

std::vector<Task> children(const Task& task, HalfLength /*unused*/) {
    require(task.is_real() && task.axes.size() == 1 && task.lengths[task.axes[0]] % 2 == 0 &&
                task.lengths[task.axes[0]] > 2,
            "only one even real axis can be halved");
    const int axis = task.axes[0];
    const int64_t half = task.lengths[axis] / 2;
    const bool forward = task.work == Work::r2c;

    Task complex = task;
    complex.work = Work::c2c;
    complex.lengths[axis] = half;
    Port& real = forward ? complex.in.port : complex.out.port;
    real = as_pairs(real, axis);
    const End between = array_between(complex, Cut{});

    Task mirror = complex;
    mirror.axes.clear();
    if (forward) {
        complex.out = mirror.in = between;
        mirror.in.stages.emplace_back(Mirror{axis, Mirror::Kind::separate, half});
        return {complex, mirror};
    }
    complex.in = mirror.out = between;
    complex.may_overwrite_input = true;
    mirror.lengths[axis] = half + 1;
    mirror.out.stages.emplace_back(Mirror{axis, Mirror::Kind::combine, half});
    return {mirror, complex};
}

std::vector<Task> children(Task task, AsComplex /*unused*/) {
    require(task.is_real(), "the transform is complex already");
    const int axis = task.axes[0];
    if (task.work == Work::r2c)
        task.out.port.bound = Bound{task.unit(axis), task.lengths[axis] / 2 + 1};
    else
        fold(task, task.in, 1);
    task.work = Work::c2c;
    return {task};
}

/// With c(k) = exp(sign i pi k^2 / n), the DFT of x is c times the convolution of c x with 1 / c.
std::vector<Task> children(Task task, Bluestein rule) {
    require(task.work == Work::c2c && task.axes.size() == 1,
            "Bluestein's algorithm takes one complex axis");
    const int axis = task.axes[0];
    const int64_t n = task.lengths[axis];
    require(rule.padded >= 2 * n - 1 && rule.padded / 8 < n,
            "Bluestein's algorithm needs 2 to 8 times the length");

    const Linear index = task.unit(axis);
    for (Port* port : {&task.in.port, &task.out.port}) {
        require(!port->bound || port->bound->index == index,
                "a truncated axis cannot be padded in part");
        if (!port->bound) port->bound = Bound{index, n};
    }
    const Multiply chirp{Chirp{n, task.sign, rule.padded}, index};
    task.in.stages.emplace_back(chirp);
    task.out.stages.emplace(task.out.stages.begin(), chirp);
    task.filter = Multiply{ChirpSpectrum{n, task.sign, rule.padded}, index};
    task.lengths[axis] = rule.padded;
    task.work = Work::convolution;
    task.sign = Sign::forward;
    return {task};
}

std::vector<Task> children(const Task& /*unused*/, const Tuning& /*unused*/) { return {}; }

} // namespace

std::vector<Task> apply_rule(const Task& task, const Rule& rule) {
    return std::visit([&](const auto& choice) { return children(task, choice); }, rule);
}

} // namespace solfft
