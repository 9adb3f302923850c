#include "runtime/choose_plan.h"

#include "runtime/by_samples.h"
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

} // namespace

std::string_view name_of(Origin origin) { return origin == Origin::map ? "map" : "planner"; }

ChosenPlan choose_plan(const Problem& problem, const Target& target, const PlanOptions& options) {
    validate(problem);
    const bool has_samples =
        is_convolution(problem) && problem.filter == FilterForm::samples && batch(problem) > 0;
    const ChoosePart choose_part = [&](const Problem& part, int64_t cap) {
        return choose(part, target, {options.map, options.arch, cap});
    };
    ChosenPlan chosen =
        has_samples ? choose_by_samples(problem, target, options.max_work_bytes, choose_part)
                    : choose(problem, target, options);
    log("plan from the {} ({}): {} launches, {} bytes of work buffer", name_of(chosen.origin),
        chosen.reason, chosen.plan.launches.size(), chosen.plan.work_bytes);
    return chosen;
}

} // namespace solfft
