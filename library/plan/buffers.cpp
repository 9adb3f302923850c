#include "plan/buffers.h"

#include <algorithm>
#include <utility>

namespace solfft {

namespace {

/// Restates a port as a plain one over the same scalars, real wherever that can be. False if a
/// window reaches from one tile into another's part of the array.
bool make_plain(Port& port, std::vector<int64_t>& lengths, const std::vector<bool>& transformed) {
    const bool real = is_real_array(port);
    for (const Window& window : std::exchange(port.windows, {})) {
        const std::optional<int> dim = whole_dim(window);
        if (!dim || (!transformed[*dim] && lengths[*dim] > 1)) return false;
        lengths[*dim] = window.count;
        port.strides[*dim] /= window.index[*dim];
    }
    if (real) port.imaginary = Imaginary::absent;
    for (size_t dim = 0; dim < lengths.size() && port.imaginary == Imaginary::offset; ++dim)
        if (transformed[dim] && port.strides[dim] == 2 * port.imaginary_offset) {
            lengths[dim] *= 2;
            port.strides[dim] /= 2;
            port.imaginary = Imaginary::absent;
        }
    if (port.imaginary == Imaginary::absent) port.imaginary_offset = 0;
    return true;
}

} // namespace

bool is_safe_in_place(const Pass& pass) {
    Port load = pass.load;
    Port store = pass.store;
    if (!load.bounds.empty() || load.fold || !store.bounds.empty() || store.fold ||
        load.precision != store.precision ||
        (load.imaginary == Imaginary::plane) != (store.imaginary == Imaginary::plane))
        return false;

    // Elements may move only within a tile, which is all read before any of it is written.
    const std::vector<bool> transformed = transformed_dims(pass);
    std::vector<int64_t> loaded = pass.lengths;
    std::vector<int64_t> stored = stored_lengths(pass);
    if ((!load.windows.empty() || !store.windows.empty()) &&
        !(make_plain(load, loaded, transformed) && make_plain(store, stored, transformed)))
        return false;
    std::vector<Extent> fixed;
    bool moves =
        load.imaginary != store.imaginary || load.imaginary_offset != store.imaginary_offset;
    for (size_t dim = 0; dim < loaded.size(); ++dim) {
        const int64_t length = std::max(loaded[dim], stored[dim]);
        if (length == 1 || load.strides[dim] == store.strides[dim]) {
            fixed.push_back({length, load.strides[dim]});
            loaded[dim] = stored[dim] = 1;
        } else if (transformed[dim]) {
            moves = true;
        } else {
            return false;
        }
    }
    const int64_t moving_bytes = std::max(span_bytes(load, loaded), span_bytes(store, stored));
    return !moves || nests(std::move(fixed), moving_bytes / scalar_bytes(load.precision));
}

std::optional<Route> assign_buffers(std::span<const PassNeeds> passes, Buffer start) {
    std::vector<Route> routes{{.buffers = {start}}};
    for (const PassNeeds& pass : passes) {
        if (!pass.stores) {
            for (Route& route : routes)
                route.buffers.push_back(route.buffers.back());
            continue;
        }
        std::vector<Route> longer;
        for (const Route& route : routes)
            for (const Buffer to :
                 {Buffer::output, Buffer::input, Buffer::scratch0, Buffer::scratch1}) {
                if (to == route.buffers.back() && !pass.safe_in_place) continue;
                if ((to == Buffer::output && !pass.fits_output) ||
                    (to == Buffer::input && !pass.fits_input))
                    continue;
                Route next = route;
                next.buffers.push_back(to);
                if (to >= Buffer::scratch0) {
                    int64_t& bytes = next.scratch_bytes[to == Buffer::scratch0 ? 0 : 1];
                    bytes = std::max(bytes, pass.bytes);
                }
                // Routes that agree in where they are and what they need have the same future.
                if (std::ranges::none_of(longer, [&](const Route& other) {
                        return other.buffers.back() == to &&
                               other.scratch_bytes == next.scratch_bytes;
                    }))
                    longer.push_back(std::move(next));
            }
        routes = std::move(longer);
    }
    std::erase_if(routes,
                  [](const Route& route) { return route.buffers.back() != Buffer::output; });
    if (routes.empty()) return std::nullopt;
    return *std::ranges::min_element(routes, {}, &Route::total_bytes);
}

} // namespace solfft
