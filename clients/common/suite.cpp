#include "common/suite.h"

#include "solution_map/printable.h"
#include "solution_map/token.h"
#include "support/error.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iterator>
#include <sstream>

namespace solfft {
namespace {

/// Spreadsheets separate with commas, semicolons or tabs, and quote as they please.
std::vector<std::string> words_of(std::string line) {
    for (const std::string_view blank : {"\xEF\xBB\xBF", "\xC2\xA0"}) // byte order mark, hard space
        for (size_t at = 0; (at = line.find(blank)) != std::string::npos;)
            line.replace(at, blank.size(), " ");
    std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
    std::istringstream stream(boost::to_lower_copy(line.substr(0, line.find('#'))));
    return {std::istream_iterator<std::string>(stream), {}};
}

NamedProblem parse(const std::vector<std::string>& words) {
    if (words.size() != 3)
        throw Error(Status::bad_file, "expected 3 words (group token batch), but found {}",
                    words.size());
    int64_t count = 0;
    const char* end = words[2].data() + words[2].size();
    if (const auto read = std::from_chars(words[2].data(), end, count);
        read.ec != std::errc{} || read.ptr != end)
        throw Error(Status::bad_file, "the batch is '{}', but it must be a whole number",
                    printable(words[2]));
    const Problem problem = problem_from_token(words[1], count);
    validate(problem);
    return {printable(words[0]), words[1], problem};
}

} // namespace

std::vector<NamedProblem> read_suite(const std::filesystem::path& file) {
    std::ifstream stream(file);
    if (!stream) throw Error(Status::bad_file, "{}: cannot open the suite", file.string());
    std::vector<NamedProblem> problems;
    int number = 0;
    for (std::string text; std::getline(stream, text);) {
        if (text.find('\0') != std::string::npos)
            throw Error(Status::bad_file, "{}: this is not UTF-8 text; save it so", file.string());
        std::istringstream lines(text + '\r'); // old Mac files end lines with a bare return
        if (text.ends_with('\r')) lines.str(text);
        for (std::string line; std::getline(lines, line, '\r');) {
            ++number;
            const std::vector<std::string> words = words_of(line);
            if (words.empty() || words == std::vector<std::string>{"group", "token", "batch"})
                continue;
            try {
                problems.push_back(parse(words));
            } catch (const Error& error) {
                throw Error(Status::bad_file, "{}:{}: {}", file.string(), number, error.what());
            }
        }
    }
    if (problems.empty())
        throw Error(Status::bad_file, "{}: there is no line of `group token batch`", file.string());
    return problems;
}

} // namespace solfft
