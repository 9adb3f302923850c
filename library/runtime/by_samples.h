#pragma once

#include "runtime/choose_plan.h"

#include <functional>

namespace solfft {

/// Plans a problem that has no samples, within a cap on the work buffer.
using ChoosePart = std::function<ChosenPlan(const Problem&, int64_t max_work_bytes)>;

/// The plan for a convolution whose filter is given as samples. Its lengths are then the library's
/// to choose, and so is where the filter is transformed. Throws OverCap.
ChosenPlan choose_by_samples(const Problem& given, const Target& target, int64_t max_work_bytes,
                             const ChoosePart& choose);

} // namespace solfft
