#include "plan/cut.h"

#include "plan/groups.h"
#include "plan/real_to_real.h"
#include "plan/windows.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

/// Whether an end's array can hold a result on the way: whole, and at full precision.
bool can_hold(const End& end, const std::vector<int64_t>& lengths, bool real) {
    const Port& port = end.port;
    const auto has_room = [&](const Window& window) {
        const std::optional<int> dim = whole_dim(window);
        return dim && window.count >= lengths[*dim];
    };
    return is_real_array(port) == real && port.bounds.empty() && !port.fold && !port.function &&
           port.precision == arithmetic_of(port.precision) &&
           std::ranges::all_of(port.windows, has_room);
}

End laid_out_like(End end) {
    end.stages.clear();
    end.port.windows.clear();
    return end;
}

/// A dense array: the dimensions in `order` first, then the rest as `model` has them, but with the
/// task's groups in their own order, as a ring needs.
End dense_array(const Task& task, const std::vector<int64_t>& lengths, std::vector<int> order,
                const Port& model) {
    const bool real = task.kind == Kind::r2r;
    const auto listed = std::ssize(order);
    for (int dim = 0; dim < std::ssize(lengths); ++dim)
        if (!contains(order, dim)) order.push_back(dim);
    std::ranges::stable_sort(order.begin() + listed, order.end(), {},
                             [&](int dim) { return stride_rank(model, dim); });
    for (auto loop = task.group_loops.begin(); int& dim : order)
        if (contains(task.group_loops, dim)) dim = *loop++;

    End end{.port = {.precision = arithmetic_of(model.precision),
                     .strides = Linear(lengths.size()),
                     .imaginary = real ? Imaginary::absent : Imaginary::offset}};
    int64_t scalars = real ? 1 : 2;
    for (const int dim : order) {
        end.port.strides[dim] = scalars;
        scalars *= lengths[dim];
    }
    end.array.bytes = scalars * scalar_bytes(end.port.precision);
    return end;
}

Fold fold_of(const Task& task, int64_t period) {
    Fold fold{.period = period};
    for (const int axis : task.axes)
        if (!task.is_flanked(axis)) fold.axes.push_back({task.unit(axis), task.lengths[axis]});
    return fold;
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
    const bool is_halved = task.is_halved() && axis == task.axes[0];
    if (is_halved) {
        require(task.axes.size() == 1 || task.has_flanks(),
                "a halved axis can be split only when it is the last left");
        if (task.filter)
            std::get<Filter>(*task.filter).port.fold = fold_of(task, p);
        else
            fold(task, task.kind == Kind::r2c ? task.out : task.in, p);
    }
    // A backward complex transform is a forward one with other roots, but c2r runs r2c in reverse.
    const bool reversed = is_halved && task.kind == Kind::c2r;
    split(linears_of(task.in), !reversed);
    split(linears_of(task.out), reversed || task.filter);
    if (task.filter) {
        // The user's spectrum is in natural order. Bluestein's is made in the order that suits.
        auto* chirp = std::get_if<Multiply>(&*task.filter);
        split(linears_of(*task.filter), chirp != nullptr);
        if (chirp != nullptr) std::get<ChirpSpectrum>(chirp->series).splits.push_back(p);
    }
    for (int& loop : task.group_loops)
        loop += loop >= added ? 1 : 0;
    task.lengths[axis] = p;
    task.lengths.insert(task.lengths.begin() + added, q);
    return added;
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
    if (task.is_halved() && cut.split_axis != task.axes[0])
        require(contains(cut.first, task.axes[0]) == (task.kind != Kind::c2r),
                "the halved axis must come first in r2c and last in c2r");
    require(!task.is_flanked(cut.split_axis), "only the real axis of a DCT or DST can be split");
    require(!task.axes.empty(), "there is nothing to cut");
}

/// The windows that an end hands over to the array between the parts, because its own part does not
/// transform these axes. That part then never sees their zeros or their unwanted elements. The
/// array in a cluster is whole, so there the part keeps its windows and its sweeps skip those rows.
class Handover {
public:
    Handover(End& end, const std::vector<int>& axes, const Cut& cut) {
        for (const int axis : axes)
            if (!cut.in_cluster && is_indifferent(end, axis))
                if (std::optional<Window> window = take_window(end.port, axis))
                    windows_.push_back(std::move(*window));
    }

