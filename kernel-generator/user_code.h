#pragma once

#include "kernel-generator/port.h"
#include "kernel-generator/target.h"

#include <functional>

namespace solfft {

/// The text that starts a kernel with these two ends: the user's functions, and those in
/// namespace `user` through which the passes call them. Empty if there are none.
std::string user_code(const Port& load, const Port& store, Dialect dialect);

/// Kernel::probe for the same.
std::string probe_of(const Port& load, const Port& store, Dialect dialect);

/// If not, its calls need no fetches before them.
bool may_fetch(const Function& function);

/// Runs `compile`. A compiler's failure is put down to its installation, so this rewords one that
/// names the user's own text.
void blaming_user_code(const std::function<void()>& compile);

} // namespace solfft
