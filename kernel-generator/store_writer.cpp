#include "kernel-generator/store_writer.h"

#include <algorithm>
#include <utility>

namespace solfft {

std::vector<StoreWriter::Store> StoreWriter::stores_of(const Element& element, const Sweep& sweep,
                                                       Method method) {
    const Port& port = pass_.store;
    const auto value_for = [&](const Address& to) {
        const std::string value =
            to.is_image.empty() ? element.value
                                : fmt::format("conjugate_if({}, {})", to.is_image, element.value);
        return weighted(value + std::string(member_for(to, port)), to);
    };
    const std::vector<Address> parts =
        merged(access_.find(port, element, sweep, sweep.after), code_);
    if (const auto pair = as_neighbours(parts); pair && moves_pairs(port, method))
        return {{fmt::format("cplx{{{}, {}}}", value_for(pair->lower), value_for(pair->upper)),
                 pair->lower, false}};
    std::vector<Store> stores;
    stores.reserve(parts.size());
    for (const Address& to : parts)
        stores.push_back({value_for(to), to, !member_for(to, port).empty()});
    return stores;
}

/// In a zigzag, a far thread's late stores fill the gaps in a near thread's early ones. So far
/// threads make theirs in reverse, and each instruction writes whole sectors.
void StoreWriter::cross(Store& early, Store& late, const Index& is_far) {
    if (early.is_part != late.is_part || !early.to.present.always() || !late.to.present.always())
        return;
    const auto pick = [&](const std::string& far, const std::string& near) {
        return fmt::format("{} ? {} : {}", code_.text(is_far), far, near);
    };
    const Index gap = late.to.offset - early.to.offset;
    const Index shift =
        code_.let_index(pick(code_.text(gap), "0"), std::max(gap.high(), -gap.low()));
    early.to.offset = early.to.offset + shift;
    late.to.offset = late.to.offset - shift;
    late.value = pick(std::exchange(early.value, pick(late.value, early.value)), late.value);
}

void StoreWriter::write(const Store& store, Method method) {
    const Port& port = pass_.store;
    const auto& [value, to, is_part] = store;
    std::string text;
    if (port.function)
        text = fmt::format("user::write({0}(out), {1}, {2}, {0}(b.store_user))", method,
                           element_argument(to, code_), value);
    else if (is_part)
        text = fmt::format("narrow(out[{}], {})", code_.text(to.offset), value);
    else
        text = fmt::format("store{}({}, {})", method,
                           access_.arguments(port, method, "out", to.offset), value);
    code_.line("{}{};", code_.prefix(to.present), text);
}

void StoreWriter::store(const Sweep& sweep, const Round& round) {
    const Port& port = pass_.store;
    const bool crosses = sweep.lanes.front().zigzag_row > 0;
    access_.with_methods(
        port, access_.has_pairs(port, round, sweep, sweep.after), "out", [&](Method method) {
            std::vector<Store> stores;
            for (const Element& element : round.elements)
                std::ranges::move(stores_of(element, sweep, method), std::back_inserter(stores));
            for (size_t i = 0; crosses && i < stores.size() / 2; ++i)
                cross(stores[i], stores[stores.size() - 1 - i], round.is_far);
            for (const Store& store : stores)
                write(store, method);
        });
}

} // namespace solfft
