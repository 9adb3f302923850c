#include "solution_map/builtin_maps.h"

#include "solution_map/read.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

namespace solfft {
namespace {

/// The string that follows `key` at `position`.
std::string_view value_after(std::string_view text, size_t position, std::string_view key) {
    text.remove_prefix(position + key.size());
    return text.substr(0, text.find('"'));
}

/// Each entry's text by its token. An entry starts a line, and no other line starts with a brace.
std::map<std::string_view, std::string_view> entry_texts(std::string_view text) {
    constexpr std::string_view start = "\n{";
    constexpr std::string_view key = R"("token":")";
    std::map<std::string_view, std::string_view> entries;
    text = text.substr(0, text.rfind(']'));
    for (size_t at = text.find(start); at != std::string_view::npos;) {
        const size_t next = text.find(start, at + 1);
        const std::string_view entry = text.substr(at, next - at);
        entries[value_after(entry, entry.find(key), key)] = entry.substr(0, entry.rfind('}') + 1);
        at = next;
    }
    return entries;
}

} // namespace

SolutionMap BuiltinMap::excerpt(std::string_view minimal_token) const {
    auto unused = entry_texts(text);
    std::vector<std::string_view> taken;
    for (auto next = unused.lower_bound(minimal_token);
         next != unused.end() && next->first.starts_with(minimal_token); next = unused.erase(next))
        taken.push_back(next->second);

    constexpr std::string_view key = R"("child_token":")";
    for (size_t i = 0; i < taken.size(); ++i)
        for (size_t at = taken[i].find(key); at != std::string_view::npos;
             at = taken[i].find(key, at + 1))
            if (const auto child = unused.extract(value_after(taken[i], at, key)))
                taken.push_back(child.mapped());
    // Version 4 has all that version 3 has.
    return read_trusted_map(fmt::format(R"({{"Version":4,"Data":[{}]}})", fmt::join(taken, ",")),
                            name());
}

const BuiltinMap* find_builtin_map(std::string_view name) {
    for (const BuiltinMap& builtin : builtin_maps())
        if (boost::iequals(name, builtin.arch) || boost::iequals(name, builtin.name()))
            return &builtin;
    return nullptr;
}

} // namespace solfft
