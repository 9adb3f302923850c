#pragma once

#include "kernel-generator/port.h"
#include "kernel-generator/target.h"

#include <string_view>

namespace solfft {

/// What compilers call the user's two sources in their messages.
constexpr std::string_view load_function_name = "load function";
constexpr std::string_view store_function_name = "store function";

/// The text that starts a kernel with these two ends: the user's functions, and user::read,
/// user::read_ahead and user::write, through which the passes call them. Empty if there are none.
std::string user_code(const Port& load, const Port& store, Dialect dialect);

} // namespace solfft
