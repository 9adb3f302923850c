#include "kernel-generator/launch_traffic.h"

#include <algorithm>

namespace solfft {
namespace {

/// Of the input, and of a filter's samples.
int64_t bytes_read_by(const Pass& pass) {
    const Port* samples = samples_of(pass);
    return bytes_loaded_by(pass) + (samples != nullptr ? moved_bytes(*samples, pass.lengths) : 0);
}

} // namespace

int64_t launch_bytes(std::span<const TunedPass> passes) {
    return bytes_read_by(passes.front().pass) + bytes_stored_by(passes.back().pass);
}

bool waits_for_memory(std::span<const TunedPass> passes, const Target& target) {
    const Pass& first = passes.front().pass;
    const Pass& last = passes.back().pass;
    // An array that is both stored and loaded takes its room in L2 only once.
    const int64_t own_bytes = first.load.also_stored || last.store.read_soon
                                  ? std::max(bytes_read_by(first), bytes_stored_by(last))
                                  : launch_bytes(passes);
    return own_bytes > target.l2_bytes * 5 / 6;
}

} // namespace solfft
