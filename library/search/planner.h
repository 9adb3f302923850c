#pragma once

#include "plan/plan.h"

#include <limits>

namespace solfft {

constexpr int64_t any_work_size = std::numeric_limits<int64_t>::max();

/// The plan that the cost model expects to be fastest among those that need at most
/// `max_work_bytes`. Throws Status::work_buffer_too_small, naming the least size, if there is none.
Plan plan_by_model(const Problem& given, const Target& target,
                   int64_t max_work_bytes = any_work_size);

/// Up to `count` different recipes worth timing, the most promising first.
std::vector<Recipe> candidate_recipes(const Problem& given, const Target& target, size_t count);

/// The least length of at least `n` that has no prime factor above 7, and is even if `real`.
int64_t next_fast_length(int64_t n, bool real);

} // namespace solfft
