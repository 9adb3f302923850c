#include "solution_map/json_text.h"

#include "solution_map/map_limits.h"
#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr size_t none = std::string_view::npos;

int64_t lines_before(std::string_view text, size_t position) {
    return std::ranges::count(text.substr(0, position), '\n');
}

/// The first bracket that starts a line and is followed as in a map: "[Home]" is only a link.
size_t start_of_json(std::string_view text) {
    for (size_t at = text.find_first_not_of(blanks); at != none;
         at = text.find_first_not_of(blanks, text.find('\n', at))) {
        if (text[at] != '{' && text[at] != '[') continue;
        const size_t next = text.find_first_not_of(blanks, at + 1);
        const std::string_view followers = text[at] == '{' ? "\"}" : "{[]";
        if (next == none || followers.find(text[next]) != none) return at;
    }
    return none;
}

/// Just past the bracket that closes the one at `start`, or else the end of the text.
size_t end_of_json(std::string_view text, size_t start, std::string_view name) {
    int depth = 0;
    int commas = 0;
    bool quoted = false;
    for (size_t at = start; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"') quoted = !quoted;
        if (quoted) {
            if (c == '\\') ++at;
        } else if (c == ',') {
            if (++commas >= map_limits::values)
                throw Error(Status::bad_file, "{}: line {}: passes the limit of {} values", name,
                            lines_before(text, at) + 1, map_limits::values);
        } else if (c == '{' || c == '[') {
            if (++depth > map_limits::nesting)
                throw Error(Status::bad_file, "{}: line {}: brackets nest more than {} deep", name,
                            lines_before(text, at) + 1, map_limits::nesting);
        } else if ((c == '}' || c == ']') && --depth == 0) {
            return at + 1;
        }
    }
    return text.size();
}

} // namespace

std::string json_in(std::string_view text, std::string_view name,
                    std::vector<std::string>& warnings) {
    if (text.find('\0') != none)
        throw Error(Status::bad_file, "{}: is binary or UTF-16; save it as UTF-8 text", name);
    if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark))
        text.remove_prefix(mark.size());

    const size_t start = start_of_json(text);
    if (start == none)
        throw Error(Status::bad_file, "{}: holds no JSON: no line starts with {{\" or [{{", name);
    const int64_t above = lines_before(text, start);
    if (start > text.find_first_not_of(blanks))
        warnings.push_back(fmt::format("{}: skipped {} line{} above the JSON", name, above,
                                       above == 1 ? "" : "s"));

    size_t end = end_of_json(text, start, name);
    // What follows could be a second map or the rest of a damaged one: let the parser object.
    if (text.find('{', end) != none)
        end = text.size();
    else if (text.find_first_not_of(blanks, end) != none)
        warnings.push_back(fmt::format("{}: skipped the text after the JSON, which ends on line {}",
                                       name, lines_before(text, end) + 1));
    return std::string(above, '\n').append(text.substr(start, end - start));
}

} // namespace solfft
