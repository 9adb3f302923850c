#pragma once

#include "runtime/choose_plan.h"
#include "runtime/executable.h"

#include <string>
#include <string_view>

namespace solfft {

/// For people: the plan's origin, its tree, and each kernel's effective tuning and resources.
std::string explain(const Executable& executable, Origin origin, std::string_view reason);

} // namespace solfft
