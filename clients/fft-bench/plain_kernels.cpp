#include "fft-bench/plain_kernels.h"

#include "common/workbench.h"
#include "support/arithmetic.h"

#include <fmt/format.h>

#include <cstddef>

namespace solfft {
namespace {

constexpr int block_elements = 256;

constexpr std::string_view element_source = R"(using real = {real};
using position = {position};
struct alignas(2 * sizeof(real)) cplx {{ real x, y; }};
struct Arguments {{ void* pointers[{pointers}]; }};
static {inline} void element(const Arguments& a, position i) {{
    const auto* __restrict__ in = (const {element}*)a.pointers[{in}];
    auto* __restrict__ out = ({element}*)a.pointers[{out}];
    const void* filter = a.pointers[{filter}];
{body}}}
)";

constexpr std::string_view gpu_entry = R"(extern "C" __global__ void {name}(Arguments a) {{
    const position i = position(blockIdx.x) * {block} + threadIdx.x;
    if (i < {count}) element(a, i);
}}
)";

constexpr std::string_view cpu_entry =
    R"(extern "C" void {name}(const Arguments* given, void*, int first, int end) {{
    const Arguments a = *given;
    const position last = position(end) * {block} < {count} ? position(end) * {block} : {count};
    for (position i = position(first) * {block}; i < last; ++i) element(a, i);
}}
)";

/// Runs `body` for each `i` below `count`. No index in it may pass `reach`. Every divisor is a
/// constant, and indices have 32 bits where they can, so that they cost next to nothing.
Kernel elementwise(const std::string& name, Precision precision, bool real, int64_t count,
                   int64_t reach, const std::string& body, const Target& target) {
    using namespace fmt::literals;
    constexpr size_t pointer = sizeof(void*);
    const bool cpu = target.dialect == Dialect::vector;
    Kernel kernel{.name = name,
                  .threads = cpu ? target.units : block_elements,
                  .blocks = ceil_div(count, block_elements)};
    kernel.source = fmt::format(
        element_source, "real"_a = precision == Precision::f64 ? "double" : "float",
        "position"_a = reach < INT32_MAX ? "unsigned" : "unsigned long long",
        "inline"_a = cpu ? "inline" : "__device__ __forceinline__",
        "element"_a = real ? "real" : "cplx", "pointers"_a = sizeof(KernelArguments) / pointer,
        "in"_a = offsetof(KernelArguments, in) / pointer,
        "out"_a = offsetof(KernelArguments, out) / pointer,
        "filter"_a = offsetof(KernelArguments, filter) / pointer, "body"_a = body);
    kernel.source += fmt::format(fmt::runtime(cpu ? cpu_entry : gpu_entry), "name"_a = name,
                                 "block"_a = block_elements, "count"_a = count);
    return kernel;
}

/// Each thread finds where its element of `out` is in `in`, axis by axis.
Kernel gather(const Problem& problem, Side side, const Target& target) {
    const bool pads = side == Side::input;
    std::string body = "    position rest = i, from = 0, k;\n    bool given = true;\n";
    int64_t held = 1;
    int64_t whole = 1;
    for (size_t axis = 0; axis < problem.axes.size(); ++axis) {
        const Held part(problem, axis, side);
        body += fmt::format("    k = rest % {0}, rest /= {0};\n", pads ? part.length : part.count);
        if (pads && part.skipped > 0)
            body += fmt::format("    if (k >= {}) given &= k >= {}, k -= {};\n", part.wrapped,
                                part.wrapped + part.skipped, part.skipped);
        if (!pads && part.skipped > 0)
            body += fmt::format("    if (k >= {}) k += {};\n", part.wrapped, part.skipped);
        if (pads) body += fmt::format("    given &= k < {};\n", part.count);
        body += fmt::format("    from += k * {};\n", pads ? held : whole);
        held *= part.count;
        whole *= part.length;
    }
    body += fmt::format("    out[i] = given ? in[from + rest * {}] : {}{{}};\n",
                        pads ? held : whole, is_real(problem, side) ? "real" : "cplx");
    return elementwise(pads ? "pad" : "crop", problem.precision, is_real(problem, side),
                       (pads ? whole : held) * batch(problem), whole * batch(problem), body,
                       target);
}

} // namespace

Kernel multiply_kernel(const Problem& convolution, const Target& target) {
    const int64_t n = convolution.axes[0].n;
    const int64_t modes = points(convolution) / n * (is_halved(convolution) ? n / 2 + 1 : n);
    const int64_t count = modes * batch(convolution);
    const bool shared = convolution.loops[0].filter == 0 && batch(convolution) > 1;
    std::string body = fmt::format("    const position k = {};\n    const real scale = {};\n"
                                   "    const cplx x = out[i];\n",
                                   shared ? fmt::format("i % {}", modes) : "i",
                                   convolution.scale / static_cast<double>(points(convolution)));
    if (convolution.filter == FilterForm::real_spectrum)
        body += "    const real h = ((const real*)filter)[k] * scale;\n"
                "    out[i] = {x.x * h, x.y * h};\n";
    else
        body += fmt::format("    const cplx given = ((const cplx*)filter)[k];\n"
                            "    const cplx h{{given.x * scale, given.y * {}scale}};\n"
                            "    out[i] = {{x.x * h.x - x.y * h.y, x.x * h.y + x.y * h.x}};\n",
                            convolution.correlates ? "-" : "");
    return elementwise("multiply", convolution.precision, false, count, count, body, target);
}

Kernel pad_kernel(const Problem& problem, const Target& target) {
    return gather(problem, Side::input, target);
}

Kernel crop_kernel(const Problem& problem, const Target& target) {
    return gather(problem, Side::output, target);
}

} // namespace solfft
