#pragma once

#include "kernel-generator/generator.h"
#include "plan/problem.h"
#include "plan/recipe.h"

namespace solfft {

/// A place in one of the buffers that a plan is run with. In place, `input` is never named.
struct Operand {
    enum class Base { none, input, input_imag, output, output_imag, filter, work };
    Base base = Base::none;
    int64_t offset = 0; ///< in bytes
};

/// A kernel, and what to pass for each member of KernelArguments but its tables.
struct Launch {
    Kernel kernel;
    std::vector<TunedPass> passes; ///< up to three, each with its effective tuning
    Operand in, in_imag, out, out_imag, between, between_imag, counters, filter;
};

/// All that is needed to compute a problem, with nothing compiled or allocated yet.
struct Plan {
    Problem problem; ///< canonical
    Recipe recipe;
    std::vector<Launch> launches; ///< none for a batch of 0
    int64_t work_bytes = 0;       ///< the work buffer must be aligned to 16 bytes
};

/// The one plan builder. `problem` must be valid. Throws Status::unsupported, with the reason, if
/// the recipe does not suit the problem or a kernel is over the target's limits.
Plan build_plan(const Problem& problem, const Recipe& recipe, const Target& target);

} // namespace solfft
