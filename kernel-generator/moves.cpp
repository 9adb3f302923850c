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

Index offset_of(const Move& move, const std::vector<Move>& moves, const Round& round, Code& code) {
    if (!move.partner) return move.at.offset;
    // Early and late moves share one shift, and so one register.
    const Move& partner = moves[*move.partner];
    const int64_t sign = &partner > &move ? 1 : -1;
    const Index gap = (partner.at.offset - move.at.offset) * sign;
    return move.at.offset + shift_if(code.text(round.is_far), gap, code) * sign;
}

} // namespace solfft
