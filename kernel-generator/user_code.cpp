#include "kernel-generator/user_code.h"

#include "support/error.h"

#include <fmt/format.h>

namespace solfft {
namespace {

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

/// The words in which the code around the two functions differs.
struct Role {
    std::string_view name;           ///< what compilers call its source in their messages
    std::string_view space, verb;    ///< the namespace of that source, and the function in it
    std::string_view pointer, array; ///< the type and name of its first parameter
    std::string_view value = {},
                     any_value = {}; ///< the parameter after `at`, and an argument for it
    std::string_view real_types, complex_types, caller;
};

constexpr Role load_role{.name = "load function",
                         .space = "loading",
                         .verb = "load",
                         .pointer = "const void*",
                         .array = "input",
                         .real_types = loaded_real,
                         .complex_types = loaded_complex,
                         .caller = read_either};
constexpr Role store_role{.name = "store function",
                          .space = "storing",
                          .verb = "store",
                          .pointer = "void*",
                          .array = "output",
                          .value = "value, ",
                          .any_value = "stored{}, ",
                          .real_types = stored_real,
                          .complex_types = stored_complex,
                          .caller = write_either};

/// Each source has its own namespace, so that their helpers cannot clash. The empty one after it
/// makes a missing brace an error there, and not somewhere in the kernel.
std::string with_callers(const Port& port, const Role& role) {
    using namespace fmt::literals;
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::string_view source = port.function.value().source;
    if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
    const std::string fetcher =
        fmt::format(fmt::runtime(read_ahead), "space"_a = role.space, "verb"_a = role.verb,
                    "pointer"_a = role.pointer, "array"_a = role.array, "value"_a = role.value,
                    "any_value"_a = role.any_value);
    return fmt::format(
        "namespace {0} {{\n#line 1 \"{1}\"\n{2}\n\n"
        "#line 1 \"after the {1}\"\nnamespace a_brace_is_still_open {{}}\n}}\n{3}{4}{5}",
        role.space, role.name, source, is_real_array(port) ? role.real_types : role.complex_types,
        fetcher, role.caller);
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
    if (load.function) text += with_callers(load, load_role);
    if (store.function) text += with_callers(store, store_role);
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
        const size_t load = text.find(load_role.name, first_error);
        const size_t store = text.find(store_role.name, first_error);
        if (load == store) throw; // it names neither
        throw Error(error.status(), "the {} does not compile. The compiler said:{}",
                    load < store ? load_role.name : store_role.name, text.substr(said));
    }
}

} // namespace solfft
