#include "runtime/by_samples.h"

#include "kernel-generator/vector/vector_kernel.h"
#include "plan/segments.h"
#include "runtime/convolution.h"
#include "search/segment_lengths.h"
#include "support/parallel.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace solfft {
namespace {

struct RatedPlan {
    ChosenPlan chosen;
    double us;
};

bool shares_filters(const Problem& problem) {
    return batch(filter_as_input(problem)) < batch(problem) * count_segments(problem);
}

/// A pass that transforms the filter's samples itself, if there is one.
std::optional<RatedPlan> in_one_pass(const Problem& problem, const Target& target) {
    // The model has the wait for memory hide all the work on a shared filter, which it does not.
    constexpr double price_of_repeats = 1.05;
    try {
        Plan plan = plan_by_model(problem, target);
        const double us = rating(plan, target) * (shares_filters(problem) ? price_of_repeats : 1);
        return RatedPlan{
            {std::move(plan), Origin::planner, "maps hold no pass that transforms its filter"}, us};
    } catch (const Error& error) {
        if (error.status() != Status::unsupported) throw;
        return std::nullopt;
    }
}

/// The filter's transform is planned like any other, and its spectrum takes its share of the cap.
RatedPlan in_halves(const Problem& problem, const Target& target, int64_t cap,
                    const ChoosePart& choose) {
    const auto [filter, convolution] = split_off_filter(problem);
    const int64_t spectrum_bytes = room_for_spectrum(filter);
    int64_t least = spectrum_bytes;
    const auto choose_half = [&](const Problem& half) -> ChosenPlan {
        try {
            return choose(half, std::max<int64_t>(0, cap - spectrum_bytes));
        } catch (const OverCap& error) {
            least = std::max(least, spectrum_bytes + error.least);
            return {};
        }
    };
    Plan transform = choose_half(filter).plan;
    ChosenPlan chosen = choose_half(convolution);
    if (least > cap) throw OverCap(cap, least);
    const double us = rating(transform, target) + rating(chosen.plan, target);
    chosen.plan = joined(problem, std::move(transform), std::move(chosen.plan));
    return {std::move(chosen), us};
}

/// A CPU's model does not count a filter. By timings, one pass wins there if it transforms none
/// twice and keeps the lanes of all the cores busy.
bool suits_one_pass_on_a_cpu(const Problem& problem, const Target& target) {
    constexpr int64_t tiles_for_a_core = 8;
    const int lanes = vector_tuning({}, arithmetic_of(problem.precision), target).threads;
    return !shares_filters(problem) && batch(problem) >= tiles_for_a_core * lanes * target.units;
}

/// One pass needs no work buffer, but it transforms a shared filter anew for each input.
RatedPlan at_these_lengths(const Problem& problem, const Target& target, int64_t cap,
                           const ChoosePart& choose) {
    std::optional<RatedPlan> whole = in_one_pass(problem, target);
    try {
        RatedPlan halves = in_halves(problem, target, cap, choose);
        const bool is_faster =
            whole && (target.dialect == Dialect::vector ? suits_one_pass_on_a_cpu(problem, target)
                                                        : whole->us < halves.us);
        if (!is_faster) return halves;
    } catch (const OverCap&) {
        if (!whole) throw;
    }
    return std::move(*whole);
}

std::string why_segments_have_no_map(const Problem& problem) {
    const auto lengths = problem.axes | std::views::reverse | std::views::transform(&Dim::n);
    return fmt::format("maps hold no convolution in segments; it has {} of {}",
                       count_segments(problem), fmt::join(lengths, " x "));
}

} // namespace

ChosenPlan choose_by_samples(const Problem& given, const Target& target, int64_t max_work_bytes,
                             const ChoosePart& choose) {
    const Problem problem = canonical(given);
    std::vector<Problem> forms = likely_segmentations(problem, target);
    forms.insert(forms.begin(), problem);
    std::vector<std::optional<RatedPlan>> plans(forms.size());
    std::vector<int64_t> least(forms.size(), any_work_size);
    parallel_for(forms.size(), [&](size_t i) {
        try {
            plans[i] = at_these_lengths(forms[i], target, max_work_bytes, choose);
        } catch (const OverCap& error) {
            least[i] = error.least;
        } catch (const Error& error) { // so many segments may be over a limit that the whole is not
            if (i == 0 || error.status() != Status::unsupported) throw;
        }
    });
    std::optional<RatedPlan> fastest;
    for (std::optional<RatedPlan>& plan : plans)
        if (plan && (!fastest || plan->us < fastest->us)) fastest = std::move(plan);
    if (!fastest) throw OverCap(max_work_bytes, std::ranges::min(least));
    ChosenPlan best = std::move(fastest->chosen);
    if (best.plan.problem != problem) best.reason = why_segments_have_no_map(best.plan.problem);
    best.plan.problem = problem;
    return best;
}

} // namespace solfft
