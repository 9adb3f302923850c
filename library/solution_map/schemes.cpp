#include "solution_map/schemes.h"

#include <algorithm>
#include <array>

namespace solfft {
namespace {

using Axis = Step::Axis;
using Schemes = std::vector<std::string_view>;
using Shapes = std::vector<Shape>;
/// The axes of an array, fastest first. Empty for the one that a Cut has by default.
using Layout = std::vector<Axis>;

constexpr std::string_view transpose = "CS_KERNEL_TRANSPOSE";
constexpr std::string_view slowest_first = "CS_KERNEL_TRANSPOSE_XY_Z";
constexpr std::string_view fastest_last = "CS_KERNEL_TRANSPOSE_Z_XY";
constexpr std::string_view real_post = "CS_KERNEL_R_TO_CMPLX";
constexpr std::string_view real_pre = "CS_KERNEL_CMPLX_TO_R";
constexpr std::string_view widen_real = "CS_KERNEL_COPY_R_TO_CMPLX";
constexpr std::string_view keep_half = "CS_KERNEL_COPY_CMPLX_TO_HERM";
constexpr std::string_view unfold_half = "CS_KERNEL_COPY_HERM_TO_CMPLX";
constexpr std::string_view keep_real = "CS_KERNEL_COPY_CMPLX_TO_R";

Schemes complex_schemes(size_t rank) {
    if (rank == 1) return {scheme::sbrr, "CS_L1D_CC", "CS_L1D_CRT", "CS_L1D_TRTRT"};
    if (rank == 2) return {scheme::single_2d, "CS_2D_RC", "CS_2D_RTRT"};
    if (rank == 3)
        return {"CS_3D_RC", "CS_3D_RTRT", "CS_3D_TRTRTR", "CS_3D_BLOCK_CR", "CS_3D_BLOCK_RC"};
    return {};
}

std::vector<int> numbers(const std::vector<Axis>& axes) {
    std::vector<int> result(axes.size());
    std::ranges::transform(axes, result.begin(), &Axis::number);
    return result;
}

Shape hole(Slot slot) { return {{Tuning{}, {}}, {std::move(slot)}}; }

Shape under(Rule rule, const Shapes& parts) {
    Shape whole{{std::move(rule), {}}, {}};
    for (const Shape& part : parts) {
        whole.skeleton.children.push_back(part.skeleton);
        whole.slots.insert(whole.slots.end(), part.slots.begin(), part.slots.end());
    }
    return whole;
}

/// A child, and the layout that it leaves.
struct Link {
    Slot slot;
    Layout layout = {};
};

/// Children that run one after another, each on whole axes.
Shape chain(const std::vector<Link>& links) {
    Shape rest = hole(links.back().slot);
    for (auto link = links.rbegin() + 1; link != links.rend(); ++link)
        rest = under(Cut{.first = numbers(link->slot.step.axes), .order = numbers(link->layout)},
                     {hole(link->slot), rest});
    return rest;
}

Slot builtin(std::string_view scheme) { return {{}, {scheme}}; }

/// The axes of a step, and the kinds of child that schemes are made of.
struct Parts {
    Step step;
    int64_t split;
    Axis x = axis(0), y = axis(1), z = axis(2);

    Axis axis(size_t i) const { return i < step.axes.size() ? step.axes[i] : Axis{}; }
    bool forward() const { return step.kind == Kind::r2c; }

    Slot on(std::vector<Axis> axes, Schemes schemes, Kind kind = Kind::c2c) const {
        return {{std::move(axes), kind, step.unused_number}, std::move(schemes)};
    }
    Slot complex(const std::vector<Axis>& axes) const {
        return on(axes, complex_schemes(axes.size()));
    }
    Slot rows(Axis along) const { return complex({along}); }
    Slot columns(Axis along) const { return on({along}, {scheme::sbcc, scheme::sbrr}); }
    Slot even() const { return on({x}, {scheme::real_even}, step.kind); }
    Slot real_plane() const { return on({x, y}, {scheme::single_2d}, step.kind); }
};

/// A length as p q. The input is [q, p], and the output [p, q].
struct Split {
    Parts parts;
    Axis p, q;

