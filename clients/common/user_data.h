#pragma once

#include "common/workbench.h"

#include <optional>
#include <string>

namespace solfft {

/// What load and store functions work on, as far as the problem does not say.
struct UserData {
    std::optional<std::string> load_user, store_user; ///< random if not given
    bool is_absent = false;                           ///< both pointers are null instead
};

/// That data on a device, for one problem. A random buffer has a complex number in the precision of
/// the arithmetic for each point of one transform.
class UserBuffers {
public:
    UserBuffers(const UserData& data, const Problem& problem, Device& device);

    /// `runner` with the user pointers set. It keeps the buffers alive.
    Runner given_to(Runner runner) const;

private:
    DeviceMemory load_, store_;
};

DeviceMemory uploaded(Device& device, std::string_view bytes);

} // namespace solfft