    std::vector<int64_t> shortened(std::vector<int64_t> lengths) const {
        for (const Window& window : windows_)
            lengths[whole_dim(window).value()] = window.count;
        return lengths;
    }

    End given_to(End between) const {
        between.port.windows = windows_;
        return between;
    }

private:
    /// Whether nothing else at this end depends on an element's place along the axis.
    static bool is_indifferent(End& end, int axis) {
        for (Stage& stage : end.stages)
            for (const Linear* weights : linears_of(stage))
                if ((*weights)[axis] != 0) return false;
        return end.port.bounds.empty() && !end.port.fold &&
               std::ranges::all_of(end.port.windows, &Window::is_range);
    }

    std::vector<Window> windows_;
};

/// The side of a real task's cut that has no halved axis.
void make_complex(Task& task, const Task& whole) {
    task.lengths[whole.axes[0]] = whole.complex_lengths()[whole.axes[0]];
    task.kind = task.filter ? Kind::complex_convolution : Kind::c2c;
}

/// A cut's axes, once it has split one into `axis` and `added`.
struct Shares {
    std::vector<int> first, second;
    std::vector<int> whole_in_second;
};

Shares share_axes(const Task& task, const Cut& cut, int added) {
    const int axis = cut.split_axis;
    Shares shares{task.axes, task.axes};
    std::erase_if(shares.first, [&](int a) { return a != axis && !contains(cut.first, a); });
    std::erase_if(shares.second, [&](int a) { return contains(cut.first, a); });
    std::ranges::remove_copy(shares.second, std::back_inserter(shares.whole_in_second), axis);
    const bool reversed = task.kind == Kind::c2r && axis == task.axes[0];
    std::ranges::replace(reversed ? shares.first : shares.second, axis, added);
    return shares;
}

std::vector<Task> cut_transform(const Task& task, const Cut& cut, const Shares& shares) {
    Task first = task;
    Task second = task;
    if (task.is_halved()) make_complex(task.kind == Kind::r2c ? second : first, task);
    const Handover zeros(first.in, shares.whole_in_second, cut);
    const Handover unwanted(second.out, cut.first, cut);
    const End between =
        array_between(task, cut, zeros.shortened(unwanted.shortened(task.complex_lengths())));

    first.axes = shares.first;
    first.lengths = zeros.shortened(first.lengths);
    first.out = unwanted.given_to(between);
    second.axes = shares.second;
    second.lengths = unwanted.shortened(second.lengths);
    second.in = zeros.given_to(between);
    second.may_overwrite_input = true;
    return {std::move(first), std::move(second)};
}

/// The first part's transform, the convolution of the second, and the first part's inverse.
std::vector<Task> cut_convolution(const Task& task, const Cut& cut, const Shares& shares) {
    require(!task.has_samples(), "a convolution in several passes takes its filter as a spectrum");
    Task first = task;
    first.axes = shares.first;
    first.kind = task.is_halved() ? Kind::r2c : Kind::c2c;
    first.filter.reset();
    Task third = first;
    third.kind = task.is_halved() ? Kind::c2r : Kind::c2c;
    third.sign = opposite(task.sign);
    Task middle = task;
    middle.axes = shares.second;
    if (task.is_halved()) make_complex(middle, task);

    const Handover zeros(first.in, shares.whole_in_second, cut);
    const Handover unwanted(third.out, shares.whole_in_second, cut);
    std::vector<int64_t> lengths = zeros.shortened(middle.lengths);
    std::ranges::transform(lengths, unwanted.shortened(middle.lengths), lengths.begin(),
                           std::ranges::max);
    first.out = third.in = array_between(task, cut, lengths);
    first.lengths = zeros.shortened(first.lengths);
    third.lengths = unwanted.shortened(third.lengths);
    middle.in = zeros.given_to(first.out);
    middle.out = unwanted.given_to(first.out);
    middle.may_overwrite_input = third.may_overwrite_input = true;
    return {first, middle, third};
}

