#pragma once

// A kernel's tuning from what a candidate gives, and from the planner's for the rest. Both ways
// throw Status::unsupported, with the reason, for choices that do not go together.

#include "specification/choices.h"
#include "specification/outlines.h"

namespace solfft {

/// `factors` dealt to a site's axes in turn. Nothing if they are not those of its lengths.
std::optional<std::vector<AxisTuning>> factors_by_axis(const KernelSite& site,
                                                       const std::vector<int>& factors);

/// Drops the choices that a kernel of the site's scheme cannot have.
KernelChoices possible_at(const KernelSite& site, KernelChoices choices);

/// A kernel that map version 3 can hold, but for any choices that the format has no word for.
Tuning map_tuning(const KernelSite& site, const KernelChoices& choices, const Tuning& planned,
                  Precision precision, const Target& target);

/// A kernel bound by no format.
Tuning free_tuning(const KernelSite& site, const KernelChoices& choices, const Tuning& planned,
                   const Target& target);

} // namespace solfft
