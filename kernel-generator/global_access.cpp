#include "kernel-generator/global_access.h"

namespace solfft {
namespace {

/// The member of a register that an address fills or takes, if it is not the whole.
std::string_view member_for(const Address& address, const Port& port) {
    if (address.part == Part::imaginary) return ".y";
    return address.part == Part::real || (port.function && is_real_array(port)) ? ".x" : "";
}

bool moves_pairs(const Port& port, std::string_view method) {
    return !port.function && method != "_parts";
}

} // namespace

std::string_view scalar_type(Precision precision, Unit& unit) {
    if (scalar_bytes(precision) > 2) return "real";
    unit.need(precision == Precision::f16 ? Helper::half : Helper::bfloat16);
    return precision == Precision::f16 ? "f16" : "bf16";
}

GlobalAccess::GlobalAccess(const Pass& pass, const Tuning& tuning, const Geometry& geometry,
                           Code& code, Unit& unit)
    : pass_(pass), tuning_(tuning), geometry_(geometry), finder_(pass, geometry, code), code_(code),
      unit_(unit) {
    unit.need(Helper::global_access);
}

/// Loads always stand under a branch. In one basic block with the butterflies, NVIDIA's compiler
/// issues them a few at a time, and waits for memory after each few.
void GlobalAccess::with_function(const Port& port, const std::string& base,
                                 const std::function<void(Method)>& body) {
    const bool loads = &port == &pass_.load;
    if (!is_real_array(port) || port.imaginary_offset != 1 || port.imaginary == Imaginary::absent) {
        if (!loads) return body("");
        unit_.need(Helper::opaque_truth);
        return code_.block("if (always())", [&] { body(""); });
    }
    // A function that is called for two neighbours can move both at once, if it knows this.
    unit_.need(Helper::aligned_pointers);
    code_.block(fmt::format("if (are_aligned({}, b.{}_user))", base, loads ? "load" : "store"),
                [&] { body("aligned"); });
    code_.block("else", [&] { body(""); });
}

/// Runs `body` for the best method, and again under a branch if the pointer may be too odd for it.
void GlobalAccess::with_methods(const Port& port, bool in_pairs, const std::string& base,
                                const std::function<void(Method)>& body) {
    if (port.function) return with_function(port, base, body);
    if (port.imaginary == Imaginary::absent) return body("_real");
    if (!in_pairs) return body("_parts");

    const bool is_real = port.precision == pass_.arithmetic();
    if (is_real && tuning_.buffer_instructions) {
        unit_.need(Helper::buffer_access);
        return body("_buffer"); // which asks only for the alignment of a word
    }
    // Each cache line of an interleaved row is touched twice.
    const bool once = is_real && tuning_.streaming && !port.read_soon && !is_interleaved(port);
    if (once) unit_.need(Helper::streaming_access);
    const Method wide = once ? "_once" : "";
    if (port.aligned) return body(wide);
    code_.block(fmt::format("if (is_aligned({}))", base), [&] { body(wide); });
    code_.block("else", [&] { body("_unaligned"); });
}

bool GlobalAccess::has_pairs(const Port& port, const Round& round, const Sweep& sweep,
                             const TileState& state) {
    if (!is_interleaved(port)) return holds_pairs(port, state.lengths);
    return std::ranges::any_of(round.elements, [&](const Element& element) {
        return as_neighbours(finder_.find(port, element, sweep, state)).has_value();
    });
}

std::string GlobalAccess::arguments(const Port& port, Method method, const std::string& base,
                                    const Index& offset) {
    const std::string at = code_.text(offset);
    if (method == "_buffer") return fmt::format("{}, {}", base, at);
    if (method != "_parts") return fmt::format("{} + {}", base, at);
    if (port.imaginary == Imaginary::plane)
        return fmt::format("{0} + {1}, {0}_imag + {1}", base, at);
    return fmt::format("{0} + {1}, {0} + {1} + {2}", base, at, port.imaginary_offset);
}

void GlobalAccess::load(const std::string& value, const Address& from, Method method) {
    const Port& port = pass_.load;
    const std::string_view member = member_for(from, port);
    std::string loaded;
    if (port.function)
        loaded =
            fmt::format("user::read<{0}>({1}(in), {2}, {1}(b.load_user))",
                        member.empty() ? "cplx" : "real", method, element_argument(from, code_));
    else if (member.empty())
        loaded = fmt::format("load{}({})", method, arguments(port, method, "in", from.offset));
    else
        loaded = fmt::format("widen(in[{}])", code_.text(from.offset));
    code_.line("{}{}{} = {};", code_.prefix(from.present), value, member, weighted(loaded, from));
}

void GlobalAccess::load(Element& element, const std::vector<Address>& parts, Method method) {
    const Port& port = pass_.load;
    const std::string& value = element.value;
    if (const auto neighbours = as_neighbours(parts); neighbours && moves_pairs(port, method)) {
        const auto& [lower, upper] = *neighbours;
        const std::string pair = code_.let(
            "cplx", "pair",
            fmt::format("load{}({})", method, arguments(port, method, "in", lower.offset)));
        return code_.line("{0}{1} = {2}, {0}{3} = {4};", value, member_for(lower, port),
                          weighted(pair + ".x", lower), member_for(upper, port),
                          weighted(pair + ".y", upper));
    }
    element.is_zero = parts.empty();
    if (parts.empty() || !parts[0].present.always() || !member_for(parts[0], port).empty())
        code_.line("{} = {{}};", value);
    for (const Address& from : parts)
        load(value, from, method);
}

void GlobalAccess::load(const Sweep& sweep, std::span<Round> rounds) {
    const auto addresses = [&](const Element& element) {
        return finder_.find(pass_.load, element, sweep, sweep.before);
    };
    const auto load_round = [&](std::vector<Element>& elements, Method method) {
        for (size_t i = 0; i < elements.size(); ++i) {
            // In a zigzag, elements as far from the two ends have the same cache lines.
            const size_t from_either_end = i % 2 == 0 ? i / 2 : elements.size() - 1 - i / 2;
            Element& element = elements[sweep.lanes.front().zigzags ? from_either_end : i];
            load(element, merged(addresses(element), code_), method);
        }
    };
    // All the loads come before any use of them, so that they are in flight together.
    const bool in_pairs = has_pairs(pass_.load, rounds.front(), sweep, sweep.before);
    with_methods(pass_.load, in_pairs, "in", [&](Method method) {
        for (Round& round : rounds)
            code_.when(round.active, [&] { load_round(round.elements, method); });
    });
    for (size_t r = 0; r < rounds.size() && pass_.load.fold; ++r)
        for (const Element& element : rounds[r].elements)
            if (const auto all = addresses(element); !all.empty() && !all[0].is_image.empty())
                code_.line("{0} = conjugate_if({1}, {0});", element.value, all[0].is_image);
}

void GlobalAccess::prefetch(const Filter& filter, const Sweep& sweep, const TileState& state) {
    unit_.need(Helper::prefetch);
    for (const Round& round : geometry_.rounds(sweep))
        code_.when(round.active, [&] {
            for (const Element& element : round.elements)
                for (const Address& from : finder_.find(filter.port, element, sweep, state)) {
                    const std::string at = code_.text(from.offset);
                    code_.line("{}prefetch(filter + {});", code_.prefix(from.present), at);
                }
        });
}

void GlobalAccess::multiply(const Filter& filter, const Sweep& sweep, const TileState& state,
                            const Round& round) {
    with_methods(
        filter.port, holds_pairs(filter.port, state.lengths), "filter", [&](Method method) {
            for (const Element& element : round.elements)
                for (const Address& from : finder_.find(filter.port, element, sweep, state)) {
                    std::string factor =
                        fmt::format("load{}({})", method,
                                    arguments(filter.port, method, "filter", from.offset));
                    if (filter.conjugated) factor = fmt::format("conjugate({})", factor);
                    if (!from.is_image.empty())
                        factor = fmt::format("conjugate_if({}, {})", from.is_image, factor);
                    code_.line("{0}{1} = {1} * {2}{3};", code_.prefix(from.present), element.value,
                               factor, is_real_array(filter.port) ? ".x" : "");
                }
        });
}

void GlobalAccess::store(std::string value, const Address& to, Method method) {
    const Port& port = pass_.store;
    const std::string_view member = member_for(to, port);
    if (!to.is_image.empty()) value = fmt::format("conjugate_if({}, {})", to.is_image, value);
    value = weighted(value + std::string(member), to);
    std::string stored;
    if (port.function)
        stored = fmt::format("user::write({0}(out), {1}, {2}, {0}(b.store_user))", method,
                             element_argument(to, code_), value);
    else if (member.empty())
        stored = fmt::format("store{}({}, {})", method, arguments(port, method, "out", to.offset),
                             value);
    else
        stored = fmt::format("narrow(out[{}], {})", code_.text(to.offset), value);
    code_.line("{}{};", code_.prefix(to.present), stored);
}

void GlobalAccess::store(const Element& element, const std::vector<Address>& parts, Method method) {
    const Port& port = pass_.store;
    if (const auto neighbours = as_neighbours(parts); neighbours && moves_pairs(port, method)) {
        const auto& [lower, upper] = *neighbours;
        const auto part = [&](const Address& to) {
            return weighted(element.value + std::string(member_for(to, port)), to);
        };
        return code_.line("store{}({}, {{{}, {}}});", method,
                          arguments(port, method, "out", lower.offset), part(lower), part(upper));
    }
    for (const Address& to : parts)
        store(element.value, to, method);
}

void GlobalAccess::store(const Sweep& sweep, const Round& round) {
    const Port& port = pass_.store;
    with_methods(port, has_pairs(port, round, sweep, sweep.after), "out", [&](Method method) {
        for (const Element& element : round.elements)
            store(element, merged(finder_.find(port, element, sweep, sweep.after), code_), method);
    });
}

} // namespace solfft
