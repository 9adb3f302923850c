#include "specification/document.h"

#include "specification/names.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace solfft {

std::string Item::sentence(std::string_view what) const {
    return fmt::format("{}:{}: {}", *file, line, what);
}

void Item::fail(std::string_view what) const {
    throw Error(Status::bad_file, "{}", sentence(what));
}

void Item::must_be(std::string_view expected) const {
    fail(fmt::format("{} has {:.60} where it needs {}", name.empty() ? "the file" : name,
                     describe(*this), expected));
}

int64_t Item::whole_number(int64_t least, int64_t most) const {
    double value = 0; // as programs write whole numbers too: 64.0, 1e9
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
    if (read.ec != std::errc{} || read.ptr != end || value != std::floor(value) ||
        value < double(least) || value > double(most))
        must_be(fmt::format("a whole number from {} to {}", least, most));
    return int64_t(value);
}

bool Item::flag() const {
    constexpr std::array words{"false", "true", "no", "yes", "off", "on", "0", "1"};
    const auto* found = std::ranges::find(words, plain_name(text));
    if (found == words.end() || text.starts_with('-')) must_be("true or false");
    return (found - words.begin()) % 2 == 1;
}

size_t Item::one_of(std::span<const std::string_view> words) const {
    const auto found = std::ranges::find(words, plain_name(text), plain_name);
    if (found == words.end())
        fail(fmt::format("{} cannot be {:.60}{}", name, describe(*this), advice(text, words)));
    return found - words.begin();
}

std::span<const Item> Item::elements() const {
    return form == Form::list || form == Form::empty ? std::span(items) : std::span(this, 1);
}

std::vector<Item> Item::members() const {
    std::vector<Item> all;
    for (const Item& element : elements()) {
        if (element.form != Form::map && element.form != Form::empty)
            element.must_be("names with values, as in `name: value`");
        all.insert(all.end(), element.items.begin(), element.items.end());
    }
    return all;
}

const Item* Item::find(std::string_view key) const {
    const auto found = std::ranges::find(items, plain_name(key),
                                         [](const Item& item) { return plain_name(item.name); });
    return form == Form::map && found != items.end() ? &*found : nullptr;
}

std::string describe(const Item& item) {
    if (item.form == Item::Form::empty) return "nothing";
    if (item.form == Item::Form::scalar) return item.text.empty() ? "\"\"" : item.text;
    const bool is_map = item.form == Item::Form::map;
    std::string text;
    for (const Item& part : item.items)
        text += (text.empty() ? "" : ", ") + (is_map ? part.name + ": " : "") + describe(part);
    return is_map ? '{' + text + '}' : '[' + text + ']';
}

} // namespace solfft
