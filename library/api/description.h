#pragma once

#include "runtime/choose_plan.h"
#include "runtime/executable.h"

struct solfft_description {
    /// All but kind, precision, placement and lengths. With no axes it is packed; otherwise they
    /// hold the strides. Its loops are those beyond the batch.
    solfft::Problem problem;
    int64_t input_distance = 0, output_distance = 0;
    solfft::PlanOptions options;
    solfft::WorkOwner work_owner = solfft::WorkOwner::plan;
    std::shared_ptr<solfft::Device> device; ///< null for the default
};

namespace solfft {

/// Copies a caller's array of one value for each of `count` dimensions.
std::vector<int64_t> read_array(const int64_t* values, std::string_view name, int count,
                                std::string_view count_name);

} // namespace solfft
