#include "kernel-generator/vector/vector_access.h"

namespace solfft {
namespace {

std::string as_in_memory(std::string value, const std::string& image, bool reversed) {
    if (reversed) return fmt::format("conjugate(reversed({}.v))", value);
    return image.empty() ? value : fmt::format("({0} ? conjugate({1}) : {1})", image, value);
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
std::string VectorAccess::method(const Port& port, int dim, const Piece& piece) {
    const std::string base = &port == &pass_.load ? "in" : "out";
    const std::string at = code_.text(piece.offset);
    const std::string from = code_.text(piece.from);
    const std::string range = from + ", " + code_.text(piece.to);
    const bool paired = port.imaginary == Imaginary::offset && port.imaginary_offset == 1;
    const bool together = lanes_ == 1 ? port.precision == pass_.arithmetic()
                                      : is_contiguous(port, dim) && !piece.is_alone;
    if (together && paired) return fmt::format("_pairs({} + {}, {}", base, at, range);

    const std::string arrays = fmt::format(
        "<{0}>({1} + {2}, {3} + {2}", port.imaginary != Imaginary::absent, base, at,
        port.imaginary == Imaginary::plane ? base + "_imag"
                                           : fmt::format("{} + {}", base, port.imaginary_offset));
    if (together) return fmt::format("_parts{}, {}", arrays, range);
    return fmt::format("_each{}, {}, {}", arrays, piece.is_alone ? 0 : port.strides[dim], range);
}

/// A run that is all on one side of the middle is still one vector, backwards on the far side.
/// Any other goes lane by lane.
void VectorAccess::across_fold(const Port& port, const Run& run, const Index& count,
                               const Move& move) {
    const auto one_by_one = [&] {
        code_.block(fmt::format("for (int lane = 0; lane < {}; ++lane)", code_.text(count)), [&] {
            const Index lane = Index::named("lane", lanes_ - 1);
            Element element = run.first;
            element.whole[run.dim] = *element.whole[run.dim] + lane;
            const auto address = global_.address(port, element, run.sweep, run.state);
            code_.when(address.present, [&] {
                move({address.offset, lane, lane + 1, true}, address.is_image, false);
            });
        });
    };
    const Fold& fold = *port.fold;
    const auto& [weights, length, stride] = fold.axes[0];
    const bool stores = &port == &pass_.store;
    const int64_t along = run.state.lengths[run.dim];
    if (fold.axes.size() > 1 || weights[run.dim] != 1 || !is_contiguous(port, run.dim) ||
        port.bound || (stores && along != fold.period / 2 + 1))
        return one_by_one();

    const Index index = geometry_.sum(weights, run.first, run.state);
    const Index offset = geometry_.sum(port.strides, run.first, run.state);
    code_.when(Condition().below(index + count, length / 2 + 2),
               [&] { move({offset, 0, count}, "", false); });
    code_.when(Condition().below(Index(length / 2) - index, 0), [&] {
        // The images of the dimension's two ends are stored unfolded too.
        const Index place = *run.first.whole[run.dim];
        const Index from = stores ? lanes_below(place, 1, 1, count) : 0;
        const Index to = stores ? lanes_below(place, 1, (fold.period + 1) / 2, count) : count;
        const Index last = offset + (Index(length - lanes_ + 1) - index * 2) * stride;
        move({last, Index(lanes_) - to, Index(lanes_) - from}, "", true);
    });
    code_.when(
        Condition().below(index, length / 2 + 1).below(Index(length / 2 + 1) - index - count, 0),
        one_by_one);
}

void VectorAccess::for_pieces(const Port& port, const Run& run, const Move& move) {
    Index count = lanes_;
    if (lanes_ > 1) {
        count = lanes_below(*run.first.whole[run.dim], 1, run.state.lengths[run.dim], count);
        if (crosses_fold(port, run.dim)) return across_fold(port, run, count, move);
    }
    const auto address = global_.address(port, run.first, run.sweep, run.state);
    code_.when(address.present, [&] {
        if (const auto& bound = port.bound; bound && lanes_ > 1)
            count = lanes_below(geometry_.sum(bound->index, run.first, run.state),
                                bound->index[run.dim], bound->limit, count);
        move({address.offset, 0, count}, address.is_image, false);
    });
}

bool VectorAccess::load(const Run& run) {
    const std::string& value = run.first.value;
    bool loads = false;
    code_.line("{} = {{}};", value);
    for_pieces(pass_.load, run, [&](const Piece& piece, const std::string& image, bool reversed) {
        const std::string loaded = fmt::format("load{})", method(pass_.load, run.dim, piece));
        code_.line("{} = {}{};", value, piece.is_alone ? value + " + " : "",
                   as_in_memory(loaded, image, reversed));
        loads = true;
    });
    return loads;
}

void VectorAccess::store(const Run& run) {
    for_pieces(pass_.store, run, [&](const Piece& piece, const std::string& image, bool reversed) {
        code_.line("store{}, {});", method(pass_.store, run.dim, piece),
                   as_in_memory(run.first.value, image, reversed));
    });
}

} // namespace solfft
