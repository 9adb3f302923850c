#include "plan/real_to_real.h"

#include "plan/windows.h"

#include <numbers>
#include <span>

namespace solfft {
namespace {

using enum Symmetry;

int type_of(Symmetry symmetry) { return (static_cast<int>(symmetry) - 1) % 4 + 1; }

/// A DFT, and where its inputs and outputs lie among the n samples on either side.
struct Embedding {
    Kind kind;
    int64_t length;
    Pieces in, out;
    std::optional<Phases> before, after;
};

/// The DFT of the samples followed by their mirror image, which has the same symmetry.
Embedding type_one(int64_t n, bool sine) {
    const Pieces even{{0, n}, {n, 2 * n - 2, -1, 2 * n - 2}};
    const auto odd = [&](Part part, double sign) {
        return Pieces{{1, n + 1, 1, -1, part, sign},
                      {n + 2, 2 * n + 2, -1, 2 * n + 1, part, -sign}};
    };
    if (sine) return {Kind::r2c, 2 * n + 2, odd(Part::both, -1), odd(Part::imaginary, 1)};
    return {Kind::r2c, 2 * n - 2, even, even};
}

/// With V the DFT in Makhoul's order, 2 i exp(-i pi k / 2n) V[k] = y[n - k] + i y[k].
Embedding type_two(int64_t n, double odd_sign) {
    return {.kind = Kind::r2c,
            .length = n,
            .in = evens_then_odds(n, odd_sign),
            .out = {{0, n, 1, 0, Part::imaginary}, // and the middle is stored once
                    {1, (n + 1) / 2, -1, n, Part::real},
                    {n / 2 + 1, n, -1, n, Part::real}},
            .after = Phases{4 * n, Sign::forward, 3 * n, 1, n, 2}};
}

/// The same, backwards.
Embedding type_three(int64_t n, double odd_sign) {
    return {.kind = Kind::c2r,
            .length = n,
            .in = {{0, n, 1, 0, Part::imaginary}, {1, n, -1, n, Part::real}},
            .out = evens_then_odds(n, odd_sign),
            .before = Phases{4 * n, Sign::backward, 3 * n, 1, n}};
}

/// An even length pairs x[2j] with x[n - 1 - 2j], and its outputs likewise. An odd one cannot.
Embedding type_four(int64_t n, double odd_sign) {
    if (n % 2 != 0)
        return {Kind::c2c,
                n,
                evens_then_odds(n, -odd_sign),
                {{0, n}},
                Phases{2 * n, Sign::forward, 0, 1, n},
                Phases{8 * n, Sign::forward, 1, 2, n, 2}};
    const auto pairs = [&](double sign) {
        return Pieces{{0, n / 2, 2, 0, Part::real}, {0, n / 2, -2, n - 1, Part::imaginary, sign}};
    };
    return {Kind::c2c,
            n / 2,
            pairs(odd_sign),
            pairs(-1),
            Phases{8 * n, Sign::forward, 1, 4, n / 2},
            Phases{2 * n, Sign::forward, 0, 1, n / 2, 2}};
}

/// Past a pass's first axis the values are complex, and both their parts are transformed at once.
/// So the way from the DFT to the cosines cannot be to take a part, and is left to flanks_of.
Embedding of_complex_values(int type, int64_t n, double odd_sign) {
    const Pieces all{{0, n}};
    if (type == 3) return {Kind::c2c, n, all, evens_then_odds(n, odd_sign)};
    return {Kind::c2c, n, evens_then_odds(n, type == 2 ? odd_sign : -odd_sign), all};
}

Embedding of_real_values(int type, int64_t n, double odd_sign) {
    if (type == 1) return type_one(n, odd_sign < 0);
    return (type == 2 ? type_two : type == 3 ? type_three : type_four)(n, odd_sign);
}

/// Past type I, a sine transform is the cosine one with the sign of every odd sample changed, and
/// the other side reversed.
Embedding embedding_of(Symmetry symmetry, int64_t n, bool takes_reals) {
    const bool sine = symmetry >= dst1;
    const int type = type_of(symmetry);
    Embedding result = (takes_reals ? of_real_values : of_complex_values)(type, n, sine ? -1 : 1);
    Pieces& reversed = type == 3 ? result.in : result.out;
    if (sine && type != 1) reversed = composed(reversed, {{0, n, -1, n - 1}});
    return result;
}

/// A sample on an axis of symmetry counts half as much as the others. This evens that out.
Pieces orthogonal_weights(Symmetry symmetry, int64_t n, Side side) {
    const bool input = side == Side::input;
    const double weight = input ? std::numbers::sqrt2 : 1 / std::numbers::sqrt2;
    const bool first = symmetry == dct1 || symmetry == (input ? dct3 : dct2);
    const bool last = symmetry == dct1 || symmetry == (input ? dst3 : dst2);
    const int64_t from = first ? 1 : 0;
    const int64_t to = last ? n - 1 : n;
    return {{0, from, 1, 0, Part::both, weight}, {from, to}, {to, n, 1, 0, Part::both, weight}};
}

void embed(Task& task, int axis, Side side, Pieces pieces) {
    const int64_t n = task.lengths[axis];
    Port& port = (side == Side::input ? task.in : task.out).port;
    const std::optional<Window> range = take_window(port, axis);
    Window window = range.value_or(window_of({0, n}, n, task.unit(axis)));
    if (task.orthogonal)
        pieces = composed(pieces, orthogonal_weights(task.symmetries[axis], n, side));
    if (task.is_flanked(axis) && !range && pieces == window.pieces) return;
    window.holds_parts = pieces.front().part != Part::both;
    window.pieces = composed(pieces, window.pieces);
    window.is_range = false;
    if (window.holds_parts) {
        port.imaginary = Imaginary::offset;
        port.imaginary_offset = 0;
    }
    port.windows.push_back(std::move(window));
}

std::span<const int> further_axes(const Task& task) {
    return std::span(task.axes).subspan(task.axes.empty() ? 0 : 1);
}

bool may_flank(const Task& task, std::span<const int> axes) {
    const auto type = [&](int axis) { return type_of(task.symmetries[axis]); };
    return std::ranges::none_of(axes, [&](int axis) {
        return type(axis) == 1 ||
               (type(axis) == 3 && task.in.port.function && type(task.axes[0]) != 3);
    });
}

Task embedded(Task task, std::span<const int> flanked) {
    task.kind = Kind::c2c;
    task.flanked.assign(flanked.begin(), flanked.end());
    for (const int axis : task.axes) {
        const bool takes_reals = !task.is_flanked(axis);
        const auto [kind, length, in, out, before, after] =
            embedding_of(task.symmetries[axis], task.lengths[axis], takes_reals);
        embed(task, axis, Side::input, in);
        embed(task, axis, Side::output, out);
        if (before) task.in.stages.emplace_back(Multiply{*before, task.unit(axis)});
        if (after)
            task.out.stages.emplace(task.out.stages.begin(), Multiply{*after, task.unit(axis)});
        task.lengths[axis] = length;
        if (!takes_reals) continue;
        task.kind = kind;
        task.sign = kind == Kind::c2r ? Sign::backward : Sign::forward;
    }
    return task;
}

} // namespace

Task as_dft(const Task& task) { return embedded(task, further_axes(task)); }

std::optional<Task> as_dft_of_pairs(Task task, const std::vector<int>& columns) {
    if (task.kind != Kind::r2r || columns.empty() || !may_flank(task, task.axes))
        return std::nullopt;
    std::vector<bool> is_column(task.lengths.size());
    for (const int dim : columns)
        is_column[dim] = true;
    join_loops(task.lengths, is_column, linears_of(task));
    const int dim = std::ranges::min(columns, {}, [&](int column) {
        return std::pair(task.lengths[column] == 1, task.in.port.strides[column]);
    });
    const int64_t n = task.lengths[dim];
    if (n % 2 != 0) return std::nullopt;
    for (Port* port : {&task.in.port, &task.out.port})
        *port = as_pairs(*port, dim, n);
    task.lengths[dim] = n / 2;
    return embedded(task, task.axes);
}

Task as_dft_if_lone(const Task& task) {
    return task.kind == Kind::r2r && task.axes.size() <= 1 ? as_dft(task) : task;
}

bool may_share_a_pass(const Task& task) { return may_flank(task, further_axes(task)); }

Flanks flanks_of(const Task& task, int axis) {
    using enum Mirror::Kind;
    const int64_t n = task.lengths[axis];
    const int type = type_of(task.symmetries[axis]);
    if (type == 2) return {.after = Mirror{axis, to_cosines, n}};
    if (type == 3) return {.before = Mirror{axis, from_cosines, n}};
    return {Multiply{Phases{2 * n, Sign::forward, 0, 1, n}, task.unit(axis)},
            Mirror{axis, to_cosines, n - 1}};
}

} // namespace solfft
