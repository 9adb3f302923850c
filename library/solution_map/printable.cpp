#include "solution_map/printable.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace solfft {

std::string printable(std::string_view text) {
    const std::string literal = fmt::format("{:?}", text);
    std::string shown = literal.substr(1, literal.size() - 2);
    boost::replace_all(shown, R"(\")", R"(")");
    boost::replace_all(shown, R"(\\)", R"(\)");
    return shown;
}

} // namespace solfft
