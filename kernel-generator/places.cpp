#include "kernel-generator/places.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace solfft {
namespace {

/// Moves a place `distance` steps along the axis of `index`.
void displace(Place& place, const Port& port, const Linear& index, const Index& distance) {
    place.offset = place.offset + distance * weight_along(port.strides, index);
    if (const auto& function = port.function) {
        auto& [offset, number, batch] = place.for_function;
        offset = offset + distance * weight_along(function->offset, index);
        number = number + distance * weight_along(function->index, index);
    }
}

/// One place for each piece in which the index may lie.
std::vector<Place> through(const std::vector<Place>& places, const Port& port, const Window& window,
                           const Index& index) {
    std::vector<Place> result;
    for (const Place& before : places)
        for (const Window::Piece& piece : window.pieces) {
            Place place = before;
            place.present.below(index, piece.to).below(index * -1, 1 - piece.from);
            if (place.present.never()) continue;
            displace(place, port, window.index, index * (piece.slope - 1) + piece.shift);
            if (piece.part != Part::both) place.part = piece.part;
            if (piece.factor != 1) place.weight += fmt::format(" * real({})", piece.factor);
            result.push_back(std::move(place));
        }
    return result;
}

/// Whether one of the two always holds, as on either side of the border between two pieces.
bool are_opposites(const Condition& a, const Condition& b) {
    if (a.tests().size() != 1 || b.tests().size() != 1) return false;
    const Index sum = a.tests()[0].first + b.tests()[0].first;
    return sum.terms().empty() && sum.constant() + 1 == a.tests()[0].second + b.tests()[0].second;
}

} // namespace

std::vector<Index> PlaceFinder::fold(const Port& port, const Element& element,
                                     const TileState& state, Place& place) {
    const Fold& fold = port.fold.value();
    const int64_t middle = fold.axes[0].length / 2;
    const Index first = geometry_.sum(fold.axes[0].index, element, state);
    if (first.high() <= middle) return {};
    const bool always = first.low() > middle;
    const std::string is_image =
        always ? "true"
               : code_.let("bool", "image", fmt::format("{} > {}", code_.text(first), middle));
    if (&port == &pass_.store) {
        const std::string twin = fmt::format("{} && 2 * ({}) % {} == 0", is_image,
                                             code_.text(first % fold.period), fold.period);
        place.present.below(code_.let_index(twin, 1), 1);
    }
    if (fold.only_skips) return {};

    place.is_image = is_image;
    std::vector<Index> folded;
    for (const auto& [weights, length] : fold.axes) {
        const Index index = geometry_.sum(weights, element, state);
        const std::string text = code_.text(index);
        folded.push_back(always && index.low() > 0
                             ? Index(length) - index
                             : code_.let_index(fmt::format("{0} && {1} > 0 ? {2} - ({1}) : {1}",
                                                           is_image, text, length),
                                               std::max(length, index.high())));
        displace(place, port, weights, folded.back() - index);
    }
    return folded;
}

std::vector<Place> PlaceFinder::places(const Port& port, const Element& element, const Sweep& sweep,
                                       const TileState& state) {
    const auto sum = [&](const Linear& weights) { return geometry_.sum(weights, element, state); };
    Place place{geometry_.exists(element, sweep, state), sum(port.strides)};
    if (port.bound) place.present.below(sum(port.bound->index), port.bound->limit);
    if (const auto& function = port.function) {
        place.for_function = {sum(function->offset), sum(function->index), sum(function->batch)};
        // The middle element is its own mirror image, and the user's store must see it once.
        if (const auto& mirror = sweep.mirror; mirror && element.mirrored && &port == &pass_.store)
            place.present.below(geometry_.coordinate(element, mirror->dim, state) * -2, -mirror->n);
    }
    if (place.present.never()) return {};
    const std::vector<Index> folded =
        port.fold ? fold(port, element, state, place) : std::vector<Index>();

    std::vector<Place> all{place};
    for (const Window& window : port.windows) {
        Index index = sum(window.index);
        for (size_t axis = 0; axis < folded.size(); ++axis)
            if (port.fold.value().axes[axis].index == window.index) index = folded[axis];
        all = through(all, port, window, index);
    }
    return all;
}

std::vector<Place> merged(const std::vector<Place>& places, Code& code) {
    std::vector<Place> result;
    for (const Place& place : places) {
        const auto other = std::ranges::find(result, place.part, &Place::part);
        if (other == result.end()) {
            result.push_back(place);
            continue;
        }
        const std::string here = code.let("bool", "here", code.text(place.present));
        const auto choose = [&](const Index& mine, Index& theirs) {
            if (const Index gap = mine - theirs; gap.terms().empty() && gap.constant() == 0) return;
            const std::string text = code.text(mine);
            theirs = code.let_index(fmt::format("{} ? {} : {}", here, text, code.text(theirs)),
                                    mine.is_wide() || theirs.is_wide() ? INT64_MAX / 4 : INT32_MAX);
        };
        choose(place.offset, other->offset);
        for (size_t i = 0; i < place.for_function.size(); ++i)
            choose(place.for_function.at(i), other->for_function.at(i));
        if (place.weight != other->weight)
            other->weight = fmt::format(" * ({} ? 1{} : 1{})", here, place.weight, other->weight);
        const Condition there = std::exchange(other->present, {});
        if (!are_opposites(place.present, there))
            other->present.below(
                code.let_index(fmt::format("!({} || ({}))", here, code.text(there)), 1), 1);
    }
    return result;
}

std::string weighted(const std::string& value, const Place& place) {
    return place.weight.empty() ? value : fmt::format("({}{})", value, place.weight);
}

std::string element_argument(const Place& place, Code& code) {
    std::vector<std::string> members;
    for (const Index& member : place.for_function)
        members.push_back(code.text(member));
    return fmt::format("{{{}}}", fmt::join(members, ", "));
}

} // namespace solfft
