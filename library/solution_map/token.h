#pragma once

#include "plan/problem.h"

#include <optional>
#include <string>
#include <string_view>

namespace solfft {

/// The problem that a minimal or full token names, in any letter case. A minimal token is packed,
/// forward if complex, and has a batch of 1. `batch` replaces the batch of either form. Throws
/// Status::invalid_argument, saying which word is wrong.
Problem problem_from_token(std::string_view token, std::optional<int64_t> batch = {});

/// Such as 56_336_336_dp_op_complex, with the axes in the order that `problem` has them.
std::string minimal_token(const Problem& problem);

/// The minimal token with the direction, batch, strides and distances. Throws Status::unsupported
/// if the problem has batch loops that do not join into one.
std::string full_token(const Problem& problem);

/// Whether a token names a problem, and not a kernel or a prefixed leaf.
bool is_problem_token(std::string_view token);

bool is_full_token(std::string_view token);

} // namespace solfft
