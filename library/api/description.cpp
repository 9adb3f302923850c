#include "api/description.h"

#include "api/boundary.h"

using namespace solfft;

std::vector<int64_t> solfft::read_array(const int64_t* values, std::string_view name, int count,
                                        std::string_view count_name) {
    // NumPy's limit. validate() has a lower one for the dimensions that are longer than 1.
    constexpr int max_count = 64;
    if (non_negative(count, count_name) == 0) return {};
    if (count > max_count)
        throw Error(Status::invalid_argument, "{} is {}, but it can be at most {}", count_name,
                    count, max_count);
    non_null(values, name);
    return {values, values + count};
}

namespace {

template <class Setter>
solfft_status set(const char* function, solfft_description* description, Setter setter) noexcept {
    return guarded(function, [&] { setter(*non_null(description, "description")); });
}

} // namespace

solfft_status solfft_description_create(solfft_description** description) {
    return guarded(__func__, [&] {
        *non_null(description, "description") = nullptr;
        *description = new solfft_description;
    });
}

solfft_status solfft_description_destroy(solfft_description* description) {
    return guarded(__func__, [&] { delete description; });
}

solfft_status solfft_description_set_layout(solfft_description* description, int rank,
                                            const int64_t* input_strides, int64_t input_distance,
                                            const int64_t* output_strides,
                                            int64_t output_distance) {
    return set(__func__, description, [&](solfft_description& d) {
        const auto in = read_array(input_strides, "input_strides", rank, "rank");
        const auto out = read_array(output_strides, "output_strides", rank, "rank");
        d.problem.axes.resize(rank);
        for (int i = 0; i < rank; ++i)
            d.problem.axes[rank - 1 - i] = {.in = in[i], .out = out[i]};
        d.input_distance = input_distance;
        d.output_distance = output_distance;
    });
}

solfft_status solfft_description_set_loops(solfft_description* description, int count,
                                           const int64_t* lengths, const int64_t* input_strides,
                                           const int64_t* output_strides) {
    return set(__func__, description, [&](solfft_description& d) {
        const auto n = read_array(lengths, "lengths", count, "count");
        const auto in = read_array(input_strides, "input_strides", count, "count");
        const auto out = read_array(output_strides, "output_strides", count, "count");
        d.problem.loops.resize(count);
        for (int i = 0; i < count; ++i)
            d.problem.loops[i] = {n[i], in[i], out[i]};
    });
}

solfft_status solfft_description_set_storage(solfft_description* description, solfft_storage input,
                                             solfft_storage output) {
    return set(__func__, description, [&](solfft_description& d) {
        std::tie(d.problem.planar_input, d.problem.planar_output) = std::pair(
            meaning_of(input, "input", {false, true}), meaning_of(output, "output", {false, true}));
    });
}

solfft_status solfft_description_set_scale(solfft_description* description, double scale) {
    return set(__func__, description, [&](solfft_description& d) { d.problem.scale = scale; });
}

solfft_status solfft_description_set_may_overwrite_input(solfft_description* description,
                                                         int allowed) {
    return set(__func__, description,
               [&](solfft_description& d) { d.problem.may_overwrite_input = allowed != 0; });
}

solfft_status solfft_description_set_work_owner(solfft_description* description,
                                                solfft_work_owner owner) {
    return set(__func__, description, [&](solfft_description& d) {
        d.work_owner = meaning_of(owner, "owner", {WorkOwner::plan, WorkOwner::caller});
    });
}

solfft_status solfft_description_set_max_work_bytes(solfft_description* description,
                                                    int64_t bytes) {
    return set(__func__, description, [&](solfft_description& d) {
        d.options.max_work_bytes = non_negative(bytes, "bytes");
    });
}

solfft_status solfft_description_set_map(solfft_description* description, const char* map,
                                         const char* arch) {
    return set(__func__, description, [&](solfft_description& d) {
        d.options.map = map ? map : "";
        d.options.arch = arch ? arch : "";
    });
}

solfft_status solfft_description_set_device(solfft_description* description,
                                            const solfft_device* device) {
    return set(__func__, description,
               [&](solfft_description& d) { d.device = device ? device->device : nullptr; });
}
