#include "kernel-generator/load_writer.h"

#include "kernel-generator/user_code.h"

namespace solfft {

std::string LoadWriter::register_of(const Move& move) const {
    return move.element->value + std::string(member_for(move, pass_.load));
}

std::string LoadWriter::fetched_for(const Move& move) {
    return fmt::format("fetched_{}[{}]", move.element->value,
                       move.at.part == Part::imaginary ? 1 : 0);
}

std::string LoadWriter::function_arguments(const Address& from, Method method) {
    return fmt::format("{0}(in), {1}, {0}(b.load_user)", method,
                       element_argument(from, code_, !method.empty()));
}

/// NVIDIA's compiler moves no load past a branch, and a division or a cosine has one. The calls
/// would then wait for memory one by one, so all their fetches come first.
void LoadWriter::fetch(const Sweep& sweep, std::span<const Round> rounds, Way way) {
    size_t elements = 0;
    for (const Round& round : rounds)
        elements += round.elements.size();
    code_.line("user::before_load::Fetched fetched_x[{}][2] = {{}};", elements);
    for (const Round& round : rounds)
        code_.when(round.active, [&] {
            const std::vector<Move> moves =
                access_.moves(pass_.load, round, sweep, sweep.before, way.in_pairs);
            for (const Move& move : moves) {
                const std::string arguments =
                    function_arguments(address_of(move, moves, round, code_), way.method);
                code_.line("{}{} = user::before_load::read_ahead({});",
                           code_.prefix(move.at.present), fetched_for(move), arguments);
            }
        });
    unit_.need(Helper::holding);
    code_.line("hold(fetched_x);");
}

void LoadWriter::load(const Move& move, const Address& from, Method method) {
    const Port& port = pass_.load;
    const bool is_whole = member_for(move, port).empty();
    std::string loaded;
    if (port.function && may_fetch(*port.function))
        loaded = fmt::format("user::read<{}>({}, {})", is_whole ? "cplx" : "real",
                             function_arguments(from, method), fetched_for(move));
    else if (port.function)
        loaded = fmt::format("user::fetch_and_read<{}>({})", is_whole ? "cplx" : "real",
                             function_arguments(from, method));
    else if (is_whole)
        loaded = load_call(port, from.offset, method);
    else
        loaded = fmt::format("widen(in[{}])", code_.text(from.offset));
    code_.line("{}{} = {};", code_.prefix(move.at.present), register_of(move), loaded);
}

std::string LoadWriter::load_call(const Port& port, const Index& offset, Method method) {
    const std::string base = &port == &pass_.load ? "in" : "filter";
    return fmt::format("load{}({})", method, access_.arguments(port, method, base, offset));
}

void LoadWriter::load(const Sweep& sweep, Round& round, Way way) {
    const Port& port = pass_.load;
    const std::vector<Move> moves = access_.moves(port, round, sweep, sweep.before, way.in_pairs);
    auto move = moves.begin();
    for (Element& element : round.elements) {
        element.is_zero = move == moves.end() || move->element != &element;
        if (element.is_zero || !move->at.present.always() || !member_for(*move, port).empty())
            code_.line("{} = {{}};", element.value);
        for (; move != moves.end() && move->element == &element; ++move)
            load(*move, address_of(*move, moves, round, code_), way.method);
    }
}

/// Turns what a move has brought into its element's value.
void LoadWriter::settle(const Move& move) {
    const std::string own = register_of(move);
    std::string value = weighted(own, move.at);
    if (move.above) {
        std::array parts{weighted(own + ".x", move.at), weighted(own + ".y", *move.above)};
        if (move.at.part == Part::imaginary) std::swap(parts[0], parts[1]);
        value = fmt::format("cplx{{{}, {}}}", parts[0], parts[1]);
    }
    if (!move.at.is_image.empty())
        value = fmt::format("conjugate_if({}, {})", move.at.is_image, value);
    if (value != own) code_.line("{}{} = {};", code_.prefix(move.at.present), own, value);
    if (!move.at.is_swapped.empty() && (move.above || move.at.part == Part::imaginary))
        code_.line("{} = {};", move.element->value, swapped(move.element->value, move.at));
}

/// What is left to do once a round's loads have arrived.
void LoadWriter::settle(const Sweep& sweep, const Round& round, bool in_pairs) {
    const Port& port = pass_.load;
    if (port.windows.empty() && !port.fold) return;
    const std::vector<Move> moves = access_.moves(port, round, sweep, sweep.before, in_pairs);
    for (size_t i = 0; i < moves.size(); ++i) {
        if (const auto partner = moves[i].partner; partner && *partner > i) {
            unit_.need(Helper::swapping);
            code_.line("swap_if({}, {}, {});", code_.text(round.is_far), register_of(moves[i]),
                       register_of(moves[*partner]));
        }
        settle(moves[i]);
    }
}

void LoadWriter::load_each(const Sweep& sweep, std::span<Round> rounds, Way way) {
    for (Round& round : rounds)
        code_.when(round.active, [&] { load(sweep, round, way); });
}

/// A function uses what it loads, so a guard on each round would make each wait for the one before.
/// Threads that have all the rounds, or all but a ragged last, take them under one guard.
void LoadWriter::load_jointly(const Sweep& sweep, std::span<Round> rounds, Way way,
                              bool is_ragged) {
    Condition all;
    for (const Round& round : rounds)
        all.require(round.active);
    const auto is_idle = [](const Round& round) { return round.active.never(); };
    if (all.always() || rounds.size() == 1 || std::ranges::any_of(rounds, is_idle))
        return load_each(sweep, rounds, way);
    code_.when(all, [&] {
        for (Round& round : rounds)
            load(sweep, round, way);
    });
    code_.block("else", [&] {
        if (is_ragged) load_jointly(sweep, rounds.first(rounds.size() - 1), way, false);
        load_each(sweep, is_ragged ? rounds.last(1) : rounds, way);
    });
}

void LoadWriter::load(const Sweep& sweep, std::span<Round> rounds) {
    // All the loads come before any use of them, so that they are in flight together.
    const Port& port = pass_.load;
    const bool in_pairs = access_.has_pairs(port, rounds.front(), sweep, sweep.before);
    const auto load_by = [&](Method method) {
        if (port.function && may_fetch(*port.function)) fetch(sweep, rounds, {method, in_pairs});
        // The compiler does without a branch for a round of one element.
        const bool is_fallback = calls_for_pairs(port) && method.empty();
        if (!port.function || is_fallback || sweep.points == 1)
            return load_each(sweep, rounds, {method, in_pairs});
        load_jointly(sweep, rounds, {method, in_pairs},
                     rounds.back().active.tests().size() > rounds.front().active.tests().size());
    };
    access_.with_and_without_ends(port, sweep.before,
                                  [&] { access_.with_methods(port, in_pairs, "in", load_by); });
    for (const Round& round : rounds)
        settle(sweep, round, in_pairs);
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
