#pragma once

#include "common/user_data.h"

#include <string>

namespace solfft {

struct RawFiles {
    std::string input, output;
    std::string filter; ///< of a convolution
};

/// Runs `executable`, the plan for `problem`, once on a raw buffer and saves the raw result.
void transform_file(const Problem& problem, const Executable& executable, const RawFiles& files,
                    const UserData& user);

} // namespace solfft
