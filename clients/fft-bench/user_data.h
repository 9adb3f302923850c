#pragma once

#include "common/workbench.h"

#include <optional>
#include <string>

namespace solfft {

/// What load and store functions work on, as far as the problem does not say.
struct UserData {
    std::optional<std::string> load_user, store_user; ///< random if not given

    /// `runner` with the user pointers set. A random buffer has a complex number in the precision
    /// of the arithmetic for each point of one transform.
    Runner given_to(const Runner& runner, const Problem& problem, Device& device) const;
};

DeviceMemory uploaded(Device& device, std::string_view bytes);

} // namespace solfft
