#pragma once

#include "plan/task.h"

#include <array>
#include <span>

namespace solfft {

enum class Buffer { output, input, scratch0, scratch1 };

/// Whether a pass may store into the buffer that it loads: no block writes what another reads.
bool is_safe_in_place(const Pass& pass);

/// All that the choice of buffers needs to know of a pass.
struct PassNeeds {
    bool safe_in_place;
    bool fits_output;   ///< it stores only to bytes of the user's output
    bool fits_input;    ///< likewise for the input, which may be overwritten
    int64_t bytes;      ///< of scratch, if it stores there
    bool stores = true; ///< otherwise its result stays in LDS, and the route where it is
};

struct Route {
    std::vector<Buffer> buffers; ///< the first holds the input, and each pass stores to the next
    std::array<int64_t, 2> scratch_bytes{};
    int64_t total_bytes() const { return scratch_bytes[0] + scratch_bytes[1]; }
};

/// The route to the output that needs the least scratch. Only a lone pass that is not safe in
/// place can have none.
std::optional<Route> assign_buffers(std::span<const PassNeeds> passes, Buffer start);

} // namespace solfft
