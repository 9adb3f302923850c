#pragma once

#include "plan/chain.h"

namespace solfft {

/// A tile that takes columns from both ends would have two short runs of them in the array between
/// two passes. If one of these has such tiles, this gives the array its columns in turn from either
/// end, which joins the runs.
void interleave_between(Link& writer, Link& reader);

} // namespace solfft
