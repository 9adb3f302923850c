#pragma once

#include "plan/plan.h"
#include "support/error.h"

#include <limits>

namespace solfft {

constexpr int64_t any_work_size = std::numeric_limits<int64_t>::max();

/// No plan is within a cap on the work buffer.
struct OverCap : Error {
    OverCap(int64_t cap, int64_t least)
        : Error(Status::work_buffer_too_small,
                "the work buffer is capped at {} bytes, but this problem needs at least {}", cap,
                least),
          least(least) {}
    int64_t least;
};

/// The plan that the cost model expects to be fastest among those that need at most
/// `max_work_bytes`. Throws OverCap if there is none. A convolution whose filter is samples gets
/// one pass, or else Status::unsupported.
Plan plan_by_model(const Problem& given, const Target& target,
                   int64_t max_work_bytes = any_work_size);

/// The time by which the planner compares plans.
double rating(const Plan& plan, const Target& target);

/// Up to `count` different recipes worth timing, the most promising first.
std::vector<Recipe> candidate_recipes(const Problem& given, const Target& target, size_t count);

/// The least length of at least `n` that has no prime factor above 7, and is even if `real`.
int64_t next_fast_length(int64_t n, bool real);

} // namespace solfft
