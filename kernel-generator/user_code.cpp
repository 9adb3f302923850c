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
struct nothing {};
)";

constexpr std::string_view loaded_real = R"(using loaded = real;
template <class Real> __device__ Real from_loaded(loaded value) { return value; }
)";
constexpr std::string_view loaded_complex = R"(using loaded = complex;
template <class Complex> __device__ Complex from_loaded(loaded value) { return {value.x, value.y}; }
)";
constexpr std::string_view stored_real = R"(using stored = real;
template <class Real> __device__ stored to_stored(Real value) { return real(value); }
)";
constexpr std::string_view stored_complex = R"(using stored = complex;
template <class Complex> __device__ stored to_stored(Complex value) { return {value.x, value.y}; }
)";

constexpr std::string_view read_either = R"(template <class Value, class... Any>
#ifdef SOLFFT_LOAD_APART
__attribute__((noinline))
#endif
__device__ Value read(const void* input, element at, void* user, Any... fetched) {
    return from_loaded<Value>(loading::load(input, at, user, fetched...));
}
template <class Value> __device__ Value read(const void* input, element at, void* user, nothing) { return read<Value>(input, at, user); }
template <class Value> __device__ Value fetch_and_read(const void* input, element at, void* user) {
    return read<Value>(input, at, user, before_load::read_ahead(input, at, user));
}
)";
constexpr std::string_view write_either = R"(template <class Value, class... Any>
#ifdef SOLFFT_STORE_APART
__attribute__((noinline))
#endif
__device__ void write(void* output, element at, Value value, void* user, Any... fetched) {
    storing::store(output, at, to_stored(value), user, fetched...);
}
template <class Value> __device__ void write(void* output, element at, Value value, void* user, nothing) { write(output, at, value, user); }
template <class Value> __device__ void fetch_and_write(void* output, element at, Value value, void* user) {
    write(output, at, value, user, before_store::read_ahead(output, at, user));
}
)";

/// A function gets a further argument only if it cannot do without, and `fetch` is found through
/// its argument's type, so any other source may use that name as it likes. The packs keep NVRTC
/// from counting the arguments of a call that is not chosen.
constexpr std::string_view read_ahead = R"(#undef fetch
namespace {space} {{ struct solfft_element : element {{}}; }}
namespace before_{verb} {{
template <bool matches = false> __device__ nothing fetch(const volatile void*, element, const volatile void*) {{
    static_assert(matches, "{verb} takes ({array}, at, {value}user), and may also take what fetch({array}, at, user) returns");
    return {{}};
}}
template <class... None> __device__ auto fetch_if_taken(int, {pointer} {array}, element at, void* user, None... none)
    -> decltype(void({space}::{verb}({array}, at, {any_value}user, none...)), nothing{{}}) {{ return {{}}; }}
template <class Void> __device__ auto fetch_if_taken(long, Void* {array}, element at, void* user) {{
    return fetch({array}, {space}::solfft_element{{at}}, user);
}}
using Fetched = decltype(fetch_if_taken(0, ({pointer})0, {{}}, nullptr));
__device__ Fetched read_ahead({pointer} {array}, element at, void* user) {{
    Fetched plain_value = {{}}; // so that any other type is an error here, and not in the kernel
    plain_value = fetch_if_taken(0, {array}, at, user);
    return plain_value;
}}
}}
)";

/// Each source has its own namespace, so that their helpers cannot clash. The empty one after it
/// makes a missing brace an error there, and not somewhere in the kernel.
std::string in_namespace(std::string_view source, std::string_view space, std::string_view name) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
    return fmt::format("namespace {0} {{\n#line 1 \"{1}\"\n{2}\n\n"
                       "#line 1 \"after the {1}\"\nnamespace a_brace_is_still_open {{}}\n}}\n",
                       space, name, source);
}

std::string load_code(const Port& port) {
    using namespace fmt::literals;
    return fmt::format("{}{}{}{}",
                       in_namespace(port.function.value().source, "loading", load_function_name),
                       is_real_array(port) ? loaded_real : loaded_complex,
                       fmt::format(fmt::runtime(read_ahead), "space"_a = "loading",
                                   "verb"_a = "load", "pointer"_a = "const void*",
                                   "array"_a = "input", "value"_a = "", "any_value"_a = ""),
                       read_either);
}

std::string store_code(const Port& port) {
    using namespace fmt::literals;
    return fmt::format("{}{}{}{}",
                       in_namespace(port.function.value().source, "storing", store_function_name),
                       is_real_array(port) ? stored_real : stored_complex,
                       fmt::format(fmt::runtime(read_ahead), "space"_a = "storing",
                                   "verb"_a = "store", "pointer"_a = "void*", "array"_a = "output",
                                   "value"_a = "value, ", "any_value"_a = "stored{}, "),
                       write_either);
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
    if (load.function) text += load_code(load);
    if (store.function) text += store_code(store);
    return text + "} }\n#line 1 \"kernel\"\n";
}

std::string probe_of(const Port& load, const Port& store, Dialect dialect) {
    std::string text = user_code(load, store, dialect) +
                       "extern \"C\" __global__ void probe(void* array, void* pointer, int at) {\n";
    if (load.function)
        text += R"(    #pragma unroll
    for (int i = 0; i < SOLFFT_LOAD_CALLS; ++i, at += 64)
        ((user::loaded*)array)[i] = user::fetch_and_read<user::loaded>(array, {at, at, 0}, pointer);
)";
    if (store.function)
        text += R"(    #pragma unroll
    for (int i = 0; i < SOLFFT_STORE_CALLS; ++i, at += 64)
        user::fetch_and_write(array, {at, at, 0}, ((user::stored*)pointer)[i], pointer);
)";
    return text + "}\n";
}

bool may_fetch(const Function& function) {
    return function.source.find("fetch") != std::string::npos;
}

void blaming_user_code(const std::function<void()>& compile) {
    try {
        compile();
    } catch (const Error& error) {
        const std::string_view text = error.what();
        const size_t said = text.find('\n');
        // A warning about one source may come before an error in the other.
        const size_t first_error = text.rfind('\n', text.find(" error", said));
        const size_t load = text.find(load_function_name, first_error);
        const size_t store = text.find(store_function_name, first_error);
        if (load == store) throw; // it names neither
        throw Error(error.status(), "the {} does not compile. The compiler said:{}",
                    load < store ? load_function_name : store_function_name, text.substr(said));
    }
}

} // namespace solfft
