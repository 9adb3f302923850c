#pragma once

#include "specification/specification.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace solfft {

inline std::string example(std::string_view name) {
    return fmt::format("{}/specifications/{}", SOLFFT_SOURCE_DIR, name);
}

/// A real file that the project does not ship, and that may be missing.
inline std::string outside_file(std::string_view name) {
    return fmt::format("{}/../shared/search-spaces/{}", SOLFFT_SOURCE_DIR, name);
}

inline Specification read(std::string_view text) { return read_specification(text, "spec"); }

} // namespace solfft
