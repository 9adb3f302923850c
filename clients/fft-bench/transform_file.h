#pragma once

#include "runtime/executable.h"

#include <string>

namespace solfft {

/// Runs `executable`, the plan for `problem`, once on a raw buffer and saves the raw result.
void transform_file(const Problem& problem, const Executable& executable,
                    const std::string& input_file, const std::string& output_file);

} // namespace solfft
