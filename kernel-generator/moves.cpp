#include "kernel-generator/moves.h"

#include <algorithm>
#include <utility>

namespace solfft {
namespace {

Index shift_if(const std::string& test, const Index& gap, Code& code) {
    return code.let_index(fmt::format("{} ? {} : 0", test, code.text(gap)),
                          std::max<int64_t>(gap.high(), 0), std::min<int64_t>(gap.low(), 0));
}

/// Whether one of the two always holds, as on either side of the border between two pieces.
bool are_opposites(const Condition& a, const Condition& b) {
    if (a.tests().size() != 1 || b.tests().size() != 1) return false;
    const Index sum = a.tests()[0].first + b.tests()[0].first;
    return sum.terms().empty() && sum.constant() + 1 == a.tests()[0].second + b.tests()[0].second;
}

/// One address for each part, chosen as the kernel runs. A warp whose threads lie in different
/// pieces then makes one access, where it would branch to make several.
std::vector<Address> merged(const std::vector<Address>& addresses, Code& code) {
    std::vector<Address> result;
    for (const Address& address : addresses) {
        const auto other = std::ranges::find(result, address.part, &Address::part);
        if (other == result.end()) {
            result.push_back(address);
            continue;
        }
        const std::string here = code.let("bool", "here", code.text(address.present));
        const auto choose = [&](const Index& mine, Index& theirs) {
            const Index gap = mine - theirs;
            if (gap.terms().empty() && gap.constant() == 0) return;
            // Elements with the same gap then share their choice, and differ by a constant.
            theirs = theirs + shift_if(here, gap, code);
        };
        choose(address.offset, other->offset);
        for (size_t i = 0; i < address.for_function.size(); ++i)
            choose(address.for_function.at(i), other->for_function.at(i));
        if (address.weight != other->weight)
            other->weight = fmt::format(" * ({} ? 1{} : 1{})", here, address.weight, other->weight);
        const Condition there = std::exchange(other->present, {});
        if (!are_opposites(address.present, there))
            other->present.below(
                code.let_index(fmt::format("!({} || ({}))", here, code.text(there)), 1), 1);
    }
    return result;
}

bool start_a_pair(const Address& lower, const Address& upper) {
    const auto is_even = [](const Index::Term& term) { return term.factor % 2 == 0; };
    const Index gap = upper.offset - lower.offset;
    return gap.terms().empty() && gap.constant() == 1 && lower.offset.constant() % 2 == 0 &&
           std::ranges::all_of(lower.offset.terms(), is_even) && lower.present.always() &&
           upper.present.always();
}

} // namespace

std::string_view member_for(const Address& address, const Port& port) {
    if (address.part == Part::imaginary) return ".y";
    return address.part == Part::real || (port.function && is_real_array(port)) ? ".x" : "";
}

std::string_view member_for(const Move& move, const Port& port) {
    return move.above ? "" : member_for(move.at, port);
}

bool are_neighbours(const std::vector<Address>& parts) {
    return parts.size() == 2 &&
           (start_a_pair(parts[0], parts[1]) || start_a_pair(parts[1], parts[0]));
}

void add_moves(std::vector<Move>& moves, const Element& element, const std::vector<Address>& found,
               bool in_pairs, Code& code) {
    const std::vector<Address> parts = merged(found, code);
    if (in_pairs && are_neighbours(parts)) {
        const int lower = start_a_pair(parts[0], parts[1]) ? 0 : 1;
        return moves.push_back({&element, parts[lower], parts[1 - lower]});
    }
    for (const Address& part : parts)
        moves.push_back({&element, part});
}

void cross(std::vector<Move>& moves, const Port& port) {
    for (size_t i = 0; i < moves.size() / 2; ++i) {
        const size_t j = moves.size() - 1 - i;
        Move& early = moves[i];
        Move& late = moves[j];
        if (member_for(early, port).empty() != member_for(late, port).empty() ||
            !early.at.present.always() || !late.at.present.always())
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
