#include "kernel-generator/load_writer.h"

namespace solfft {

void LoadWriter::load(const std::string& value, const Address& from, Method method) {
    const Port& port = pass_.load;
    const std::string_view member = member_for(from, port);
    std::string loaded;
    if (port.function)
        loaded =
            fmt::format("user::read<{0}>({1}(in), {2}, {1}(b.load_user))",
                        member.empty() ? "cplx" : "real", method, element_argument(from, code_));
    else if (member.empty())
        loaded = load_call(port, from.offset, method);
    else
        loaded = fmt::format("widen(in[{}])", code_.text(from.offset));
    code_.line("{}{}{} = {};", code_.prefix(from.present), value, member, weighted(loaded, from));
}

std::string LoadWriter::load_call(const Port& port, const Index& offset, Method method) {
    const std::string base = &port == &pass_.load ? "in" : "filter";
    return fmt::format("load{}({})", method, access_.arguments(port, method, base, offset));
}

void LoadWriter::unpack(const std::string& pair, const Neighbours& from, const Element& to) {
    code_.line("{0}{1} = {2}, {0}{3} = {4};", to.value, member_for(from.lower, pass_.load),
               weighted(pair + ".x", from.lower), member_for(from.upper, pass_.load),
               weighted(pair + ".y", from.upper));
}

std::vector<LoadWriter::Crossing> LoadWriter::crossings(const Sweep& sweep, Round& round) {
    std::vector<Crossing> all;
    if (sweep.lanes.front().zigzag_row == 0) return all;
    const auto find = [&](const Element& element) {
        return as_neighbours(access_.find(pass_.load, element, sweep, sweep.before));
    };
    for (size_t i = 0, j = round.elements.size() - 1; i < j; ++i, --j)
        if (auto early = find(round.elements[i]), late = find(round.elements[j]); early && late)
            all.push_back({&round.elements[i], &round.elements[j], *early, *late});
    return all;
}

void LoadWriter::load(const Sweep& sweep, Round& round, Method method) {
    std::vector<const Element*> crossed;
    for (const auto& [early, late, a, b] : crossings(sweep, round)) {
        const std::string gap = code_.text(b.lower.offset - a.lower.offset);
        const Index shift =
            code_.let_index(fmt::format("{} ? {} : 0", code_.text(round.is_far), gap),
                            2 * sweep.points * sweep.lanes.front().items);
        code_.line("{} = {};", early->value, load_call(pass_.load, a.lower.offset + shift, method));
        code_.line("{} = {};", late->value, load_call(pass_.load, b.lower.offset - shift, method));
        crossed.insert(crossed.end(), {early, late});
    }
    for (Element& element : round.elements)
        if (std::ranges::count(crossed, &element) == 0)
            load(element, merged(access_.find(pass_.load, element, sweep, sweep.before), code_),
                 method);
}

/// What is left to do once a round's loads have arrived.
void LoadWriter::settle(const Sweep& sweep, Round& round) {
    for (const auto& [early, late, a, b] : crossings(sweep, round)) {
        const auto pick = [&](const Element* far, const Element* near) {
            return fmt::format("{} ? {} : {}", code_.text(round.is_far), far->value, near->value);
        };
        const std::string first = code_.let("cplx", "pair", pick(late, early));
        const std::string second = code_.let("cplx", "pair", pick(early, late));
        unpack(first, a, *early);
        unpack(second, b, *late);
    }
    if (!pass_.load.fold) return;
    for (const Element& element : round.elements)
        if (const auto all = access_.find(pass_.load, element, sweep, sweep.before);
            !all.empty() && !all[0].is_image.empty())
            code_.line("{0} = conjugate_if({1}, {0});", element.value, all[0].is_image);
}

void LoadWriter::load(Element& element, const std::vector<Address>& parts, Method method) {
    const Port& port = pass_.load;
    const std::string& value = element.value;
    if (const auto pair = as_neighbours(parts); pair && moves_pairs(port, method))
        return unpack(code_.let("cplx", "pair", load_call(port, pair->lower.offset, method)), *pair,
                      element);
    element.is_zero = parts.empty();
    if (parts.empty() || !parts[0].present.always() || !member_for(parts[0], port).empty())
        code_.line("{} = {{}};", value);
    for (const Address& from : parts)
        load(value, from, method);
}

void LoadWriter::load_each(const Sweep& sweep, std::span<Round> rounds, Method method) {
    for (Round& round : rounds)
        code_.when(round.active, [&] { load(sweep, round, method); });
}

/// A function uses what it loads, so a guard on each round would make each wait for the one before.
/// Threads that have all the rounds, or all but a ragged last, take them under one guard.
void LoadWriter::load_jointly(const Sweep& sweep, std::span<Round> rounds, Method method,
                              bool is_ragged) {
    Condition all;
    for (const Round& round : rounds)
        for (const auto& [index, limit] : round.active.tests())
            all.below(index, limit);
    const auto is_idle = [](const Round& round) { return round.active.never(); };
    if (all.always() || rounds.size() == 1 || std::ranges::any_of(rounds, is_idle))
        return load_each(sweep, rounds, method);
    code_.when(all, [&] {
        for (Round& round : rounds)
            load(sweep, round, method);
    });
    code_.block("else", [&] {
        if (is_ragged) load_jointly(sweep, rounds.first(rounds.size() - 1), method, false);
        load_each(sweep, is_ragged ? rounds.last(1) : rounds, method);
    });
}

void LoadWriter::load(const Sweep& sweep, std::span<Round> rounds) {
    // All the loads come before any use of them, so that they are in flight together.
    const Port& port = pass_.load;
    const bool in_pairs = access_.has_pairs(port, rounds.front(), sweep, sweep.before);
    access_.with_methods(port, in_pairs, "in", [&](Method method) {
        // The compiler does without a branch for a round of one element.
        const bool is_fallback = calls_for_pairs(port) && method.empty();
        if (!port.function || is_fallback || sweep.points == 1)
            return load_each(sweep, rounds, method);
        load_jointly(sweep, rounds, method,
                     rounds.back().active.tests().size() > rounds.front().active.tests().size());
    });
    for (Round& round : rounds)
        settle(sweep, round);
}

void LoadWriter::prefetch(const Filter& filter, const Sweep& sweep, const TileState& state) {
    unit_.need(Helper::prefetch);
    for (const Round& round : geometry_.rounds(sweep))
        code_.when(round.active, [&] {
            for (const Element& element : round.elements)
                for (const Address& from : access_.find(filter.port, element, sweep, state)) {
                    const std::string at = code_.text(from.offset);
                    code_.line("{}prefetch(filter + {});", code_.prefix(from.present), at);
                }
        });
}

void LoadWriter::multiply(const Filter& filter, const Sweep& sweep, const TileState& state,
                          const Round& round) {
    access_.with_methods(
        filter.port, holds_pairs(filter.port, state.lengths), "filter", [&](Method method) {
            for (const Element& element : round.elements)
                for (const Address& from : access_.find(filter.port, element, sweep, state)) {
                    std::string factor = load_call(filter.port, from.offset, method);
                    if (filter.conjugated) factor = fmt::format("conjugate({})", factor);
                    if (!from.is_image.empty())
                        factor = fmt::format("conjugate_if({}, {})", from.is_image, factor);
                    code_.line("{0}{1} = {1} * {2}{3};", code_.prefix(from.present), element.value,
                               factor, is_real_array(filter.port) ? ".x" : "");
                }
        });
}

} // namespace solfft
