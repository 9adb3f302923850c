#include "kernel-generator/global_access.h"

namespace solfft {

std::string_view member_for(const Address& address, const Port& port) {
    if (address.part == Part::imaginary) return ".y";
    return address.part == Part::real || (port.function && is_real_array(port)) ? ".x" : "";
}

bool moves_pairs(const Port& port, Method method) { return !port.function && method != "_parts"; }

std::string_view scalar_type(Precision precision, Unit& unit) {
    if (scalar_bytes(precision) > 2) return "real";
    unit.need(precision == Precision::f16 ? Helper::half : Helper::bfloat16);
    return precision == Precision::f16 ? "f16" : "bf16";
}

GlobalAccess::GlobalAccess(const Pass& pass, const Tuning& tuning, const Geometry& geometry,
                           Code& code, Unit& unit)
    : pass_(pass), tuning_(tuning), finder_(pass, geometry, code), code_(code), unit_(unit) {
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

} // namespace solfft
