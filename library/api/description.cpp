#include "api/description.h"

#include "api/request.h"

using namespace solfft;

namespace {

template <class Setter>
solfft_status set(const char* function, solfft_description* description, Setter setter) noexcept {
    return guarded(function, [&] { setter(*non_null(description, "description")); });
}

std::vector<Range> read_ranges(int rank, const int64_t* firsts, const int64_t* counts) {
    std::vector<Range> ranges;
    for (const int64_t count : read_array(counts, "counts", rank, "rank")) {
        if (count < 1)
            throw Error(Status::invalid_argument, "counts[{}] is {}, but it must be at least 1",
                        ranges.size(), count);
        ranges.push_back({firsts != nullptr ? firsts[ranges.size()] : 0, count});
    }
    return ranges;
}

std::string read_source(const char* source) {
    if (source != nullptr && *source == '\0')
        throw Error(Status::invalid_argument, "source is empty; pass null for no function");
    return source != nullptr ? source : "";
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

solfft_status solfft_description_set_input_range(solfft_description* description, int rank,
                                                 const int64_t* firsts, const int64_t* counts) {
    return set(__func__, description,
               [&](solfft_description& d) { d.input_ranges = read_ranges(rank, firsts, counts); });
}

solfft_status solfft_description_set_output_range(solfft_description* description, int rank,
                                                  const int64_t* firsts, const int64_t* counts) {
    return set(__func__, description,
               [&](solfft_description& d) { d.output_ranges = read_ranges(rank, firsts, counts); });
}

solfft_status solfft_description_set_axis_kinds(solfft_description* description, int rank,
                                                const solfft_kind* kinds) {
    return set(__func__, description, [&](solfft_description& d) {
        std::vector<Symmetry> symmetries;
        for (const solfft_kind kind : read_array(kinds, "kinds", rank, "rank"))
            symmetries.push_back(kind_of(kind).symmetry);
        d.symmetries = std::move(symmetries);
    });
}

solfft_status solfft_description_set_orthogonal(solfft_description* description, int orthogonal) {
    return set(__func__, description,
               [&](solfft_description& d) { d.problem.orthogonal = orthogonal != 0; });
}

solfft_status solfft_description_set_mode(solfft_description* description, solfft_mode mode) {
    return set(__func__, description, [&](solfft_description& d) {
        d.mode = meaning_of(mode, "mode", {Mode::circular, Mode::full, Mode::same, Mode::valid});
    });
}

solfft_status solfft_description_set_filter(solfft_description* description,
                                            solfft_filter_form form, int rank,
                                            const int64_t* lengths) {
    return set(__func__, description, [&](solfft_description& d) {
        using enum FilterForm;
        std::tie(d.problem.filter, d.taps) =
            std::pair(meaning_of(form, "form", {samples, spectrum, real_spectrum}),
                      read_array(lengths, "lengths", rank, "rank"));
    });
}

solfft_status solfft_description_set_filter_distances(solfft_description* description, int count,
                                                      const int64_t* distances) {
    return set(__func__, description, [&](solfft_description& d) {
        d.filter_distances = read_array(distances, "distances", count, "count");
    });
}

solfft_status solfft_description_set_load_function(solfft_description* description,
                                                   const char* source, int64_t element_bytes) {
    return set(__func__, description, [&](solfft_description& d) {
        d.problem.load_function = read_source(source);
        d.problem.loaded_bytes = source != nullptr ? element_bytes : 0;
    });
}

solfft_status solfft_description_set_store_function(solfft_description* description,
                                                    const char* source, int64_t element_bytes) {
    return set(__func__, description, [&](solfft_description& d) {
        d.problem.store_function = read_source(source);
        d.problem.stored_bytes = source != nullptr ? element_bytes : 0;
    });
}
