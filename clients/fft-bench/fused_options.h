#pragma once

#include "common/command_line.h"
#include "runtime/convolution.h"

namespace solfft {

/// The options for the work round a transform: ranges and the filter.
class FusedOptions {
public:
    /// Adds them to `app`, which has ProblemOptions already, and keeps pointers into this object.
    explicit FusedOptions(CLI::App& app);
    FusedOptions(const FusedOptions&) = delete;
    FusedOptions& operator=(const FusedOptions&) = delete;

    /// After parsing: the problems that `named` gives, as these options change them.
    std::vector<NamedProblem> problems(const ProblemOptions& named) const;

private:
    struct RangeOptions {
        std::vector<int64_t> firsts, counts;
    };

    Problem with_ranges(Problem problem) const;
    void check_that_they_apply(const std::vector<NamedProblem>& problems) const;

    const CLI::App& app_;
    RangeOptions read_, written_;
    Mode mode_ = Mode::circular;
    FilterForm form_ = FilterForm::spectrum;
    std::vector<int64_t> taps_;
    bool filter_per_batch_ = false, orthogonal_ = false;
};

/// In words, what the problem's token leaves out. Empty if nothing.
std::string describe_fused(const Problem& problem);

} // namespace solfft
