#include "api/boundary.h"

#include <array>
#include <cstdio>

namespace solfft {
namespace {

static_assert(static_cast<int>(Status::internal_error) == SOLFFT_INTERNAL_ERROR);

/// Of fixed size, so that there is room to say that memory has run out.
thread_local std::array<char, 4096> last_error;

} // namespace

solfft_status record_exception(const char* function) noexcept {
    const auto record = [&](Status status, const char* text) {
        std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, text);
        return static_cast<solfft_status>(status);
    };
    try {
        throw;
    } catch (const Error& error) {
        return record(error.status(), error.what());
    } catch (const std::bad_alloc&) {
        return record(Status::out_of_memory, "the host is out of memory");
    } catch (const std::exception& error) {
        return record(Status::internal_error, error.what());
    } catch (...) {
        return record(Status::internal_error, "an exception of unknown type");
    }
}

} // namespace solfft

const char* solfft_last_error() { return solfft::last_error.data(); }

const char* solfft_version() { return SOLFFT_VERSION; }
