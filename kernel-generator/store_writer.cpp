#include "kernel-generator/store_writer.h"

#include "kernel-generator/occupancy.h"
#include "support/arithmetic.h"

namespace solfft {
namespace {

/// The points whose fetches may be in flight together. All of a large butterfly's would spill.
int64_t most_fetched_points(const Pass& pass) {
    return pass.arithmetic() == Precision::f64 ? 12 : 24;
}

} // namespace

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

void StoreWriter::write(const Sweep& sweep, const Round& round) {
    const Port& port = pass_.store;
    const bool in_pairs = access_.has_pairs(port, round, sweep, sweep.after);
    const std::vector<Move> moves = access_.moves(port, round, sweep, sweep.after, in_pairs);
    // With an odd pitch, every other row still has its pairs aligned. A copy's rounds are too small
    // to pay for that test.
    const bool tests_row =
        !in_pairs && has_adjacent_parts(port) && !port.aligned && sweep.points > 1;
    const std::optional<Index> start = tests_row ? common_parity(moves, port) : std::nullopt;
    const std::string base = start ? "out + " + code_.text(*start) : "out";
    access_.with_methods(port, in_pairs || start, base,
                         [&](Method method) { write(moves, round, method); });
}

/// For all that a compiler knows, each store changes what the next call reads, so the calls would
/// wait for memory one by one. A group's fetches therefore all come before its stores.
void StoreWriter::call_function(std::span<const Call> group, Method method) {
    code_.line("user::before_store::Fetched fetched[{}] = {{}};", group.size());
    for (size_t i = 0; const Call& call : group)
        code_.line(
            "{0}fetched[{1}] = user::before_store::read_ahead({2}(out), {3}, {2}(b.store_user));",
            call.guard, i++, method, call.element);
    for (size_t i = 0; const Call& call : group)
        code_.line("{0}user::write({2}(out), {3}, {4}, {2}(b.store_user), fetched[{1}]);",
                   call.guard, i++, method, call.element, call.value);
}

void StoreWriter::call_function(const Sweep& sweep, std::span<const Round> rounds, Method method) {
    const Port& port = pass_.store;
    std::vector<Call> calls;
    for (const Round& round : rounds) {
        const std::vector<Move> moves = access_.moves(port, round, sweep, sweep.after, false);
        for (const Move& move : moves)
            calls.push_back(
                {code_.prefix(move.at.present),
                 element_argument(address_of(move, moves, round, code_), code_, !method.empty()),
                 value_in(move, moves, round)});
    }
    // Groups part no pair of reals. The first have only the registers that the points leave, at a
    // real for each fetch, and each gives those of its points to the next.
    constexpr int64_t fewest_fetches = 8;
    const int64_t words = scalar_bytes(pass_.arithmetic()) / 4;
    int64_t room =
        (registers_ - registers_beside_stores) / words - 2 * std::ssize(rounds) * sweep.points;
    const int64_t parts = is_real_array(port) ? 2 : 1;
    const int64_t points = ceil_div(std::ssize(calls), parts);
    const int64_t groups = ceil_div(points, most_fetched_points(pass_));
    for (std::span<const Call> rest = calls; !rest.empty();) {
        const int64_t size = std::min({parts * ceil_div(points, groups), std::ssize(rest),
                                       std::max(room / 2 * 2, fewest_fetches)});
        room += size * 2 / parts;
        code_.block("", [&] { call_function(rest.first(size), method); });
        rest = rest.subspan(size);
    }
}

/// Half as many points as one round may have, since each round takes registers for its indices.
size_t StoreWriter::rounds_at_once(const Sweep& sweep) const {
    if (!pass_.store.function) return 1;
    return std::max<int64_t>(1, most_fetched_points(pass_) / 2 / sweep.points);
}

void StoreWriter::store(const Sweep& sweep, std::span<const Round> rounds) {
    const Port& port = pass_.store;
    access_.with_and_without_ends(port, sweep.after, [&] {
        if (port.function)
            return access_.with_methods(
                port, false, "out", [&](Method method) { call_function(sweep, rounds, method); });
        for (const Round& round : rounds)
            write(sweep, round);
    });
}

} // namespace solfft
