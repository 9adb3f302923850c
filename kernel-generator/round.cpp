#include "kernel-generator/round.h"

#include <algorithm>

namespace solfft {
namespace {

/// The digit of `number` that has this weight and radix.
Index digit_of(const Index& number, int64_t weight, int64_t radix) {
    // Both quotients are of the number itself, so that they cancel with those of the next digit.
    const Index digit = number / weight - number / (weight * radix) * radix;
    return digit.within(0, radix - 1);
}

/// The item that is `inward` from the start of a row, or from its end.
Index from_either_end(int64_t row, const Index& inward, const Index& is_far, int64_t passed = 0) {
    const Index to_far_end = is_far * (row - 1 - 2 * passed) - is_far * inward * 2;
    return (inward + passed + to_far_end).within(0, row - 1);
}

/// A zigzag moves an item only within its row, so slower counters can go by its plain number.
struct Item {
    Index number, in_row;
};

/// The item that a seat has in the round that begins at `start`.
Item item_at(const Lane& lane, const Index& seat, int64_t start, Round& round) {
    const int64_t row = lane.zigzag_row;
    // A lone row can change ends only after each row of LDS banks, which spares them conflicts.
    if (lane.is_lone_zigzag()) {
        round.is_far = digit_of(seat, bank_row, 2);
        const Index inward = seat / (2 * bank_row) * bank_row + seat % bank_row;
        round.active.below(inward * 2 + round.is_far, row - start);
        return {.in_row = from_either_end(row, inward, round.is_far, start / 2)};
    }
    const int64_t seats = std::min(lane.threads, lane.items - start);
    round.active.below(seat, seats);
    const Index number = seat.within(0, seats - 1) + start;
    if (row == 0) return {number};
    const Index turn = number % row;
    round.is_far = turn % 2;
    return {number, from_either_end(row, turn / 2, round.is_far)};
}

/// Only global memory and tables can be overrun. In LDS a partial tile works on what is there.
bool needs_edge_checks(const Schedule& schedule, const Sweep& sweep) {
    return &sweep == &schedule.sweeps.front() || schedule.ends_with(sweep) ||
           std::ranges::any_of(sweep.operations, is_stage<Multiply>) ||
           std::ranges::any_of(sweep.operations, is_stage<Filter>);
}

void restrict_to(const Window& range, const Index& index, Condition& condition) {
    const Window::Piece& run = range.pieces.front();
    if (range.pieces.size() == 1)
        condition.below(index, run.to).below(index * -1, 1 - run.from);
    else
        condition.below((index + (run.to - run.from)) % run.to, range.count);
}

/// Whether a state is on the mirror's side of the radix step that it is joined to.
bool is_spectrum(const Sweep& sweep, const TileState& state) {
    return state.weights[sweep.mirrored_digit.value()] > 1;
}

} // namespace

Condition take_common_guard(std::vector<Round>& rounds) {
    Condition common;
    for (const auto& [index, limit] : rounds.front().active.tests()) {
        const Condition test = Condition().below(index, limit);
        const auto has_test = [&](const Round& round) { return round.active.implies(test); };
        if (std::ranges::all_of(rounds, has_test)) common.require(test);
    }
    for (Round& round : rounds)
        round.active = round.active.given(common);
    return common;
}

std::vector<std::vector<Round>> grouped_by_guard(std::vector<Round> rounds) {
    std::vector<std::vector<Round>> groups;
    for (Round& round : rounds) {
        if (round.active.never()) continue;
        const auto alike = std::ranges::find_if(groups, [&](const std::vector<Round>& group) {
            return group[0].active.is_same_as(round.active);
        });
        (alike != groups.end() ? *alike : groups.emplace_back()).push_back(std::move(round));
    }
    return groups;
}

std::span<Round> first_alike(std::span<Round> rounds, size_t most) {
    const auto has_guard = [&](const Round& round) {
        return round.active.is_same_as(rounds.front().active);
    };
    rounds = rounds.first(std::min(most, rounds.size()));
    return {rounds.begin(), std::find_if_not(rounds.begin() + 1, rounds.end(), has_guard)};
}

Geometry::Geometry(const Schedule& schedule, const Index& block, Index thread)
    : schedule_(schedule), thread_(std::move(thread)), tile_start_(schedule.widths.size()) {
    int64_t weight = 1;
    for (const int dim : schedule.block_order) {
        tile_start_[dim] = digit_of(block, weight, schedule.tiles(dim)) * schedule.widths[dim];
        weight *= schedule.tiles(dim);
    }
}

Round Geometry::round(const Sweep& sweep, const std::vector<Lane>& lanes, int64_t number,
                      bool checks_edges) const {
    Round round{.number = number};
    Element first{.digits = std::vector<Index>(schedule_.digits.size()),
                  .whole = std::vector<std::optional<Index>>(schedule_.widths.size())};
    int64_t faster_threads = 1;
    for (const Lane& lane : lanes) {
        const bool slowest = &lane == &lanes.back();
        const Index seat = slowest ? thread_ / faster_threads : thread_ % lane.threads;
        const int64_t start = number % lane.rounds() * lane.threads;
        const Item item = item_at(lane, seat, start, round);
        int64_t weight = 1;
        for (const Counter& counter : lane.counters) {
            Index value =
                digit_of(weight < lane.zigzag_row ? item.in_row : item.number, weight, counter.n);
            if (counter.zigzags) {
                first.turns[counter.dim] = tile_start_[counter.dim] + value;
                value = from_either_end(counter.n, value / 2, value % 2);
            }
            if (counter.digit)
                first.digits[*counter.digit] = value;
            else
                first.whole[counter.dim] = value;
            weight *= counter.n;
        }
        faster_threads *= lane.threads;
        number /= lane.rounds();
    }
    for (int dim = 0; dim < std::ssize(schedule_.widths); ++dim)
        if (checks_edges && !schedule_.transformed[dim] && needs_edge_checks(schedule_, sweep))
            round.active.below(rank(first, dim, sweep.before), schedule_.ranges[dim]);

    // A sweep that leaves the tile's shape as it is can leave idle rows where they are.
    const bool may_skip = &sweep != &schedule_.sweeps.front() && !schedule_.ends_with(sweep) &&
                          sweep.before.lengths == sweep.after.lengths && !schedule_.exchanges_parts;
    for (const Window& range : sweep.live)
        restrict_to(range, sum(range.index, first, sweep.before),
                    may_skip ? round.active : round.live);

    round.elements = {first};
    for (const int digit : sweep.held) {
        const size_t count = round.elements.size();
        for (int64_t value = 1; value < schedule_.held_values(sweep, digit); ++value)
            for (size_t i = 0; i < count; ++i)
                round.elements.emplace_back(round.elements[i]).digits[digit] = value;
    }
    if (sweep.mirrored_digit)
        add_image_butterflies(sweep, round.elements);
    else if (sweep.mirror)
        add_images(sweep, round.elements);
    return round;
}

void Geometry::add_images(const Sweep& sweep, std::vector<Element>& elements) const {
    const Mirror& mirror = sweep.mirror.value();
    const Index k = coordinate(elements[0], mirror.dim, sweep.before).within(0, mirror.n / 2);
    for (size_t i = 0, count = elements.size(); i < count; ++i) {
        elements[i].whole[mirror.dim] = k;
        Element& image = elements.emplace_back(elements[i]);
        image.whole[mirror.dim] = Index(mirror.n) - k;
        image.mirrored = true;
    }
}

/// Of m butterflies, number j has the elements j + m t of the spectrum. Their images are those of
/// butterfly m - j, in reverse.
void Geometry::add_image_butterflies(const Sweep& sweep, std::vector<Element>& elements) const {
    const int held = sweep.mirrored_digit.value();
    const auto [dim, radix] = schedule_.digits[held];
    const int64_t m = schedule_.widths[dim] / radix;
    const int64_t sum = schedule_.mirror_sum(sweep);
    const auto put_in = [&, dim = dim](Element& element, const Index& butterfly) {
        for (int digit = 0; digit < std::ssize(schedule_.digits); ++digit)
            if (schedule_.digits[digit].dim == dim && digit != held)
                element.digits[digit] =
                    digit_of(butterfly, sweep.before.weights[digit], schedule_.digits[digit].n);
        element.whole[dim] = butterfly + element.digits[held] * m;
        element.carry = butterfly / m;
    };
    const Index j = coordinate(elements[0], dim, sweep.before).within(0, sum / 2);
    for (size_t i = 0, count = elements.size(); i < count; ++i) {
        put_in(elements[i], j);
        Element& image = elements.emplace_back(elements[i]);
        image.digits[held] = Index(radix - 1) - image.digits[held];
        image.mirrored = true;
        put_in(image, Index(sum) - j);
    }
}

std::vector<Round> Geometry::rounds(const Sweep& sweep, bool checks_edges) const {
    std::vector<Round> all;
    all.reserve(sweep.rounds());
    for (int64_t number = 0; number < sweep.rounds(); ++number)
        all.push_back(round(sweep, sweep.lanes, number, checks_edges));
    return all;
}

Round Geometry::sole_round(const Sweep& sweep) const {
    Lane lane = sweep.lanes.front();
    lane.threads = lane.seats();
    return round(sweep, {lane}, 0, true);
}

Condition Geometry::is_within_array() const {
    Condition condition;
    for (int dim = 0; dim < std::ssize(schedule_.widths); ++dim)
        condition.below(tile_start_[dim] + (schedule_.widths[dim] - 1), schedule_.ranges[dim]);
    return condition;
}

Index Geometry::in_tile(const Element& element, int dim, const TileState& state) const {
    Index place;
    for (size_t digit = 0; digit < schedule_.digits.size(); ++digit)
        if (schedule_.digits[digit].dim == dim)
            place = std::move(place) + element.digits[digit] * state.weights[digit];
    return place;
}

Index Geometry::coordinate(const Element& element, int dim, const TileState& state) const {
    if (const auto& whole = element.whole[dim]) return *whole;
    const Index place = in_tile(element, dim, state);
    if (dim != schedule_.two_ended) return tile_start_[dim] + place;
    // The second half skips the columns that later tiles take.
    const int64_t width = schedule_.widths[dim];
    const int64_t range = schedule_.ranges[dim];
    const Index is_far = place / (width / 2);
    const Index skipped = is_far * (range - width) - is_far * tile_start_[dim];
    return (tile_start_[dim] / 2 + place + skipped).within(0, range - 1);
}

Index Geometry::rank(const Element& element, int dim, const TileState& state) const {
    if (dim != schedule_.two_ended) return coordinate(element, dim, state);
    const int64_t width = schedule_.widths[dim];
    const Index place = in_tile(element, dim, state);
    const Index is_far = place / (width / 2);
    const Index turn = place * 2 + is_far * (2 * width - 1) - is_far * place * 4;
    return tile_start_[dim] + turn.within(0, width - 1);
}

Index Geometry::sum(const Linear& weights, const Element& element, const TileState& state) const {
    Index total;
    for (int dim = 0; dim < std::ssize(weights); ++dim)
        if (weights[dim] != 0)
            total = std::move(total) + coordinate(element, dim, state) * weights[dim];
    return total;
}

Element Geometry::corner() const {
    return {.digits = std::vector<Index>(schedule_.digits.size()),
            .whole = {tile_start_.begin(), tile_start_.end()}};
}

Condition Geometry::exists(const Element& element, const Sweep& sweep,
                           const TileState& state) const {
    const bool is_paired = sweep.mirror && (!sweep.mirrored_digit || is_spectrum(sweep, state));
    Condition condition;
    for (int dim = 0; dim < std::ssize(state.lengths); ++dim)
        if ((is_paired && sweep.mirrors(dim)) ||
            (sweep.long_digit && schedule_.digits[*sweep.long_digit].dim == dim) ||
            (schedule_.transformed[dim] && state.lengths[dim] < schedule_.widths[dim]))
            condition.below(coordinate(element, dim, state), state.lengths[dim]);
    // A butterfly whose inputs were moved up by one has results that nobody wants.
    if (!is_paired && &state == &sweep.after) condition.below(element.carry, 1);
    return condition;
}

Condition Geometry::is_original(const Element& element, const Sweep& sweep) const {
    Condition condition;
    if (!element.mirrored) return condition;
    const int dim = sweep.mirror.value().dim;
    Index j = element.whole[dim].value();
    if (const auto held = sweep.mirrored_digit) {
        const int64_t radix = schedule_.digits[*held].n;
        j = j - element.digits[*held] * (schedule_.widths[dim] / radix);
        if (element.digits[*held].constant() < radix - 1) condition.below(element.carry, 1);
    }
    return condition.below(j * -2, -schedule_.mirror_sum(sweep));
}

Index Geometry::place(Element element, const Sweep& sweep, const TileState& state,
                      const std::vector<int64_t>& strides) const {
    if (const auto held = sweep.mirrored_digit) { // by its digits, which all its butterfly shares
        element.whole[schedule_.digits[*held].dim].reset();
        if (is_spectrum(sweep, state))
            element.digits[*held] = element.digits[*held] + element.carry;
    }
    return place(element, state, strides);
}

Index Geometry::place(const Element& element, const TileState& state,
                      const std::vector<int64_t>& strides) const {
    Index place;
    for (size_t digit = 0; digit < schedule_.digits.size(); ++digit) {
        const auto [dim, n] = schedule_.digits[digit];
        const int64_t weight = state.weights[digit];
        Index value = element.digits[digit];
        // The top digit is not reduced: that puts an element past the digits in its spare place.
        if (const auto& whole = element.whole[dim])
            value =
                weight * n == schedule_.widths[dim] ? *whole / weight : digit_of(*whole, weight, n);
        place = std::move(place) + value * strides[digit];
    }
    return place;
}

} // namespace solfft
