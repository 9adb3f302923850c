#include "kernel-generator/addresses.h"

#include <fmt/ranges.h>

#include <algorithm>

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

/// One address for each piece in which the index may lie.
std::vector<Address> through(const std::vector<Address>& addresses, const Port& port,
                             const Window& window, const Index& index) {
    std::vector<Address> result;
    for (const Address& before : addresses)
        for (const Window::Piece& piece : window.pieces) {
            Address address = before;
            address.present.below(index, piece.to).below(index * -1, 1 - piece.from);
            if (address.present.never()) continue;
            displace(address, port, window.index, index * (piece.slope - 1) + piece.shift);
            if (piece.part != Part::both) address.part = piece.part;
            if (piece.factor != 1) address.weight += fmt::format(" * real({})", piece.factor);
            result.push_back(std::move(address));
        }
    return result;
}

} // namespace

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
    if (port.bound) address.present.below(sum(port.bound->index), port.bound->limit);
    if (const auto& function = port.function) {
        address.for_function = {sum(function->offset), sum(function->index), sum(function->batch)};
        // The middle element is its own mirror image, and the user's store must see it once.
        if (const auto& mirror = sweep.mirror; mirror && element.mirrored && &port == &pass_.store)
            address.present.below(geometry_.coordinate(element, mirror->dim, state) * -2,
                                  -mirror->n);
    }
    if (address.present.never()) return {};
    const std::vector<Index> folded =
        port.fold ? fold(port, element, state, address) : std::vector<Index>();

    std::vector<Address> all{address};
    for (const Window& window : port.windows) {
        Index index = sum(window.index);
        for (size_t axis = 0; axis < folded.size(); ++axis)
            if (port.fold.value().axes[axis].index == window.index) index = folded[axis];
        all = through(all, port, window, index);
    }
    return all;
}

std::string weighted(const std::string& value, const Address& address) {
    return address.weight.empty() ? value : fmt::format("({}{})", value, address.weight);
}

std::string element_argument(const Address& address, Code& code) {
    std::array<std::string, 3> members;
    std::ranges::transform(address.for_function, members.begin(),
                           [&](const Index& member) { return code.text(member); });
    return fmt::format("{{{}}}", fmt::join(members, ", "));
}

} // namespace solfft