    explicit Split(const Parts& whole)
        : parts(whole), p{whole.x.number, whole.split},
          q{whole.step.unused_number, whole.x.length / whole.split} {
        ++parts.step.unused_number;
    }
    Cut cut(const Layout& between, bool late_twiddle = false) const {
        return {.split_axis = p.number,
                .split_length = p.length,
                .order = numbers(between),
                .late_twiddle = late_twiddle};
    }
    Shape twiddled_columns() const {
        Slot slot = parts.on({p}, {scheme::sbcc});
        slot.large_twiddle = true;
        return hole(slot);
    }
    Link second_rows() const { return {parts.on({q}, {scheme::sbrr}), {q, p}}; }
};

Shapes large_cc(const Parts& parts) {
    const Split s(parts);
    Slot rows = s.parts.on({s.q}, {scheme::sbrc});
    rows.tiled_length = s.p.length;
    return {under(s.cut({s.q, s.p}), {s.twiddled_columns(), hole(rows)})};
}

Shapes large_crt(const Parts& parts) {
    const Split s(parts);
    return {under(s.cut({s.q, s.p}),
                  {s.twiddled_columns(), chain({s.second_rows(), {builtin(transpose)}})})};
}

Shapes large_trtrt(const Parts& parts) {
    const Split s(parts);
    const Slot turn = builtin(transpose);
    return {under(s.cut({s.p, s.q}, /*late_twiddle=*/true),
                  {chain({{turn, {s.p, s.q}}, {s.parts.rows(s.p)}}),
                   chain({{turn, {s.q, s.p}}, s.second_rows(), {turn}})})};
}

Shapes plane_rc(const Parts& p) { return {chain({{p.rows(p.x)}, {p.on({p.y}, {scheme::sbcc})}})}; }

Shapes plane_rtrt(const Parts& p) {
    const Layout yx{p.y, p.x};
    const Slot turn = builtin(transpose);
    return {chain({{p.rows(p.x)}, {turn, yx}, {p.rows(p.y), yx}, {turn}})};
}

Shapes volume_rc(const Parts& p) { return {chain({{p.complex({p.x, p.y})}, {p.columns(p.z)}})}; }

Shapes volume_rtrt(const Parts& p) {
    const Layout zxy{p.z, p.x, p.y};
    return {chain({{p.complex({p.x, p.y})},
                   {builtin(slowest_first), zxy},
                   {p.rows(p.z), zxy},
                   {builtin(fastest_last)}})};
}

/// Y and then Z as rows, each after a rotation, and a last rotation back.
std::vector<Link> rotate_through_y_and_z(const Parts& p) {
    const Layout yzx{p.y, p.z, p.x};
    const Layout zxy{p.z, p.x, p.y};
    const Slot turn = builtin(fastest_last);
    return {{turn, yzx}, {p.rows(p.y), yzx}, {turn, zxy}, {p.rows(p.z), zxy}, {turn}};
}

Shapes volume_trtrtr(const Parts& p) {
    std::vector<Link> links = rotate_through_y_and_z(p);
    links.push_back({p.rows(p.x)});
    return {chain(links)};
}

/// Also the backward real form, whose last kernel has the real step fused.
Shapes volume_block_cr(const Parts& p) {
    return {chain({{p.on({p.z}, {scheme::sbcr}), {p.z, p.x, p.y}},
                   {p.on({p.y}, {scheme::sbcr}), {p.y, p.z, p.x}},
                   {p.on({p.x}, {scheme::sbcr}, p.step.kind)}})};
}

/// Three stages that transform rows and rotate the axes. A bit of `fused` makes one a lone kernel.
Shape rotating_stages(const Parts& p, bool to_front, unsigned fused) {
    std::vector<Link> links;
    Layout layout = p.step.axes;
    for (unsigned stage = 0; stage < 3; ++stage) {
        const Layout before = layout;
        std::ranges::rotate(layout, layout.begin() + (to_front ? 2 : 1));
        if ((fused >> stage & 1U) != 0) {
            Slot kernel = p.on({before[0]}, {to_front ? scheme::sbrc_xy_z : scheme::sbrc_z_xy});
            kernel.tiled_length = layout[0].length;
            links.push_back({kernel, layout});
        } else {
            links.push_back({p.rows(before[0]), before});
            links.push_back({builtin(to_front ? slowest_first : fastest_last), layout});
        }
    }
    return chain(links);
}

Shapes volume_block_rc(const Parts& p) {
    Shapes all;
    for (const bool to_front : {true, false})
        for (unsigned fused = 0; fused < 8; ++fused)
            all.push_back(rotating_stages(p, to_front, fused));
    return all;
}

Shapes real_rows(const Parts& p) {
    const Shape rows = hole(p.rows({p.x.number, p.x.length / 2}));
    return {hole(p.on({p.x}, {scheme::sbrr}, p.step.kind)),
            p.forward() ? under(HalfLength{}, {rows, hole(builtin(real_post))})
                        : under(HalfLength{}, {hole(builtin(real_pre)), rows})};
}

/// The real step runs first going forward and last going backward. The others keep their order.
Shape around(const Parts& p, const Slot& real, std::vector<Link> complex) {
    complex.insert(p.forward() ? complex.begin() : complex.end(), {real});
    return chain(complex);
}

Shapes real_plane(const Parts& p) {
    const Layout yx{p.y, p.x};
    const Slot turn = builtin(transpose);
    return {hole(p.real_plane()), around(p, p.even(), {{p.columns(p.y)}}),
            around(p, p.even(), {{turn, yx}, {p.rows(p.y), yx}, {turn, p.step.axes}})};
}

Shapes real_volume(const Parts& p) {
    Shapes all{around(p, p.real_plane(), {{p.columns(p.z)}}),
               around(p, p.even(), {{p.columns(p.z)}, {p.columns(p.y)}})};
    if (p.forward()) {
        all.push_back(around(p, p.even(), rotate_through_y_and_z(p)));
        return all;
    }
    const Layout zxy{p.z, p.x, p.y};
    const Layout yzx{p.y, p.z, p.x};
    const Slot turn = builtin(slowest_first);
    all.push_back(around(
        p, p.even(),
        {{turn, zxy}, {p.rows(p.z), zxy}, {turn, yzx}, {p.rows(p.y), yzx}, {turn, p.step.axes}}));
    all.push_back(volume_block_cr(p)[0]);
    return all;
}

Shapes real_as_complex(const Parts& p) {
    return {under(AsComplex{}, {chain({{builtin(p.forward() ? widen_real : unfold_half)},
                                       {p.complex(p.step.axes)},
                                       {builtin(p.forward() ? keep_half : keep_real)}})})};
}

enum class Needs { complex, split, real, even };

struct InternalScheme {
    std::string_view name;
    size_t rank; ///< 0 for any
    Needs needs;
    Shapes (*shapes)(const Parts&);
};

constexpr std::array<InternalScheme, 14> internal_schemes{{
    {"CS_L1D_CC", 1, Needs::split, large_cc},
    {"CS_L1D_CRT", 1, Needs::split, large_crt},
    {"CS_L1D_TRTRT", 1, Needs::split, large_trtrt},
    {"CS_2D_RC", 2, Needs::complex, plane_rc},
    {"CS_2D_RTRT", 2, Needs::complex, plane_rtrt},
    {"CS_3D_RC", 3, Needs::complex, volume_rc},
    {"CS_3D_RTRT", 3, Needs::complex, volume_rtrt},
    {"CS_3D_TRTRTR", 3, Needs::complex, volume_trtrtr},
    {"CS_3D_BLOCK_CR", 3, Needs::complex, volume_block_cr},
    {"CS_3D_BLOCK_RC", 3, Needs::complex, volume_block_rc},
    {scheme::real_even, 1, Needs::even, real_rows},
    {"CS_REAL_2D_EVEN", 2, Needs::even, real_plane},
    {"CS_REAL_3D_EVEN", 3, Needs::even, real_volume},
    {"CS_REAL_TRANSFORM_USING_CMPLX", 0, Needs::real, real_as_complex},
}};

bool applies(const InternalScheme& scheme, const Step& step, int64_t split) {
    if (step.axes.empty() || (scheme.rank != 0 && scheme.rank != step.axes.size())) return false;
    const int64_t length = step.axes[0].length;
    const bool complex = step.kind == Kind::c2c;
    switch (scheme.needs) {
    case Needs::complex: return complex;
    case Needs::split: return complex && split > 1 && split < length && length % split == 0;
    case Needs::real: return !complex;
    case Needs::even: return !complex && length % 2 == 0;
    }
    return false;
}

} // namespace

std::vector<int64_t> Step::kernel_lengths() const {
    std::vector<int64_t> lengths(axes.size());
    std::ranges::transform(axes, lengths.begin(), &Axis::length);
    if (kind != Kind::c2c) lengths[0] /= 2;
    if (kind == Kind::c2r) std::ranges::reverse(lengths); // in the order that they run
    return lengths;
}

std::vector<int64_t> Step::token_lengths() const {
    std::vector<int64_t> lengths(axes.size());
    std::ranges::transform(axes, lengths.begin(), &Axis::length);
    if (kind == Kind::c2r) lengths[0] = lengths[0] / 2 + 1;
    return lengths;
}

Slot root_slot(const Problem& problem) {
    Slot slot{{{}, problem.kind, 0}, {}};
    for (const Dim& axis : problem.axes)
        slot.step.axes.push_back({slot.step.unused_number++, axis.n});
    if (problem.kind == Kind::c2c)
        slot.schemes = complex_schemes(problem.axes.size());
    else
        for (const InternalScheme& scheme : internal_schemes)
            if (applies(scheme, slot.step, 0)) slot.schemes.push_back(scheme.name);
    return slot;
}

std::vector<Shape> shapes(std::string_view scheme, const Step& step, int64_t split) {
    const auto* found = std::ranges::find(internal_schemes, scheme, &InternalScheme::name);
    if (found == internal_schemes.end() || !applies(*found, step, split)) return {};
    return found->shapes({step, split});
}

bool is_internal_scheme(std::string_view scheme) {
    return std::ranges::count(internal_schemes, scheme, &InternalScheme::name) > 0;
}

bool is_builtin_scheme(std::string_view scheme) {
    constexpr std::array all{transpose,  slowest_first, fastest_last, real_post, real_pre,
                             widen_real, keep_half,     unfold_half,  keep_real};
    return std::ranges::count(all, scheme) > 0;
}

} // namespace solfft
