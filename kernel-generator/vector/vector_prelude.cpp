#include "kernel-generator/vector/vector_prelude.h"

#include "kernel-generator/code.h"
#include "kernel-generator/prelude.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr std::string_view types_text = R"(using size64 = unsigned long long;
#define DEVICE static inline __attribute__((always_inline))

typedef real Vector __attribute__((vector_size(2 * lanes * sizeof(real))));
typedef real Part __attribute__((vector_size(lanes * sizeof(real))));
struct Entry { real x, y; };
)";

/// Vector extensions cannot say these three things, so x86 gets an instruction for each.
constexpr std::string_view instructions_text = R"(
// a b - c in real parts, and a b + c in imaginary parts.
template <class V> DEVICE V multiply_alternating(V a, V b, V c) {
#ifdef __FMA__
    if constexpr (sizeof(V) >= 16) {
        asm("vfmaddsub231" PACKED " %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
        return c;
    }
#endif
    return a * b + c * spread(-1, 1);
}

template <class V> DEVICE auto between(int from, int to) {
    decltype(V{} < V{}) place;
    for (unsigned i = 0; i < sizeof(V) / sizeof(real); ++i) place[i] = i;
    return (place >= from) & (place < to);
}

// These two touch only the scalars from `from` up to `to`. The others read as zero.
template <class V> DEVICE V read(const real* p, int from, int to) {
    V a{};
    const bool whole = to - from == sizeof(V) / sizeof(real);
#if defined(__AVX512VL__)
    if constexpr (sizeof(V) >= 16)
        if (!__builtin_constant_p(whole) || !whole) {
            asm("vmovu" PACKED " %1, %0%{%2%}%{z%}" : "=v"(a)
                : "m"(*(const char (*)[sizeof a])p), "Yk"((unsigned short)((1 << to) - (1 << from))));
            return a;
        }
#elif defined(__AVX2__)
    if constexpr (sizeof(V) >= 16)
        if (!whole) {
            asm("vmaskmov" PACKED " %1, %2, %0" : "=x"(a)
                : "m"(*(const char (*)[sizeof a])p), "x"(between<V>(from, to)));
            return a;
        }
#endif
    if (whole) return __builtin_memcpy(&a, p, sizeof a), a;
    V some{};
    for (int i = from; i < to; ++i) some[i] = p[i];
    return some;
}
template <class V> DEVICE void write(real* p, int from, int to, V a) {
    const bool whole = to - from == sizeof(V) / sizeof(real);
#if defined(__AVX512VL__)
    if constexpr (sizeof(V) >= 16)
        if (!__builtin_constant_p(whole) || !whole) {
            asm("vmovu" PACKED " %1, %0%{%2%}" : "+m"(*(char (*)[sizeof a])p)
                : "v"(a), "Yk"((unsigned short)((1 << to) - (1 << from))));
            return;
        }
#elif defined(__AVX2__)
    if constexpr (sizeof(V) >= 16)
        if (!whole) {
            asm("vmaskmov" PACKED " %1, %2, %0" : "+m"(*(char (*)[sizeof a])p)
                : "x"(a), "x"(between<V>(from, to)));
            return;
        }
#endif
    if (whole) return void(__builtin_memcpy(p, &a, sizeof a));
    const V some = a;
    for (int i = from; i < to; ++i) p[i] = some[i];
}
)";

constexpr std::string_view complex_text = R"(
struct cplx {
    Vector v;
    cplx() = default;
    cplx(Vector v) : v(v) {}
    cplx(real x, real y) : v(spread(x, y)) {}
    cplx(Entry a) : v(spread(a.x, a.y)) {}
};
// i times a vector. Its signs wait, to join a later factor or a fused multiply-add.
struct Turned {
    Vector swapped, factor;
    operator cplx() const { return swapped * factor; }
};
DEVICE cplx operator+(cplx a, cplx b) { return a.v + b.v; }
DEVICE cplx operator-(cplx a, cplx b) { return a.v - b.v; }
DEVICE cplx operator*(cplx a, real b) { return a.v * b; }
DEVICE Turned operator*(Turned a, real b) { return {a.swapped, a.factor * b}; }
DEVICE cplx operator*(cplx a, cplx b) { return multiply_alternating(a.v, both_x(b.v), swapped(a.v) * both_y(b.v)); }
DEVICE cplx operator*(cplx a, const Entry& b) { return multiply_alternating(a.v, spread(b.x, b.x), swapped(a.v) * b.y); }
DEVICE cplx plus_product(cplx c, cplx a, cplx b) { return multiply_alternating(a.v, both_x(b.v), multiply_alternating(swapped(a.v), both_y(b.v), c.v)); }
DEVICE cplx plus_product(cplx c, cplx a, const Entry& b) { return multiply_alternating(a.v, spread(b.x, b.x), multiply_alternating(swapped(a.v), spread(b.y, b.y), c.v)); }
DEVICE Turned times_i(cplx a) { return {swapped(a.v), spread(-1, 1)}; }
DEVICE cplx conjugate(cplx a) { return a.v * spread(1, -1); }
DEVICE cplx conjugate_if(bool flip, cplx a) { return flip ? conjugate(a) : a; }
DEVICE cplx real_part(cplx a) { return joined(x_of(a.v), Part{}); }
DEVICE real widen(real a) { return a; }
DEVICE void narrow(real& to, real a) { to = a; }
DEVICE int clamp(long long n, int most) { return n < 0 ? 0 : n < most ? n : most; }
template <class T> DEVICE T lookup(const T* p) { return *p; }
)";

