#include "kernel-generator/addresses.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace solfft {
namespace {

/// Moves an address `distance` steps along the axis of `index`.
void displace(Address& address, const Port& port, const Linear& index, const Index& distance) {
    address.offset = address.offset + distance * weight_along(port.strides, index);
    if (const auto& function = port.function) {
        auto& [offset, number, batch] = address.for_function;
        offset = offset + distance * weight_along(function->offset, index);
        number = number + distance * weight_along(function->index, index);
    }
}

/// What a window makes of an address, for each piece in which the index may lie.
std::vector<Address> changes_by(const Window& window, const Port& port, const Index& index) {
    std::vector<Address> changes;
    for (const Window::Piece& piece : window.pieces) {
        Address change{.part = piece.part};
        change.present.below(index, piece.to).below(index * -1, 1 - piece.from);
        if (change.present.never()) continue;
        displace(change, port, window.index, index * (piece.slope - 1) + piece.shift);
        if (piece.factor != 1) change.weight = fmt::format(" * real({})", piece.factor);
        changes.push_back(std::move(change));
    }
    return changes;
}

/// An element's turn along a window, if it has one and the window is a DCT's order and no more: of
/// single elements, or of pairs from both ends.
std::optional<Index> turn_along(const Window& window, const Element& element,
                                const TileState& state) {
    const int64_t parts = window.holds_parts ? 2 : 1;
    for (const auto& [dim, turn] : element.turns)
        if (whole_dim(window) == dim && is_interleaved(window) &&
            window.count == parts * state.lengths[dim] &&
            (std::ssize(window.pieces) == 2 * parts || has_opposed_parts(window)))
            return turn;
    return std::nullopt;
}

/// A zigzag undoes such a window, so that an element's place follows from its turn, and no piece
/// has to be picked. An element from the far end has its parts in each other's place.
std::vector<Address> changes_by_turn(const Window& window, const Port& port, const Index& index,
                                     const Index& turn, Code& code) {
    const auto is_far = [&] { return code.text(turn % 2); };
    const auto change = [&](Part part, const Index& place, double if_near, double if_far) {
        Address address{.part = part};
        displace(address, port, window.index, place - index);
        if (part != Part::both) address.is_swapped = is_far();
        if (if_near != if_far)
            address.weight = fmt::format(" * real({} ? {} : {})", is_far(), if_far, if_near);
        else if (if_near != 1)
            address.weight = fmt::format(" * real({})", if_near);
        return address;
    };
    const double sign = window.pieces[1].factor;
    if (!window.holds_parts) return {change(Part::both, turn, 1, sign)};
    if (!has_opposed_parts(window))
        return {change(Part::real, turn * 2, 1, 1),
                change(Part::imaginary, turn * 2 + 1, sign, sign)};
    std::array places{turn, Index(window.count - 1) - turn};
    if (window.pieces[0].slope < 0) std::swap(places[0], places[1]);
    return {change(Part::real, places[0], 1, sign), change(Part::imaginary, places[1], sign, 1)};
}

Address changed(Address address, const Address& change) {
    address.present.require(change.present);
    for_each_index(address, change, [](Index& own, const Index& step) { own = own + step; });
    if (change.part != Part::both) address.part = change.part;
    address.is_swapped += change.is_swapped;
    address.weight += change.weight;
    return address;
}

/// Whether one of the two always holds, as on either side of the border between two pieces.
bool are_opposites(const Condition& a, const Condition& b) {
    if (a.tests().size() != 1 || b.tests().size() != 1) return false;
    const Index sum = a.tests()[0].first + b.tests()[0].first;
    return sum.terms().empty() && sum.constant() + 1 == a.tests()[0].second + b.tests()[0].second;
}

/// One address for each part, chosen as the kernel runs.
std::vector<Address> merged(const std::vector<Address>& addresses, Code& code) {
    std::vector<Address> result;
    for (const Address& address : addresses) {
        const auto other = std::ranges::find(result, address.part, &Address::part);
        if (other == result.end()) {
            result.push_back(address);
            continue;
        }
        const std::string here = code.let("bool", "here", code.text(address.present));
        // Elements with the same gap then share their choice, and differ by a constant.
        for_each_index(*other, address, [&](Index& theirs, const Index& mine) {
            theirs = theirs + shift_if(here, mine - theirs, code);
        });
        if (address.weight != other->weight)
            other->weight = fmt::format(" * ({} ? 1{} : 1{})", here, address.weight, other->weight);
        const Condition there = std::exchange(other->present, {});
        if (!are_opposites(address.present, there))
            other->present.below(
                code.let_index(fmt::format("!({} || ({}))", here, code.text(there)), 1), 1);
    }
    return result;
}

} // namespace

void for_each_index(Address& address, const Address& other,
                    const std::function<void(Index&, const Index&)>& change) {
    change(address.offset, other.offset);
    for (size_t i = 0; i < address.for_function.size(); ++i)
        change(address.for_function.at(i), other.for_function.at(i));
}

