#pragma once

#include "plan/plan.h"
#include "solfft.h"

#include <array>

namespace solfft {

/// Refuses the arguments that a plan cannot be run with. What it needs to know is worked out once,
/// so that a check takes nanoseconds.
class RunCheck {
public:
    explicit RunCheck(const Plan& plan);

    /// Throws Error, naming the argument.
    void operator()(const solfft_arguments& arguments) const;

private:
    struct Array {
        const char* name;
        bool needed, written;
        int64_t bytes, alignment;
        bool solid;            ///< it has no gaps, in which another array could lie
        bool optional = false; ///< it may be null even so
    };
    enum Index { input, input_imag, output, output_imag, filter, work, count };
    using Addresses = std::array<uintptr_t, count>;

    void check_apart(const Addresses& addresses) const;

    std::array<Array, count> arrays_;
    bool in_place_;
    bool is_empty_; ///< a batch of 0
};

} // namespace solfft
