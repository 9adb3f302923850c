#include "runtime/choose_plan.h"

#include "runtime/convolution.h"
#include "solution_map/lookup.h"
#include "support/error.h"
#include "support/log.h"

namespace solfft {
namespace {

Lookup find_recipe(const Problem& problem, const Target& target, const PlanOptions& options) {
    if (options.map == "none") return {.why_not = "maps are turned off"};
    if (options.map.empty()) {
        const std::string& arch = options.arch.empty() ? target.arch : options.arch;
        return look_up(default_maps(arch), arch, problem);
    }
    const auto map = open_map(options.map);
    return look_up({map}, choose_arch(*map, options.arch, target.arch), problem);
}

ChosenPlan choose(const Problem& problem, const Target& target, const PlanOptions& options) {
    const Lookup found = find_recipe(problem, target, options);
    std::string why_not = found.why_not;
    if (found.recipe) {
        const std::string entry = fmt::format("{}: {}", found.file, found.token);
        try {
            Plan plan = build_plan(problem, *found.recipe, target);
            if (plan.work_bytes <= options.max_work_bytes)
                return {std::move(plan), Origin::map, entry};
            why_not = fmt::format("{} needs {} bytes of work buffer, over the cap of {}", entry,
                                  plan.work_bytes, options.max_work_bytes);
        } catch (const Error& error) {
            if (error.status() != Status::unsupported) throw;
            why_not = fmt::format("{} does not suit: {}", entry, error.what());
        }
    }
    return {plan_by_model(problem, target, options.max_work_bytes), Origin::planner, why_not};
}

/// A pass that transforms the filter's samples itself, if there is one.
std::optional<Plan> plan_in_one_pass(const Problem& problem, const Target& target) {
    try {
        return plan_by_model(problem, target);
    } catch (const Error& error) {
        if (error.status() != Status::unsupported) throw;
        return std::nullopt;
    }
}

/// The filter's transform is planned like any other, and its spectrum takes its share of the cap.
/// One pass needs neither, but it transforms a shared filter anew for each input.
ChosenPlan choose_with_samples(const Problem& problem, const Target& target, PlanOptions options) {
    const auto [filter, convolution] = split_off_filter(problem);
    const int64_t cap = options.max_work_bytes;
    const int64_t spectrum_bytes = room_for_spectrum(filter);
    options.max_work_bytes = std::max<int64_t>(0, cap - spectrum_bytes);
    int64_t least = spectrum_bytes;
    const auto choose_half = [&](const Problem& half) -> ChosenPlan {
        try {
            return choose(half, target, options);
        } catch (const OverCap& error) {
            least = std::max(least, spectrum_bytes + error.least);
            return {};
        }
    };
    Plan transform = choose_half(filter).plan;
    ChosenPlan chosen = choose_half(convolution);
    if (std::optional<Plan> whole = plan_in_one_pass(problem, target);
        whole && (least > cap || beats_halves(*whole, transform, chosen.plan, target)))
        return {std::move(*whole), Origin::planner, "maps hold no pass that transforms its filter"};
    if (least > cap) throw OverCap(cap, least);
    chosen.plan = joined(problem, std::move(transform), std::move(chosen.plan));
    return chosen;
}

/// Padding takes more of the work buffer, so under a cap the given lengths may have to do.
ChosenPlan choose_at_fast_lengths(const Problem& given, const Target& target,
                                  const PlanOptions& options) {
    const Problem problem = canonical(given);
    int64_t least = any_work_size;
    for (const Problem& form : {with_fast_lengths(problem), problem})
        try {
            ChosenPlan chosen = choose_with_samples(form, target, options);
            chosen.plan.problem = problem;
            return chosen;
        } catch (const OverCap& error) {
            least = std::min(least, error.least);
        }
    throw OverCap(options.max_work_bytes, least);
}

} // namespace

std::string_view name_of(Origin origin) { return origin == Origin::map ? "map" : "planner"; }

ChosenPlan choose_plan(const Problem& problem, const Target& target, const PlanOptions& options) {
    validate(problem);
    const bool has_samples =
        is_convolution(problem) && problem.filter == FilterForm::samples && batch(problem) > 0;
    ChosenPlan chosen = (has_samples ? choose_at_fast_lengths(problem, target, options)
                                     : choose(problem, target, options));
    log("plan from the {} ({}): {} launches, {} bytes of work buffer", name_of(chosen.origin),
        chosen.reason, chosen.plan.launches.size(), chosen.plan.work_bytes);
    return chosen;
}

} // namespace solfft