std::vector<Index> AddressFinder::fold(const Port& port, const Element& element,
                                       const TileState& state, Address& address) {
    const Fold& fold = port.fold.value();
    const int64_t middle = fold.axes[0].length / 2;
    const Index first = geometry_.sum(fold.axes[0].index, element, state);
    if (first.high() <= middle) return {};
    const bool always = first.low() > middle;
    const std::string is_image =
        always ? "true"
               : code_.let("bool", "image", fmt::format("{} > {}", code_.text(first), middle));
    if (&port == &pass_.store) {
        // Without the dimensions that step by whole periods, a thread's elements share one test.
        Linear in_period = fold.axes[0].index;
        for (int64_t& weight : in_period)
            weight %= fold.period;
        const std::string twin =
            fmt::format("{} && 2 * ({}) % {} == 0", is_image,
                        code_.text(geometry_.sum(in_period, element, state)), fold.period);
        address.present.below(code_.let_index(twin, 1), 1);
    }
    if (fold.only_skips) return {};

    address.is_image = is_image;
    std::vector<Index> folded;
    for (const auto& [weights, length] : fold.axes) {
        const Index index = geometry_.sum(weights, element, state);
        const std::string text = code_.text(index);
        folded.push_back(always && index.low() > 0
                             ? Index(length) - index
                             : code_.let_index(fmt::format("{0} && {1} > 0 ? {2} - ({1}) : {1}",
                                                           is_image, text, length),
                                               std::max(length, index.high())));
        displace(address, port, weights, folded.back() - index);
    }
    return folded;
}

std::vector<Address> AddressFinder::find(const Port& port, const Element& element,
                                         const Sweep& sweep, const TileState& state) {
    const auto sum = [&](const Linear& weights) { return geometry_.sum(weights, element, state); };
    Address address{geometry_.exists(element, sweep, state), sum(port.strides)};
    for (const Bound& bound : port.bounds)
        address.present.below(sum(bound.index), bound.limit);
    if (const auto& function = port.function)
        address.for_function = {sum(function->offset), sum(function->index), sum(function->batch)};
    if (&port == &pass_.store) address.present.require(geometry_.is_original(element, sweep));
    if (address.present.never()) return {};
    const std::vector<Index> folded =
        port.fold ? fold(port, element, state, address) : std::vector<Index>();

    std::vector<Address> all{address};
    for (const Window& window : port.windows) {
        // Guards keep a ragged tile from the rest, so pieces that cover an axis need none more.
        Index index = sum(window.index).within(0, last_index(window.index, state.lengths));
        if (is_in_interior_ && window.has_segments) {
            const auto [from, to] = interior_of(window);
            index = index.within(from, to - 1);
        }
        for (size_t axis = 0; axis < folded.size(); ++axis)
            if (port.fold.value().axes[axis].index == window.index) index = folded[axis];
        const std::optional<Index> turn =
            merges_ ? turn_along(window, element, state) : std::nullopt;
        std::vector<Address> changes = turn ? changes_by_turn(window, port, index, *turn, code_)
                                            : changes_by(window, port, index);
        if (merges_) changes = merged(changes, code_);
        for (const Address& before : std::exchange(all, {}))
            for (const Address& change : changes)
                all.push_back(changed(before, change));
    }
    for (Address& one : all)
        for (const auto& [index, limit, gap] : port.bounds)
            if (one.part == Part::imaginary && gap > 0) one.present.below(sum(index) + gap, limit);
    std::erase_if(all,
                  [&](const Address& one) { return !port.bounds.empty() && one.present.never(); });
    return all;
}

void AddressFinder::in_interior(const std::function<void()>& body) {
    is_in_interior_ = true;
    body();
    is_in_interior_ = false;
}

Index shift_if(const std::string& test, const Index& gap, Code& code) {
    if (gap.terms().empty() && gap.constant() == 0) return {};
    // An even gap is kept visibly so, or the elements that it shifts would not be moved in pairs.
    const std::optional<Index> half = gap.exactly_over(2);
    const Index steps = half.value_or(gap);
    return code.let_index(fmt::format("{} ? {} : 0", test, code.text(steps)),
                          std::max<int64_t>(steps.high(), 0), std::min<int64_t>(steps.low(), 0)) *
           (half ? 2 : 1);
}

std::string swapped(const std::string& value, const Address& address) {
    if (address.is_swapped.empty()) return value;
    return fmt::format("({0} ? cplx{{{1}.y, {1}.x}} : {1})", address.is_swapped, value);
}

std::string weighted(const std::string& value, const Address& address) {
    return address.weight.empty() ? value : fmt::format("({}{})", value, address.weight);
}

std::string element_argument(const Address& address, Code& code, bool in_pairs) {
    // NVIDIA's compiler joins two accesses only if it sees that the first offset is even. In a sum
    // of more terms than this it may not, so such a sum is written as twice its half.
    constexpr size_t plain_terms = 3;
    std::array<std::string, 3> members;
    std::ranges::transform(address.for_function, members.begin(), [&](const Index& member) {
        if (!in_pairs || member.terms().size() <= plain_terms) return code.text(member);
        const std::optional<Index> half = (member - member.constant()).exactly_over(2);
        if (!half) return code.text(member);
        return fmt::format("2LL * {} + {}", code.text(*half), member.constant());
    });
    return fmt::format("{{{}}}", fmt::join(members, ", "));
}

} // namespace solfft
