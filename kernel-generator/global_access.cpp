#include "kernel-generator/global_access.h"

#include "kernel-generator/zigzag.h"

namespace solfft {
namespace {

/// Never data that another block is about to ask for. A block touches the lines of an interleaved
/// row twice itself, so streaming those pays only where it keeps the array between passes in L2.
bool streams(const Pass& pass, const Port& port, const Tuning& tuning, const Schedule& schedule) {
    const bool is_reused =
        pass.has_groups() ? takes_half_sectors(port, schedule) : is_interleaved(port);
    return tuning.streaming && !port.read_soon && !is_reused;
}

} // namespace

bool calls_for_pairs(const Port& port) { return is_real_array(port) && has_adjacent_parts(port); }

std::string_view scalar_type(Precision precision, Unit& unit) {
    if (scalar_bytes(precision) > 2) return "real";
    unit.need(precision == Precision::f16 ? Helper::half : Helper::bfloat16);
    return precision == Precision::f16 ? "f16" : "bf16";
}

void mark_streams(const Pass& pass, const Tuning& tuning, const Schedule& schedule, Code& code,
                  Unit& unit) {
    for (const auto& [port, name] : {std::pair{&pass.load, "in"}, {&pass.store, "out"}}) {
        // NVIDIA's compiler never joins two accesses through a marked pointer. For a function
        // there is no other way to stream, and an array between passes is worth that price.
        const bool is_load = port == &pass.load;
        const bool has_neighbour = is_load ? pass.store.read_soon : pass.load.also_stored;
        const bool gains = port->function
                               ? has_neighbour || !calls_for_pairs(*port)
                               : !holds_pairs(*port, is_load ? pass.lengths : stored_lengths(pass));
        if (!gains || !streams(pass, *port, tuning, schedule)) continue;
        unit.need(Helper::streaming_pointers);
        code.line("{0} = streamed({0});", name);
    }
}

GlobalAccess::GlobalAccess(const Pass& pass, const Tuning& tuning, const Schedule& schedule,
                           const Geometry& geometry, Code& code, Unit& unit)
    : pass_(pass), tuning_(tuning), schedule_(schedule), geometry_(geometry),
      finder_(pass, geometry, code, true), code_(code), unit_(unit) {
    unit.need(Helper::global_access);
}

/// Loads always stand under a branch. In one basic block with the butterflies, NVIDIA's compiler
/// issues them a few at a time, and waits for memory after each few.
void GlobalAccess::with_only(Method method, const Port& port,
                             const std::function<void(Method)>& body) {
    if (&port != &pass_.load) return body(method);
    unit_.need(Helper::opaque_truth);
    code_.block("if (always())", [&] { body(method); });
}

void GlobalAccess::with_function(const Port& port, const std::string& base,
                                 const std::function<void(Method)>& body) {
    if (!calls_for_pairs(port)) return with_only("", port, body);
    unit_.need(Helper::aligned_pointers);
    code_.block(fmt::format("if (are_aligned({}, b.{}_user))", base,
                            &port == &pass_.load ? "load" : "store"),
                [&] { body("aligned"); });
    code_.block("else", [&] { body(""); });
}

void GlobalAccess::with_methods(const Port& port, bool in_pairs, const std::string& base,
                                const std::function<void(Method)>& body) {
    if (port.function) return with_function(port, base, body);
    if (port.imaginary == Imaginary::absent) return with_only("_real", port, body);
    if (!in_pairs) return with_only("_parts", port, body);

    const bool is_real = port.precision == pass_.arithmetic();
    if (is_real && tuning_.buffer_instructions) {
        unit_.need(Helper::buffer_access);
        return body("_buffer"); // which asks only for the alignment of a word
    }
    const bool once = is_real && streams(pass_, port, tuning_, schedule_);
    if (once) unit_.need(Helper::streaming_access);
    const Method wide = once ? "_once" : "";
    if (port.aligned) return body(wide);
    code_.block(fmt::format("if (is_aligned({}))", base), [&] { body(wide); });
    code_.block("else", [&] { body("_unaligned"); });
}

void GlobalAccess::with_and_without_ends(const Port& port, const TileState& state,
                                         const Code::Body& body) {
    Condition is_interior;
    for (const Window& window : port.windows) {
        if (!window.has_segments) continue;
        const auto [from, to] = interior_of(window);
        const Index first = geometry_.sum(window.index, geometry_.corner(), state);
        is_interior.below(first * -1, 1 - from)
            .below(first + last_index(window.index, schedule_.widths), to);
    }
    if (is_interior.always() || is_interior.never()) return body();
    code_.when(is_interior, [&] { finder_.in_interior(body); });
    code_.block("else", body);
}

bool GlobalAccess::has_pairs(const Port& port, const Round& round, const Sweep& sweep,
                             const TileState& state) {
    // One method serves a whole round, and only pairs that `moves` joins are known to be aligned.
    if (!is_interleaved(port) || !places_each_part(port)) return holds_pairs(port, state.lengths);
    return !port.function &&
           std::ranges::any_of(moves(port, round, sweep, state, true),
                               [](const Move& move) { return move.above.has_value(); });
}

std::vector<Move> GlobalAccess::moves(const Port& port, const Round& round, const Sweep& sweep,
                                      const TileState& state, bool in_pairs) {
    std::vector<Move> all;
    for (const Element& element : round.elements)
        add_moves(all, element, finder_.find(port, element, sweep, state),
                  in_pairs && !port.function);
    if (&port == &pass_.load ? sweep.crosses_loads : sweep.crosses_stores) cross(all, port);
    return all;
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

} // namespace solfft
