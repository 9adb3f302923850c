#include "kernel-generator/user_code.h"

#include <fmt/format.h>

namespace solfft {
namespace {

constexpr std::string_view user_types = R"(struct alignas(2 * sizeof(real)) complex { real x, y; };
struct element { long long offset, index, batch; };
)";

constexpr std::string_view read_real = R"(template <class Real>
__device__ Real read(const void* input, element at, void* user) { return loading::load(input, at, user); }
)";
constexpr std::string_view read_complex = R"(template <class Complex>
__device__ Complex read(const void* input, element at, void* user) {
    const complex value = loading::load(input, at, user);
    return {value.x, value.y};
}
)";
constexpr std::string_view write_real = R"(template <class Real>
__device__ void write(void* output, element at, Real value, void* user) { storing::store(output, at, real(value), user); }
)";
constexpr std::string_view write_complex = R"(template <class Complex>
__device__ void write(void* output, element at, Complex value, void* user) {
    storing::store(output, at, complex{value.x, value.y}, user);
}
)";

/// Each source has its own namespace, so that their helpers cannot clash. The empty one after it
/// makes a missing brace an error there, and not somewhere in the kernel.
std::string with_caller(std::string_view source, std::string_view space, std::string_view name,
                        std::string_view caller) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
    return fmt::format("namespace {0} {{\n#line 1 \"{1}\"\n{2}\n\n"
                       "#line 1 \"after the {1}\"\nnamespace a_brace_is_still_open {{}}\n}}\n{3}",
                       space, name, source, caller);
}

} // namespace

std::string user_code(const Port& load, const Port& store, Dialect dialect) {
    if (!load.function && !store.function) return {};
    std::string text;
    // GPU compilers have the mathematical functions built in.
    if (dialect == Dialect::vector) text += "#define __device__\n";
    if (dialect == Dialect::vector || dialect == Dialect::portable) text += "#include <math.h>\n";
    text += fmt::format("namespace {{ namespace user {{\nusing real = {};\n{}",
                        load.precision == Precision::f64 ? "double" : "float", user_types);
    if (load.function)
        text += with_caller(load.function->source, "loading", load_function_name,
                            is_real_array(load) ? read_real : read_complex);
    if (store.function)
        text += with_caller(store.function->source, "storing", store_function_name,
                            is_real_array(store) ? write_real : write_complex);
    return text + "} }\n#line 1 \"kernel\"\n";
}

} // namespace solfft
