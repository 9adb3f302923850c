#pragma once

#include "plan/problem.h"

#include <filesystem>
#include <string>
#include <vector>

namespace solfft {

/// A valid problem as a user named it.
struct NamedProblem {
    std::string group; ///< empty outside a suite
    std::string token;
    Problem problem;
};

/// Lines of `group token batch`. Throws Status::bad_file with the line's number.
std::vector<NamedProblem> read_suite(const std::filesystem::path& file);

} // namespace solfft
