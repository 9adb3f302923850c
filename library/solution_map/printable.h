#pragma once

#include <string>
#include <string_view>

namespace solfft {

/// Text from a file, fit for a terminal and valid as UTF-8: control characters, invisible ones and
/// stray bytes become escapes such as \x1b.
std::string printable(std::string_view text);

} // namespace solfft
