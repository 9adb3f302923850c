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

void StoreWriter::write(const Move& move, const Address& to, const std::string& value,
                        Method method) {
    const Port& port = pass_.store;
    std::string text;
    if (port.function)
        text = fmt::format("user::write({0}(out), {1}, {2}, {0}(b.store_user))", method,
                           element_argument(to, code_), value);
    else if (!member_for(move, port).empty())
        text = fmt::format("narrow(out[{}], {})", code_.text(to.offset), value);
    else
        text = fmt::format("store{}({}, {})", method,
                           access_.arguments(port, method, "out", to.offset), value);
    code_.line("{}{};", code_.prefix(move.at.present), text);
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
        for (const Move& move : moves) {
            std::string value = value_of(move);
            if (move.partner)
                value = fmt::format("{} ? {} : {}", code_.text(round.is_far),
                                    value_of(moves[*move.partner]), value);
            write(move, address_of(move, moves, round, code_), value, method);
        }
    });
}

} // namespace solfft
