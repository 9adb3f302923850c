#include "kernel-generator/store_writer.h"

namespace solfft {

std::string StoreWriter::value_of(const Move& move) const {
    const auto value_for = [&](const Address& to) {
        const std::string own = swapped(move.element->value, to);
        const std::string value =
            to.is_image.empty() ? own : fmt::format("conjugate_if({}, {})", to.is_image, own);
        return weighted(value + std::string(member_for(to, pass_.store)), to);
    };
    if (!move.above) return value_for(move.at);
    return fmt::format("cplx{{{}, {}}}", value_for(move.at), value_for(*move.above));
}

std::string StoreWriter::value_in(const Move& move, const std::vector<Move>& moves,
                                  const Round& round) {
    if (!move.partner) return value_of(move);
    return fmt::format("{} ? {} : {}", code_.text(round.is_far), value_of(moves[*move.partner]),
                       value_of(move));
}

void StoreWriter::write(const std::vector<Move>& moves, const Round& round, Method method) {
    const Port& port = pass_.store;
    for (const Move& move : moves) {
        const std::string value = value_in(move, moves, round);
        const Index offset = address_of(move, moves, round, code_).offset;
        const std::string text =
            member_for(move, port).empty()
                ? fmt::format("store{}({}, {})", method,
                              access_.arguments(port, method, "out", offset), value)
                : fmt::format("narrow(out[{}], {})", code_.text(offset), value);
        code_.line("{}{};", code_.prefix(move.at.present), text);
    }
}

/// For all that a compiler knows, each store changes what the next call reads, so the calls would
/// wait for memory one by one. A group's fetches therefore all come before its stores.
void StoreWriter::call_function(const std::vector<Move>& moves, const Round& round, Method method) {
    constexpr int64_t points_at_once = 8; // all of a large butterfly's would spill
    const int64_t at_once = points_at_once * (is_real_array(pass_.store) ? 2 : 1);
    const auto at = [&](const Move& move) {
        return element_argument(address_of(move, moves, round, code_), code_, !method.empty());
    };
    for (int64_t start = 0; start < std::ssize(moves); start += at_once)
        code_.block("", [&] {
            const auto group =
                std::span(moves).subspan(start, std::min(at_once, std::ssize(moves) - start));
            code_.line("user::Fetched fetched[{}] = {{}};", group.size());
            for (size_t i = 0; const Move& move : group) {
                const std::string element = at(move);
                code_.line("{0}fetched[{1}] = user::read_ahead({2}(out), {3}, {2}(b.store_user));",
                           code_.prefix(move.at.present), i++, method, element);
            }
            for (size_t i = 0; const Move& move : group) {
                const std::string value = value_in(move, moves, round);
                code_.line("{0}user::write({2}(out), {3}, {4}, {2}(b.store_user), fetched[{1}]);",
                           code_.prefix(move.at.present), i++, method, at(move), value);
            }
        });
}

void StoreWriter::store(const Sweep& sweep, const Round& round) {
    const Port& port = pass_.store;
    const bool in_pairs = access_.has_pairs(port, round, sweep, sweep.after);
    const std::vector<Move> moves = access_.moves(port, round, sweep, sweep.after, in_pairs);
    // With an odd pitch, every other row still has its pairs aligned. A copy's rounds are too small
    // to pay for that test.
    const bool tests_row = !in_pairs && has_adjacent_parts(port) && !port.function &&
                           !port.aligned && sweep.points > 1;
    const std::optional<Index> start = tests_row ? common_parity(moves, port) : std::nullopt;
    const std::string base = start ? "out + " + code_.text(*start) : "out";
    access_.with_methods(port, in_pairs || start, base, [&](Method method) {
        if (port.function) return call_function(moves, round, method);
        write(moves, round, method);
    });
}

} // namespace solfft