/// The parts of a DCT or DST are still such, even with one axis.
std::vector<Task> parts_of(Task task, const Cut& cut) {
    check_cut(task, cut);
    const int axis = cut.split_axis;
    const int64_t n = axis >= 0 ? task.lengths[axis] : 0;
    task.group_loops = cut.shares_launch() ? choose_group_loops(task) : std::vector<int>();
    const int added = axis >= 0 ? split_axis(task, axis, cut.split_length) : INT32_MAX;

    const Shares shares = share_axes(task, cut, added);
    std::vector<Task> parts =
        task.filter ? cut_convolution(task, cut, shares) : cut_transform(task, cut, shares);
    if (axis < 0) return parts;

    Twiddle twiddle{n, task.sign, task.unit(axis), task.unit(added)};
    (cut.late_twiddle ? parts[1].in : parts[0].out).stages.emplace_back(twiddle);
    twiddle.sign = opposite(task.sign);
    if (task.filter) (cut.late_twiddle ? parts[1].out : parts[2].in).stages.emplace_back(twiddle);
    return parts;
}

} // namespace

void require(bool holds, std::string_view what) {
    if (!holds)
        throw Error(Status::unsupported, "the plan's tree does not fit the problem: {}", what);
}

void fold(const Task& task, End& end, int64_t period) {
    const auto is_twiddle = [](const Stage& stage) {
        return std::holds_alternative<Twiddle>(stage);
    };
    require(!end.port.fold && std::ranges::none_of(end.stages, is_twiddle),
            "a spectrum that is twiddled cannot be folded");
    // A spectrum in a real array is that of a DCT or DST, whose window covers the whole axis.
    const bool is_covered = is_real_array(end.port);
    if (is_covered && task.kind == Kind::c2r) return;
    end.port.fold = fold_of(task, period);
    end.port.fold->only_skips = is_covered;
}

End array_between(const Task& task, const Cut& cut, const std::vector<int64_t>& lengths) {
    const bool real = task.kind == Kind::r2r;
    if (cut.in_cluster) {
        End end = dense_array(task, lengths, cut.order, task.in.port);
        end.port.in_cluster = true;
        return end;
    }
    if (!cut.order.empty()) return dense_array(task, lengths, cut.order, task.in.port);

    // A split axis comes out transposed, so one of its parts moves elements and cannot work in
    // place. That is the first part, but the second in c2r, which runs everything in reverse.
    const bool moves = cut.split_axis >= 0 && !task.filter;
    const bool aliased = task.in.array.home == task.out.array.home;
    const bool reversed = task.kind == Kind::c2r;
    if (can_hold(task.out, lengths, real) && !(moves && aliased)) return laid_out_like(task.out);
    if (reversed && task.may_overwrite_input && can_hold(task.in, lengths, real) &&
        !(moves && aliased))
        return laid_out_like(task.in);
    // The split of a halved axis leaves an odd length, which as the fastest would misalign it all.
    const bool splits_halved = task.is_halved() && cut.split_axis == task.axes[0];
    return dense_array(task, lengths, {}, reversed != splits_halved ? task.in.port : task.out.port);
}

std::vector<Task> cut_task(Task task, const Cut& cut) {
    if ((cut.in_cluster || cut.split_axis >= 0) && task.kind == Kind::r2r) {
        require(may_share_a_pass(task),
                "a cluster or a split takes only those axes of a DCT or DST that one pass could");
        task = as_dft(task);
    }
    std::vector<Task> parts = parts_of(std::move(task), cut);
    if (cut.paired_columns) {
        std::optional<Task> paired = as_dft_of_pairs(parts[1], cut.first);
        require(paired.has_value(), "paired columns need a DCT or DST of type II to IV with an "
                                    "even number of them, and no cluster or split");
        parts[1] = std::move(paired).value();
    }
    std::ranges::transform(parts, parts.begin(), as_dft_if_lone);
    return parts;
}

bool has_adjacent_columns(const Task& task, const Cut& cut) {
    if (task.kind != Kind::r2r) return false;
    const std::optional<Task> paired = as_dft_of_pairs(parts_of(task, cut)[1], cut.first);
    return paired && holds_pairs(paired->in.port, paired->lengths);
}

} // namespace solfft
