#pragma once

#include "solfft.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {

/// Throws, with the library's sentence, unless the call succeeded.
void ok(solfft_status status);

/// Passes if the call returned `expected` and its sentence holds `words`.
testing::AssertionResult refused(solfft_status status, std::string_view words,
                                 solfft_status expected = SOLFFT_INVALID_ARGUMENT);

using Description = std::shared_ptr<solfft_description>;

Description new_description();

/// All of a problem that a description holds.
Description description_of(const Problem& problem);

solfft_status create_plan(solfft_plan** plan, const Problem& problem,
                          const solfft_description* description);

/// A plan that is made and run through the C API alone.
class CPlan {
public:
    explicit CPlan(const Problem& problem) : CPlan(problem, description_of(problem).get()) {}
    CPlan(const Problem& problem, const solfft_description* description);

    const solfft_plan* get() const { return plan_.get(); }
    int64_t bytes(solfft_buffer buffer) const;
    std::string explanation() const;
    Runner runner(void* work = nullptr) const;
    /// With the plan's own work buffer, on the problem that it was made for.
    testing::AssertionResult is_right(const InputOptions& input = {}) const;

private:
    Problem problem_;
    std::shared_ptr<solfft_plan> plan_;
};

solfft_arguments arguments_of(const Buffers& buffers, Stream stream = nullptr);

/// Plans and checks every problem, on all cores.
void expect_right(const std::vector<Problem>& problems, const InputOptions& input = {});

/// A problem with no axes yet, in the direction that its kind allows.
Problem of_kind(Kind kind, Precision precision = Precision::f32, bool in_place = false);

/// packed(), with the lengths slowest first.
Problem dense(const Problem& base, std::vector<int64_t> lengths, int64_t batch = 1);

/// `problem` with only the first `count` elements of its fastest axis in the input.
inline Problem padded(Problem problem, int64_t count) {
    problem.axes[0].read = {0, count};
    return packed(problem);
}

/// Every plan for it needs a work buffer: the length is prime, and too long for any LDS.
inline Problem needs_work() { return dense(of_kind(Kind::c2c), {40009}); }

inline constexpr std::array all_kinds = {Kind::c2c, Kind::r2c, Kind::c2r};

} // namespace solfft
