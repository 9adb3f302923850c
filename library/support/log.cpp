#include "support/log.h"

#include <cstdio>
#include <cstdlib>

namespace solfft {

bool logging() {
    static const bool enabled = [] {
        const char* setting = std::getenv("SOLFFT_LOG");
        return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
    }();
    return enabled;
}

void write_log(std::string_view line) {
    std::fputs(fmt::format("solfft: {}\n", line).c_str(), stderr);
}

} // namespace solfft
