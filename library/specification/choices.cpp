#include "specification/choices.h"

#include "solution_map/fields.h"
#include "solution_map/kernels.h"
#include "specification/names.h"

#include <fmt/format.h>

#include <algorithm>

namespace solfft {
namespace {

using Names = std::vector<std::string_view>;

/// Far past any device, and small enough that two multiply in 32 bits.
constexpr int max_count = 1 << 15;
constexpr size_t max_list = 64;

constexpr std::array kernel_schemes{scheme::sbrr,     scheme::sbcc,      scheme::sbrc,
                                    scheme::sbcr,     scheme::sbrc_xy_z, scheme::sbrc_z_xy,
                                    scheme::single_2d};
constexpr std::array<std::string_view, 3> tree_names{"scheme", "split", "lag_bytes"};
constexpr std::array<std::string_view, 10> map_terms{
    "scheme", "split",    "factors", "tpt",        "tpb",
    "wgs",    "half_lds", "dir_reg", "use_3steps", "buffer_inst"};

/// Every scheme that a root can have or a tree can hold.
const Names& all_schemes() {
    static const Names all = [] {
        Names names(kernel_schemes.begin(), kernel_schemes.end());
        for (const Kind kind : {Kind::c2c, Kind::r2c})
            for (std::vector<int64_t> lengths{4}; lengths.size() <= 3; lengths.push_back(4))
                for (const auto name : root_slot(packed({.kind = kind}, lengths, 1)).schemes)
                    if (std::ranges::count(names, name) == 0) names.push_back(name);
        names.push_back(planner_scheme);
        return names;
    }();
    return all;
}

std::string_view scheme_named(const Item& item) {
    const Names& all = all_schemes();
    if (const auto full = std::ranges::find(all, plain_name(item.text), plain_name);
        full != all.end())
        return *full;
    Names shorter(all.size());
    std::ranges::transform(all, shorter.begin(), short_name);
    return all[item.one_of(shorter)];
}

std::optional<KernelPick> pick_named(std::string_view prefix) {
    const std::string plain = plain_name(prefix);
    for (const std::string_view scheme : kernel_schemes)
        if (plain == plain_name(short_name(scheme))) return KernelPick{.scheme = scheme};
    for (int number = 1; plain.starts_with("kernel") && number <= 16; ++number)
        if (plain == fmt::format("kernel{}", number)) return KernelPick{.number = number};
    return {};
}

/// A kernel's parameters, and whether each is a flag. A new field of Tuning becomes one by itself.
const std::map<std::string_view, bool>& kernel_fields() {
    static const auto all = [] {
        std::map<std::string_view, bool> fields{
            {"factors", false}, {"tpt", false}, {"dir_reg", true}, {"joined_mirror", true}};
        Tuning tuning;
        visit_fields(tuning, [&]<class Field>(std::string_view name, Field& /*member*/) {
            if (std::is_integral_v<Field>) fields[name] = std::is_same_v<Field, bool>;
        });
        return fields;
    }();
    return all;
}

std::string_view parameter_named(std::string_view name, const Item& item, bool prefixed) {
    Names known;
    if (!prefixed) known.assign(tree_names.begin(), tree_names.end());
    for (const auto& field : kernel_fields())
        known.push_back(field.first);
    const auto found = std::ranges::find(known, plain_name(name), plain_name);
    if (found == known.end())
        item.fail(fmt::format("{} is not a parameter of an FFT{}{}", item.name,
                              prefixed ? " kernel" : "", advice(name, known)));
    return *found;
}

std::vector<int> numbers_in(const Item& item, int least) {
    if (item.elements().empty() || item.elements().size() > max_list)
        item.must_be(fmt::format("1 to {} numbers", max_list));
    std::vector<int> numbers;
    for (Item element : item.elements()) {
        element.name = item.name;
        numbers.push_back(int(element.whole_number(least, max_count)));
    }
    return numbers;
}

void read_kernel_value(std::string_view name, const Item& item, KernelChoices& kernel) {
    if (name == "factors") {
        if (item.form != Item::Form::list)
            item.must_be("a list of radices for each value, as in [[4, 4, 4], [8, 8]]");
        kernel.factors = numbers_in(item, 2);
    } else if (name == "tpt") {
        kernel.tpt = numbers_in(item, 0);
        if (kernel.tpt.size() == 2 && kernel.tpt[1] == 0) kernel.tpt.pop_back(); // as a map has it
        if (std::ranges::count(kernel.tpt, 0) > 0) item.must_be("at least 1 thread");
    } else if (kernel_fields().at(name)) {
        kernel.values[name] = item.flag() ? 1 : 0;
    } else {
        const int least = name == "tpb" || name == "wgs" ? 1 : 0;
        kernel.values[name] = int(item.whole_number(least, max_count));
    }
}

void read_value(const Item& item, Choices& choices) {
    std::string_view typed = item.name;
    KernelChoices* kernel = &choices.unprefixed;
    if (const size_t dot = typed.find('.'); dot != std::string_view::npos) {
        const std::optional<KernelPick> pick = pick_named(typed.substr(0, dot));
        if (!pick)
            item.fail(fmt::format("{} picks no kernel; start it with a kernel's scheme, such as "
                                  "sbcc., or with its number, such as kernel2.",
                                  item.name));
        kernel = &choices.prefixed[*pick];
        typed.remove_prefix(dot + 1);
    }
    const std::string_view name = parameter_named(typed, item, kernel != &choices.unprefixed);
    if (std::ranges::count(map_terms, name) == 0) choices.in_map_terms = false;
    if (name == "scheme")
        choices.scheme = scheme_named(item);
    else if (name == "split")
        choices.split = item.whole_number(2);
    else if (name == "lag_bytes")
        choices.lag_bytes = item.whole_number(0);
    else
        read_kernel_value(name, item, *kernel);
}

} // namespace

std::optional<int> KernelChoices::operator[](std::string_view name) const {
    const auto found = values.find(name);
    return found != values.end() ? std::optional(found->second) : std::nullopt;
}

void KernelChoices::override_with(const KernelChoices& other) {
    if (!other.factors.empty()) factors = other.factors;
    if (!other.tpt.empty()) tpt = other.tpt;
    for (const auto& [name, value] : other.values)
        values[name] = value;
}

Choices read_choices(const Candidate& candidate) {
    Choices choices;
    for (const Item& item : candidate)
        read_value(item, choices);
    return choices;
}

void check_parameters(const SearchSpace& space) {
    Choices unused;
    for (const Parameter& parameter : space.parameters())
        for (const Item& value : parameter.samples())
            read_value(value, unused);
}

bool picks_kernels(std::string_view prefix) { return pick_named(prefix).has_value(); }

std::string_view short_name(std::string_view scheme) {
    const KernelKind* kind = find_kernel_kind(scheme);
    return kind != nullptr ? kind->abbreviation : scheme.substr(scheme.find('_') + 1);
}

} // namespace solfft
