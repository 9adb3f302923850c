#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace solfft {

/// The JSON in a file as people save it, with its line numbers kept. Lines of a web page above and
/// below it are left out, which adds to `warnings`. Throws Status::bad_file, with `name` and the
/// line, if there is no JSON or it is past map_limits.
std::string json_in(std::string_view text, std::string_view name,
                    std::vector<std::string>& warnings);

} // namespace solfft
