#include "kernel-generator/vector/vector_access.h"

#include <algorithm>

namespace solfft {
namespace {

/// Turns a register into what memory has, or back.
std::string with_image(std::string value, const Address& address, bool reversed) {
    if (reversed) return fmt::format("conjugate(reversed({}.v))", value);
    return address.is_image.empty() ? value
                                    : fmt::format("conjugate_if({}, {})", address.is_image, value);
}

/// An imaginary part that lies alone is moved as a real one.
std::string with_part(std::string value, const Address& address) {
    if (address.part == Part::imaginary) value = fmt::format("cplx(swapped({}.v))", value);
    return weighted(value, address);
}

} // namespace

Index VectorAccess::lanes_below(const Index& index, int64_t step, int64_t limit,
                                const Index& most) {
    if (step == 0 || index.high() + (most.high() - 1) * step < limit) return most;
    const std::string room = code_.text(Index(limit + step - 1) - index);
    return code_.let_index(fmt::format("clamp(({}) / {}, {})", room, step, code_.text(most)),
                           most.high());
}

/// The name of the prelude's function after "load" or "store", with all but its last argument.
std::string VectorAccess::method(const Port& port, const Stretch& stretch) {
    const bool stores = &port == &pass_.store;
    const std::string base = stores ? "out" : &port == &pass_.load ? "in" : "filter";
    const std::string at = code_.text(stretch.address.offset);
    const std::string from = code_.text(stretch.from);
    const std::string range = from + ", " + code_.text(stretch.to);
    const bool complex = port.imaginary != Imaginary::absent && stretch.address.part == Part::both;
    const bool paired = complex && has_adjacent_parts(port);
    const bool together =
        port.precision == pass_.arithmetic() && (lanes_ == 1 || stretch.step == (paired ? 2 : 1));
    if (together && paired) return fmt::format("_pairs({} + {}, {}", base, at, range);

    const std::string arrays = fmt::format(
        "<{0}>({1} + {2}, {3} + {2}", complex, base, at,
        port.imaginary == Imaginary::plane ? base + "_imag"
                                           : fmt::format("{} + {}", base, port.imaginary_offset));
    if (together) return fmt::format("_parts{}, {}", arrays, range);
    if (base == "filter" && stretch.step == 0 && !stretch.is_alone) return "_same" + arrays;
    return fmt::format("_each{}, {}, {}", arrays, stretch.step, range);
}

std::vector<Address> VectorAccess::addresses_by_lane(const Port& port, const Run& run) {
    Element element = run.first;
    element.whole[run.dim] = *element.whole[run.dim] + lane_;
    return finder_.find(port, element, run.sweep, run.state);
}

void VectorAccess::one_by_one(const Port& port, const Run& run, const Index& count,
                              const Move& move) {
    code_.block(fmt::format("for (int lane = 0; lane < {}; ++lane)", code_.text(count)), [&] {
        for (const Address& address : addresses_by_lane(port, run))
            code_.when(address.present, [&] { move({address, 0, lane_, lane_ + 1, true}); });
    });
}

/// A run that is all on one side of the middle is still one vector, backwards on the far side.
/// Any other goes lane by lane.
void VectorAccess::across_fold(const Port& port, const Run& run, const Index& count,
                               const Move& move) {
    const Fold& fold = *port.fold;
    const auto& [weights, length] = fold.axes[0];
    const bool stores = &port == &pass_.store;
    const int64_t along = run.state.lengths[run.dim];
    if (fold.axes.size() > 1 || weights[run.dim] != 1 || !is_contiguous(port, run.dim) ||
        !port.bounds.empty() || !port.windows.empty() || (stores && along != fold.period / 2 + 1))
        return one_by_one(port, run, count, move);

    const int64_t stride = port.strides[run.dim];
    const Index index = geometry_.sum(weights, run.first, run.state);
    const Index offset = geometry_.sum(port.strides, run.first, run.state);
    code_.when(Condition().below(index + count, length / 2 + 2),
               [&] { move({{.offset = offset}, stride, 0, count}); });
    code_.when(Condition().below(Index(length / 2) - index, 0), [&] {
        // The images of the dimension's two ends are stored unfolded too.
        const Index place = *run.first.whole[run.dim];
        const Index from = stores ? lanes_below(place, 1, 1, count) : 0;
        const Index to = stores ? lanes_below(place, 1, (fold.period + 1) / 2, count) : count;
        const Index last = offset + (Index(length - lanes_ + 1) - index * 2) * stride;
        move({{.offset = last}, stride, Index(lanes_) - to, Index(lanes_) - from, false, true});
    });
    code_.when(
        Condition().below(index, length / 2 + 1).below(Index(length / 2 + 1) - index - count, 0),
        [&] { one_by_one(port, run, count, move); });
}

/// Away from a fold, addresses are linear in the lane: each test bounds it from one side, or not at
/// all.
void VectorAccess::for_stretches(const Port& port, const Run& run, const Move& move) {
    const Index count =
        lanes_ == 1 ? 1
                    : lanes_below(*run.first.whole[run.dim], 1, run.state.lengths[run.dim], lanes_);
    if (port.function) return one_by_one(port, run, count, move);
    if (lanes_ > 1 && crosses_fold(port, run.dim))
        return code_.when(geometry_.exists(run.first, run.sweep, run.state),
                          [&] { across_fold(port, run, count, move); });

    const auto at_first_lane = [&](const Index& index) {
        return (index - lane_ * index.slope(lane_)).within(index.low(), index.high());
    };
    for (const Address& address : addresses_by_lane(port, run)) {
        Stretch stretch{address, address.offset.slope(lane_), 0, count};
        stretch.address.offset = at_first_lane(address.offset);
        Condition any;
        for (const auto& [index, limit] : address.present.tests())
            if (const int64_t slope = index.slope(lane_); slope == 0)
                any.below(index, limit);
            else if (slope > 0)
                stretch.to = lanes_below(at_first_lane(index), slope, limit, stretch.to);
        for (const auto& [index, limit] : address.present.tests())
            if (const int64_t slope = index.slope(lane_); slope < 0)
                stretch.from =
                    lanes_below(at_first_lane(index) * -1, -slope, 1 - limit, stretch.to);
        if (any.tests().size() < address.present.tests().size())
            any.below(stretch.from - stretch.to, 0);
        code_.when(any, [&] { move(stretch); });
    }
}

void VectorAccess::call_function(const Port& port, const std::string& value,
                                 const Address& address) {
    const std::string at = element_argument(address, code_);
    const std::string scalar =
        fmt::format("{}.v[2 * lane{}]", value, address.part == Part::imaginary ? " + 1" : "");
    const std::string lane =
        fmt::format("{}, lane, {}", value, address.is_image.empty() ? "false" : address.is_image);
    if (&port == &pass_.store)
        code_.line("user::fetch_and_write(out, {}, {}, b.store_user);", at,
                   is_real_array(port) ? weighted(scalar, address)
                                       : fmt::format("lane_of({})", lane));
    else if (is_real_array(port))
        code_.line("{} = user::fetch_and_read<real>(in, {}, b.load_user){};", scalar, at,
                   address.weight);
    else
        code_.line("set_lane({}, user::fetch_and_read<Entry>(in, {}, b.load_user));", lane, at);
}

bool VectorAccess::load(const Port& port, const Run& run) {
    const std::string& value = run.first.value;
    bool loads = false;
    code_.line("{} = {{}};", value);
    for_stretches(port, run, [&](const Stretch& stretch) {
        const Address& from = stretch.address;
        const bool adds = stretch.is_alone || (loads && !port.windows.empty());
        loads = true;
        if (port.function) return call_function(port, value, from);
        const std::string loaded = fmt::format("load{})", method(port, stretch));
        code_.line("{} = {}{};", value, adds ? value + " + " : "",
                   with_image(with_part(loaded, from), from, stretch.reversed));
    });
    return loads;
}

void VectorAccess::multiply(const Run& run) {
    const auto& filter = std::get<Filter>(*std::ranges::find_if(
        pass_.stages, [](const Stage& stage) { return std::holds_alternative<Filter>(stage); }));
    Run factors = run;
    factors.first.value = "factors";
    code_.block("", [&] {
        code_.line("cplx factors;");
        load(filter.port, factors);
        code_.line("{0} = {0} * conjugate_if({1}, factors);", run.first.value, filter.conjugated);
    });
}

void VectorAccess::store(const Run& run) {
    const Port& port = pass_.store;
    for_stretches(port, run, [&](const Stretch& stretch) {
        const Address& to = stretch.address;
        if (port.function) return call_function(port, run.first.value, to);
        const std::string value = with_part(with_image(run.first.value, to, stretch.reversed), to);
        code_.line("store{}, {});", method(port, stretch), value);
    });
}

} // namespace solfft
