#pragma once

#include <cstddef>
#include <functional>

namespace solfft {

/// The cores that this process may run on.
int available_cores();

/// Calls `body(0)` to `body(count - 1)` on all cores. The first exception stops it and is rethrown.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

} // namespace solfft
