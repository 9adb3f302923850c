#include "kernel-generator/pass.h"

#include <algorithm>
#include <utility>

namespace solfft {
namespace {

/// The dimension that a stage works along. Pointwise stages have none.
int* dim_of(Stage& stage) {
    return std::visit(
        [](auto& alternative) -> int* {
            if constexpr (requires { alternative.dim; }) return &alternative.dim;
            return nullptr;
        },
        stage);
}

std::vector<Linear*> linears_of(Pass& pass) {
    std::vector<Linear*> all = linears_of(pass.load);
    std::ranges::copy(linears_of(pass.store), std::back_inserter(all));
    for (Stage& stage : pass.stages)
        std::ranges::copy(linears_of(stage), std::back_inserter(all));
    return all;
}

} // namespace

const Port* samples_of(const Pass& pass) {
    for (const Stage& stage : pass.stages)
        if (const auto* filter = std::get_if<Filter>(&stage); filter && filter->has_samples)
            return &filter->port;
    return nullptr;
}

int64_t groups_of(const Pass& pass) {
    int64_t groups = 1;
    for (const int loop : pass.group_loops)
        groups *= pass.lengths[loop];
    return groups;
}

std::vector<int64_t> of_one_group(const Pass& pass, std::vector<int64_t> lengths) {
    for (const int loop : pass.group_loops)
        lengths[loop] = 1;
    return lengths;
}

int64_t group_pitch(const Pass& pass) {
    const int64_t pitch = pass.store.strides[pass.group_loops.at(0)];
    for (int64_t stride = pitch; const int loop : pass.group_loops) {
        if (pass.store.strides[loop] != stride) return 0;
        stride *= pass.lengths[loop];
    }
    return pitch;
}

void update_lengths(std::vector<int64_t>& lengths, const Stage& stage) {
    if (const auto* resize = std::get_if<Resize>(&stage)) lengths[resize->dim] = resize->length;
    if (const auto* mirror = std::get_if<Mirror>(&stage); mirror && !mirror->is_of_cosines())
        lengths[mirror->dim] = mirror->n + (mirror->kind == Mirror::Kind::separate ? 1 : 0);
}

std::vector<int64_t> stored_lengths(const Pass& pass) {
    std::vector<int64_t> lengths = pass.lengths;
    for (const Stage& stage : pass.stages)
        update_lengths(lengths, stage);
    return lengths;
}

int64_t bytes_loaded_by(const Pass& pass) { return moved_bytes(pass.load, pass.lengths); }

int64_t bytes_stored_by(const Pass& pass) { return moved_bytes(pass.store, stored_lengths(pass)); }

std::vector<bool> transformed_dims(const Pass& pass) {
    std::vector<bool> transformed(pass.lengths.size());
    for (const Stage& stage : pass.stages)
        if (const auto* transform = std::get_if<Transform>(&stage))
            transformed[transform->dim] = true;
    return transformed;
}

std::vector<Linear*> linears_of(Stage& stage) {
    if (auto* twiddle = std::get_if<Twiddle>(&stage)) return {&twiddle->a, &twiddle->b};
    if (auto* multiply = std::get_if<Multiply>(&stage)) return {&multiply->index};
    if (auto* filter = std::get_if<Filter>(&stage)) return linears_of(filter->port);
    return {};
}

void join_loops(std::vector<int64_t>& lengths, const std::vector<bool>& is_loop,
                const std::vector<Linear*>& linears) {
    const auto continues = [&](int inner, int outer) {
        return inner != outer && is_loop[inner] && is_loop[outer] && lengths[inner] > 1 &&
               lengths[outer] > 1 && std::ranges::all_of(linears, [&](const Linear* weights) {
                   return (*weights)[outer] == (*weights)[inner] * lengths[inner];
               });
    };
    for (int inner = 0; inner < std::ssize(lengths); ++inner)
        for (int outer = 0; outer < std::ssize(lengths); ++outer)
            if (continues(inner, outer)) {
                lengths[inner] *= std::exchange(lengths[outer], 1);
                outer = -1;
            }
}

Pass with_loops_joined(Pass pass) {
    std::vector<bool> is_loop(pass.lengths.size(), true);
    for (Stage& stage : pass.stages)
        if (const int* dim = dim_of(stage)) is_loop[*dim] = false;
    for (const int loop : pass.group_loops)
        is_loop[loop] = false;
    join_loops(pass.lengths, is_loop, linears_of(pass));
    return pass;
}

} // namespace solfft
