#include "kernel-generator/user_code.h"

#include "support/error.h"

#include <fmt/format.h>

namespace solfft {
namespace {

/// What compilers call the user's two sources in their messages.
constexpr std::string_view load_function_name = "load function";
constexpr std::string_view store_function_name = "store function";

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
constexpr std::string_view stored_real = R"(using stored = real;
template <class Real> __device__ stored to_stored(Real value) { return real(value); }
)";
constexpr std::string_view stored_complex = R"(using stored = complex;
template <class Complex> __device__ stored to_stored(Complex value) { return {value.x, value.y}; }
)";

/// A store gets a fifth argument only if it cannot do with four, and `fetch` is found through its
/// argument's type, so any other source may use that name as it likes. The packs keep NVRTC from
/// counting the arguments of a call that is not chosen.
constexpr std::string_view write_either = R"(#undef fetch
struct nothing {};
namespace storing { struct solfft_element : element {}; }
template <bool matches = false> __device__ nothing fetch(const volatile void*, element, const volatile void*) {
    static_assert(matches, "store takes (output, at, value, user), and may also take what fetch(output, at, user) returns");
    return {};
}
template <class... None> __device__ auto fetch_if_taken(int, void* output, element at, void* user, None... none)
    -> decltype(void(storing::store(output, at, stored{}, user, none...)), nothing{}) { return {}; }
template <class Void> __device__ auto fetch_if_taken(long, Void* output, element at, void* user) {
    return fetch(output, storing::solfft_element{at}, user);
}
using Fetched = decltype(fetch_if_taken(0, (void*)0, {}, nullptr));
__device__ Fetched read_ahead(void* output, element at, void* user) {
    Fetched plain_value = {}; // so that any other type is an error here, and not in the kernel
    return plain_value = fetch_if_taken(0, output, at, user);
}
template <class Value, class... Any> __device__ void write(void* output, element at, Value value, void* user, Any... fetched) {
    storing::store(output, at, to_stored(value), user, fetched...);
}
template <class Value> __device__ void write(void* output, element at, Value value, void* user, nothing) { write(output, at, value, user); }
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
                            is_real_array(store) ? stored_real : stored_complex) +
                std::string(write_either);
    return text + "} }\n#line 1 \"kernel\"\n";
}

void blaming_user_code(const std::function<void()>& compile) {
    try {
        compile();
    } catch (const Error& error) {
        const std::string_view text = error.what();
        const size_t said = text.find('\n');
        for (const std::string_view name : {load_function_name, store_function_name})
            if (text.find(name, said) != std::string_view::npos)
                throw Error(error.status(), "the {} does not compile. The compiler said:{}", name,
                            text.substr(said));
        throw;
    }
}

} // namespace solfft