constexpr std::string_view access_text = R"(
// The lanes from `from` up to `to`, as neighbours in memory or `step` scalars apart.
DEVICE cplx load_pairs(const real* p, int from, int to) { return read<Vector>(p, 2 * from, 2 * to); }
DEVICE void store_pairs(real* p, int from, int to, cplx a) { write(p, 2 * from, 2 * to, a.v); }
template <bool complex> DEVICE cplx load_parts(const real* x, const real* y, int from, int to) {
    return joined(read<Part>(x, from, to), complex ? read<Part>(y, from, to) : Part{});
}
template <bool complex> DEVICE void store_parts(real* x, real* y, int from, int to, cplx a) {
    write(x, from, to, x_of(a.v));
    if (complex) write(y, from, to, y_of(a.v));
}
template <bool complex> DEVICE cplx load_same(const real* x, const real* y) { return {*x, complex ? *y : 0}; }
template <bool complex, class T> DEVICE cplx load_each(const T* x, const T* y, long long step, int from, int to) {
    Vector a{};
    for (int i = from; i < to; ++i) {
        a[2 * i] = widen(x[i * step]);
        if (complex) a[2 * i + 1] = widen(y[i * step]);
    }
    return a;
}
template <bool complex, class T> DEVICE void store_each(T* x, T* y, long long step, int from, int to, cplx a) {
    for (int i = from; i < to; ++i) {
        narrow(x[i * step], a.v[2 * i]);
        if (complex) narrow(y[i * step], a.v[2 * i + 1]);
    }
}
// One lane, which memory may hold as its conjugate.
DEVICE void set_lane(cplx& a, int lane, bool flip, Entry z) { a.v[2 * lane] = z.x, a.v[2 * lane + 1] = flip ? -z.y : z.y; }
DEVICE Entry lane_of(const cplx& a, int lane, bool flip) { return {a.v[2 * lane], flip ? -a.v[2 * lane + 1] : a.v[2 * lane + 1]}; }
)";

template <class Item>
std::string list_of(int count, Item item) {
    std::string text;
    for (int i = 0; i < count; ++i)
        text += fmt::format("{}{}", i > 0 ? ", " : "", item(i));
    return text;
}

/// The permutations, whose indices have to be written out.
std::string shuffles(int lanes) {
    const int scalars = 2 * lanes;
    std::string text =
        fmt::format("DEVICE Vector spread(real x, real y) {{ return Vector{{{}}}; }}\n",
                    list_of(scalars, [](int i) { return "xy"[i % 2]; }));
    const auto define = [&](std::string_view head, std::string_view second, int count, auto from) {
        text += fmt::format("DEVICE {} {{ return __builtin_shufflevector(a, {}, {}); }}\n", head,
                            second, list_of(count, from));
    };
    define("Vector swapped(Vector a)", "a", scalars, [](int i) { return i ^ 1; });
    define("Vector both_x(Vector a)", "a", scalars, [](int i) { return i & ~1; });
    define("Vector both_y(Vector a)", "a", scalars, [](int i) { return i | 1; });
    define("Vector reversed(Vector a)", "a", scalars, [&](int i) { return i ^ (scalars - 2); });
    define("Part x_of(Vector a)", "a", lanes, [](int i) { return 2 * i; });
    define("Part y_of(Vector a)", "a", lanes, [](int i) { return 2 * i + 1; });
    define("Vector joined(Part a, Part b)", "b", scalars,
           [&](int i) { return i / 2 + i % 2 * lanes; });
    for (int size = 2; size < scalars; size *= 2) {
        define(fmt::format("Vector even_blocks{}(Vector a, Vector b)", size / 2), "b", scalars,
               [&](int i) { return (i & size) != 0 ? i - size + scalars : i; });
        define(fmt::format("Vector odd_blocks{}(Vector a, Vector b)", size / 2), "b", scalars,
               [&](int i) { return (i & size) != 0 ? i + scalars : i + size; });
    }
    return text;
}

/// A square is transposed by exchanging the off-diagonal blocks of each size.
std::string transpose(int lanes) {
    Code code;
    code.line("Vector even;");
    for (int size = lanes / 2; size > 0; size /= 2)
        for (int row = 0; row < lanes; ++row)
            if ((row & size) == 0)
                code.line("even = even_blocks{0}(x[{1}].v, x[{2}].v), x[{2}] = odd_blocks{0}("
                          "x[{1}].v, x[{2}].v), x[{1}] = even;",
                          size, row, row + size);
    return fmt::format("\nDEVICE void transpose(cplx (&x)[lanes]) {{\n{}}}\n", code.source());
}

} // namespace

std::string vector_prelude(Precision arithmetic, int lanes, std::span<const Precision> stored) {
    const bool wide = arithmetic == Precision::f64;
    std::string text =
        fmt::format("using real = {};\n#define PACKED \"{}\"\nconstexpr int lanes = {};\n{}{}{}{}",
                    wide ? "double" : "float", wide ? "pd" : "ps", lanes, types_text,
                    shuffles(lanes), instructions_text, complex_text);
    for (const auto& [precision, helper] :
         {std::pair{Precision::f16, Helper::half}, {Precision::bf16, Helper::bfloat16}})
        if (std::ranges::count(stored, precision) > 0)
            text += helper_prelude(helper, Dialect::vector);
    text += std::string(access_text) + transpose(lanes);
    for (const Helper helper :
         {Helper::doubling, Helper::first_additions, Helper::real_steps, Helper::cosine_steps})
        text += helper_prelude(helper, Dialect::vector);
    return text;
}

} // namespace solfft
