#include "api/boundary.h"

#include "support/cause.h"

#include <array>
#include <cstdio>

namespace solfft {
namespace {

static_assert(static_cast<int>(Status::internal_error) == SOLFFT_INTERNAL_ERROR);

/// Of fixed size, so that there is room to say that memory has run out.
thread_local std::array<char, 4096> last_error;

} // namespace

solfft_status record_exception(const char* function) noexcept {
    const auto [status, text] = current_cause();
    std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, text);
    return static_cast<solfft_status>(status);
}

} // namespace solfft

const char* solfft_last_error() { return solfft::last_error.data(); }

const char* solfft_version() { return SOLFFT_VERSION; }
