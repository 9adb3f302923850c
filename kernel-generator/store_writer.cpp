#include "kernel-generator/store_writer.h"

namespace solfft {

void StoreWriter::store(std::string value, const Address& to, Method method) {
    const Port& port = pass_.store;
    const std::string_view member = member_for(to, port);
    if (!to.is_image.empty()) value = fmt::format("conjugate_if({}, {})", to.is_image, value);
    value = weighted(value + std::string(member), to);
    std::string stored;
    if (port.function)
        stored = fmt::format("user::write({0}(out), {1}, {2}, {0}(b.store_user))", method,
                             element_argument(to, code_), value);
    else if (member.empty())
        stored = fmt::format("store{}({}, {})", method,
                             access_.arguments(port, method, "out", to.offset), value);
    else
        stored = fmt::format("narrow(out[{}], {})", code_.text(to.offset), value);
    code_.line("{}{};", code_.prefix(to.present), stored);
}

void StoreWriter::store(const Element& element, const std::vector<Address>& parts, Method method) {
    const Port& port = pass_.store;
    if (const auto neighbours = as_neighbours(parts); neighbours && moves_pairs(port, method)) {
        const auto& [lower, upper] = *neighbours;
        const auto part = [&](const Address& to) {
            return weighted(element.value + std::string(member_for(to, port)), to);
        };
        return code_.line("store{}({}, {{{}, {}}});", method,
                          access_.arguments(port, method, "out", lower.offset), part(lower),
                          part(upper));
    }
    for (const Address& to : parts)
        store(element.value, to, method);
}

void StoreWriter::store(const Sweep& sweep, const Round& round) {
    const Port& port = pass_.store;
    access_.with_methods(
        port, access_.has_pairs(port, round, sweep, sweep.after), "out", [&](Method method) {
            for (const Element& element : round.elements)
                store(element, merged(access_.find(port, element, sweep, sweep.after), code_),
                      method);
        });
}

} // namespace solfft
