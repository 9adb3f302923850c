#pragma once

#include "api/boundary.h"
#include "runtime/choose_plan.h"
#include "runtime/convolution.h"
#include "runtime/executable.h"

struct solfft_description {
    /// All but kind, precision, placement and lengths. With no axes it is packed; otherwise they
    /// hold the strides. Its loops are those beyond the batch.
    solfft::Problem problem{.filter = solfft::FilterForm::samples};
    int64_t input_distance = 0, output_distance = 0;
    /// These four have an entry for each axis, slowest first, or none.
    std::vector<solfft::Range> input_ranges, output_ranges;
    std::vector<solfft::Symmetry> symmetries;
    std::vector<int64_t> taps;
    std::vector<int64_t> filter_distances;
    solfft::Mode mode = solfft::Mode::circular;
    solfft::PlanOptions options;
    solfft::WorkOwner work_owner = solfft::WorkOwner::plan;
    std::shared_ptr<solfft::Device> device; ///< null for the default
};

namespace solfft {

/// Copies a caller's array of one value for each of `count` dimensions.
template <class T>
std::vector<T> read_array(const T* values, std::string_view name, int count,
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

} // namespace solfft
