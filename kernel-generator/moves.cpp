#include "kernel-generator/moves.h"

namespace solfft {
namespace {

bool start_a_pair(const Address& lower, const Address& upper) {
    const Index gap = upper.offset - lower.offset;
    return gap.terms().empty() && gap.constant() == 1 && lower.offset.exactly_over(2) &&
           lower.present.is_same_as(upper.present);
}

} // namespace

std::string_view member_for(const Address& address, const Port& port) {
    if (address.part == Part::imaginary) return ".y";
    return address.part == Part::real || (port.function && is_real_array(port)) ? ".x" : "";
}

std::string_view member_for(const Move& move, const Port& port) {
    return move.above ? "" : member_for(move.at, port);
}

void add_moves(std::vector<Move>& moves, const Element& element, const std::vector<Address>& parts,
               bool in_pairs) {
    for (const int lower : {0, 1})
        if (in_pairs && parts.size() == 2 && start_a_pair(parts[lower], parts[1 - lower]))
            return moves.push_back({&element, parts[lower], parts[1 - lower]});
    for (const Address& part : parts)
        moves.push_back({&element, part});
}

std::optional<Index> common_parity(const std::vector<Move>& moves, const Port& port) {
    std::optional<Index> first;
    for (const Move& move : moves) {
        if (!member_for(move, port).empty()) continue;
        if (!first) first = move.at.offset;
        if (!(move.at.offset - *first).exactly_over(2)) return std::nullopt;
    }
    return first;
}

void cross(std::vector<Move>& moves, const Port& port) {
    for (size_t i = 0; i < moves.size() / 2; ++i) {
        const size_t j = moves.size() - 1 - i;
        Move& early = moves[i];
        Move& late = moves[j];
        if (member_for(early, port).empty() != member_for(late, port).empty() ||
            !early.at.present.is_same_as(late.at.present))
            continue;
        early.partner = j;
        late.partner = i;
    }
}

Address address_of(const Move& move, const std::vector<Move>& moves, const Round& round,
                   Code& code) {
    Address at = move.at;
    if (!move.partner) return at;
    // Early and late moves share one shift, and so one register.
    const Move& partner = moves[*move.partner];
    const int64_t sign = &partner > &move ? 1 : -1;
    const std::string is_far = code.text(round.is_far);
    for_each_index(at, partner.at, [&](Index& own, const Index& theirs) {
        own = own + shift_if(is_far, (theirs - own) * sign, code) * sign;
    });
    return at;
}

} // namespace solfft
