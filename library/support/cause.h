#pragma once

#include "support/error.h"

#include <new>

namespace solfft {

/// What an exception means to a C caller.
struct Cause {
    Status status;
    const char* text; ///< it lasts until the handler that asked for it ends
};

/// Of the exception that is being handled. It allocates nothing.
inline Cause current_cause() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return {error.status(), error.what()};
    } catch (const std::bad_alloc&) {
        return {Status::out_of_memory, "the host is out of memory"};
    } catch (const std::exception& error) {
        return {Status::internal_error, error.what()};
    } catch (...) {
        return {Status::internal_error, "an exception of unknown type"};
    }
}

} // namespace solfft
