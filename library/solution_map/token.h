#pragma once

#include "plan/problem.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace solfft {

/// Each Symmetry after `none`, as tokens and command lines spell it.
constexpr std::array<std::string_view, 8> symmetry_words{"dct1", "dct2", "dct3", "dct4",
                                                         "dst1", "dst2", "dst3", "dst4"};

/// The problem that a minimal or full token names, in any letter case. A minimal token is packed,
/// forward if complex, and has a batch of 1. `batch` replaces the batch of either form. A
/// convolution has one packed spectrum for its filter. Throws Status::invalid_argument, saying
/// which word is wrong.
Problem problem_from_token(std::string_view token, std::optional<int64_t> batch = {});

/// Such as 56_336_336_dp_op_complex, with the axes in the order that `problem` has them.
std::string minimal_token(const Problem& problem);

/// The minimal token with the direction, batch, strides and distances. Throws Status::unsupported
/// if the problem has batch loops that do not join into one.
std::string full_token(const Problem& problem);

/// canonical(problem) without all that changes no recipe, which tokens therefore do not name: the
/// scale, the weights of a DCT or DST, the filter, and the user's functions.
Problem as_named(Problem problem);

/// Whether it is c2c, r2c or c2r. Version 3 of the maps knows no others.
bool is_plain_kind(Kind kind);

/// Whether a token names a problem, and not a kernel or a prefixed leaf.
bool is_problem_token(std::string_view token);

bool is_full_token(std::string_view token);

} // namespace solfft
