#pragma once

#include "common/workbench.h"

#include <memory>
#include <string>

namespace solfft {

/// The relative L2 error that we promise on uniform random input.
double error_bound(const Problem& problem);

/// How one run compares with the reference.
struct Verdict {
    /// Relative L2; not a number if an output is not. Part of a result counts as no smaller than an
    /// average part, since rounding errors spread over the whole.
    double error = 0;
    double bound = 0;
    bool input_untouched = true; ///< or allowed to change; and the filter
    bool gaps_untouched = true;  ///< and the margins round the arrays and after the work buffer

    bool passed() const { return error <= bound && input_untouched && gaps_untouched; }
};

/// "error 1.1e-07 (bound 3.1e-07)", followed by whatever is wrong.
std::string describe(const Verdict& verdict);

struct InputOptions {
    uint64_t seed = 1;
    int shift = 0; ///< as in arrays_of: 1 leaves the arrays with only a scalar's alignment
    /// Otherwise a half spectrum, input or filter, is not quite so, and NumPy's result is expected.
    bool hermitian = false;
};

/// Uniform random input for a valid problem, with NaN in all its gaps, and its transform by FFTW in
/// higher precision. Computed once, on all cores, it can check any number of plans. It takes load
/// and store functions to be plain copies.
class Reference {
public:
    explicit Reference(const Problem& problem, const InputOptions& options = {});

    Verdict check(const Executable& executable) const;
    Verdict check(const Executable& executable, Workbench& bench) const;
    Verdict check(const Runner& runner, Workbench& bench) const;

private:
    Problem problem_;
    int shift_;
    std::shared_ptr<void> input_;    ///< the input's whole allocation
    std::shared_ptr<void> filter_;   ///< the same
    std::shared_ptr<void> expected_; ///< dense, and the whole of each axis
    double mean_square_ = 0;         ///< of that, if only part is wanted
};

} // namespace solfft
