#include "kernel-generator/global_access.h"

namespace solfft {

std::string_view scalar_type(Precision precision, Unit& unit) {
    if (scalar_bytes(precision) > 2) return "real";
    unit.need(precision == Precision::f16 ? Helper::half : Helper::bfloat16);
    return precision == Precision::f16 ? "f16" : "bf16";
}

bool holds_pairs(const Port& port, const std::vector<int64_t>& lengths) {
    for (size_t dim = 0; dim < lengths.size(); ++dim)
        if (lengths[dim] > 1 && port.strides[dim] % 2 != 0) return false;
    return port.imaginary == Imaginary::offset && port.imaginary_offset == 1;
}

GlobalAccess::GlobalAccess(const Pass& pass, const Tuning& tuning, const Geometry& geometry,
                           Code& code, Unit& unit)
    : pass_(pass), tuning_(tuning), geometry_(geometry), code_(code), unit_(unit) {
    unit.need(Helper::global_access);
}

/// Runs `body` for the best method, and again under a branch if the pointer may be too odd for it.
void GlobalAccess::with_methods(const Port& port, const std::string& base,
                                const std::function<void(Method)>& body) {
    if (port.imaginary == Imaginary::absent) return body("_real");
    if (!holds_pairs(port, &port == &pass_.load ? pass_.lengths : stored_lengths(pass_)))
        return body("_parts");

    const bool is_real = port.precision == pass_.arithmetic();
    if (is_real && tuning_.buffer_instructions) {
        unit_.need(Helper::buffer_access);
        return body("_buffer"); // which asks only for the alignment of a word
    }
    const bool once = is_real && tuning_.streaming && !port.read_soon;
    if (once) unit_.need(Helper::streaming_access);
    const Method wide = once ? "_once" : "";
    if (port.aligned) return body(wide);
    code_.block(fmt::format("if (is_aligned({}))", base), [&] { body(wide); });
    code_.block("else", [&] { body("_unaligned"); });
}

GlobalAccess::Address GlobalAccess::address(const Port& port, const Element& element,
                                            const Sweep& sweep, const TileState& state) {
    Address result{geometry_.exists(element, sweep, state),
                   geometry_.sum(port.strides, element, state)};
    if (port.bound)
        result.present.below(geometry_.sum(port.bound->index, element, state), port.bound->limit);
    if (!port.fold || result.present.never()) return result;

    const int64_t middle = port.fold->axes[0].length / 2;
    const Index first = geometry_.sum(port.fold->axes[0].index, element, state);
    if (first.high() <= middle) return result;
    result.is_image = code_.let("bool", "image", fmt::format("{} > {}", code_.text(first), middle));
    for (const auto& [weights, length, stride] : port.fold->axes) {
        const Index index = geometry_.sum(weights, element, state);
        const std::string text = code_.text(index);
        const Index folded = code_.let_index(
            fmt::format("{0} && {1} > 0 ? {2} - ({1}) : {1}", result.is_image, text, length),
            std::max(length, index.high()));
        result.offset = result.offset + (folded - index) * stride;
    }
    if (&port == &pass_.store) {
        const std::string twin =
            fmt::format("{} && 2 * ({}) % {} == 0", result.is_image,
                        code_.text(first % port.fold->period), port.fold->period);
        result.present.below(code_.let_index(twin, 1), 1);
    }
    return result;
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

void GlobalAccess::load(const Sweep& sweep, std::span<Round> rounds) {
    const auto load_element = [&](Element& element, Method method) {
        const Address from = address(pass_.load, element, sweep, sweep.before);
        element.is_zero = from.present.never();
        if (!from.present.always()) code_.line("{} = {{}};", element.value);
        if (element.is_zero) return;
        const std::string where = arguments(pass_.load, method, "in", from.offset);
        code_.line("{}{} = load{}({});", code_.prefix(from.present), element.value, method, where);
    };
    // All the loads come before any use of them, so that they are in flight together.
    with_methods(pass_.load, "in", [&](Method method) {
        for (Round& round : rounds)
            code_.when(round.active, [&] {
                for (Element& element : round.elements)
                    load_element(element, method);
            });
    });
    for (size_t r = 0; r < rounds.size() && pass_.load.fold; ++r)
        for (const Element& element : rounds[r].elements)
            if (const Address from = address(pass_.load, element, sweep, sweep.before);
                !from.is_image.empty())
                code_.line("if ({0}) {1} = conjugate({1});", from.is_image, element.value);
}

void GlobalAccess::store(const Sweep& sweep, const Round& round) {
    with_methods(pass_.store, "out", [&](Method method) {
        for (const Element& element : round.elements) {
            const Address to = address(pass_.store, element, sweep, sweep.after);
            if (to.present.never()) continue;
            const std::string where = arguments(pass_.store, method, "out", to.offset);
            const std::string value =
                to.is_image.empty()
                    ? element.value
                    : fmt::format("{0} ? conjugate({1}) : {1}", to.is_image, element.value);
            code_.line("{}store{}({}, {});", code_.prefix(to.present), method, where, value);
        }
    });
}

} // namespace solfft
