#pragma once

#include <fmt/format.h>

#include <string_view>

namespace solfft {

/// Whether SOLFFT_LOG is set to anything but "" or "0".
bool logging();

void write_log(std::string_view line);

/// One line on standard error, if the user asked for a log.
template <class... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
    if (logging()) write_log(fmt::format(format, std::forward<Args>(args)...));
}

} // namespace solfft
