#include "specification/candidates.h"

#include "search/search.h"
#include "solution_map/kernels.h"
#include "solution_map/token.h"
#include "specification/tunings.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace solfft {
namespace {

using Sites = std::vector<size_t>;

/// The places in an outline of the kernels that `pick` means and that `factors`, if any, are of.
Sites picked(const Outline& outline, KernelPick pick, const std::vector<int>& factors = {}) {
    Sites places;
    int number = 0;
    for (size_t place = 0; place < outline.sites.size(); ++place) {
        const KernelSite& site = outline.sites[place];
        if (site.lengths.empty()) continue;
        ++number;
        if ((pick.number == 0 || pick.number == number) &&
            (pick.scheme.empty() || pick.scheme == site.scheme) &&
            (factors.empty() || factors_by_axis(site, factors)))
            places.push_back(place);
    }
    return places;
}

/// A kernel's scheme says which kernels the parameters without a prefix are for.
KernelPick unprefixed_pick(const Choices& choices) {
    return {.scheme = find_kernel_kind(choices.scheme) != nullptr ? choices.scheme : ""};
}

bool splits_off(const Recipe& recipe, int64_t length) {
    const auto* cut = std::get_if<Cut>(&recipe.rule);
    return (cut != nullptr && cut->split_length == length) ||
           std::ranges::any_of(recipe.children,
                               [&](const Recipe& child) { return splits_off(child, length); });
}

bool has_shape(const Outline& outline, const Choices& choices) {
    const auto has = [&](KernelPick pick) { return !picked(outline, pick).empty(); };
    return (!is_internal_scheme(choices.scheme) || outline.scheme == choices.scheme) &&
           (!choices.split || splits_off(outline.skeleton, *choices.split)) &&
           has(unprefixed_pick(choices)) &&
           std::ranges::all_of(choices.prefixed,
                               [&](const auto& entry) { return has(entry.first); });
}

std::string describe_shape(const Choices& choices) {
    std::vector<std::string> parts;
    if (!choices.scheme.empty())
        parts.push_back(fmt::format("the scheme {}", short_name(choices.scheme)));
    if (choices.split) parts.push_back(fmt::format("the split {}", *choices.split));
    for (const auto& [pick, kernel] : choices.prefixed)
        parts.push_back(pick.number > 0 ? fmt::format("a kernel{}", pick.number)
                                        : fmt::format("an {} kernel", short_name(pick.scheme)));
    return parts.empty() ? "a kernel to tune" : fmt::to_string(fmt::join(parts, " and "));
}

/// The first list of factors that is for no kernel of the outline, and the kernels it could be for.
std::optional<std::pair<const std::vector<int>*, KernelPick>> misfit(const Outline& outline,
                                                                     const Choices& choices) {
    if (picked(outline, unprefixed_pick(choices), choices.unprefixed.factors).empty())
        return {{&choices.unprefixed.factors, unprefixed_pick(choices)}};
    for (const auto& [pick, kernel] : choices.prefixed)
        if (picked(outline, pick, kernel.factors).empty()) return {{&kernel.factors, pick}};
    return {};
}

/// The best outline of the shape asked for. Factors can call for another split, but not for more
/// kernels, or those meant for another problem would always find a place.
const Outline& choose(const std::vector<Outline>& outlines, const Choices& choices,
                      const Problem& problem) {
    const Outline* best = nullptr;
    for (const Outline& outline : outlines) {
        if (best != nullptr && outline.sites.size() != best->sites.size()) continue;
        if (!has_shape(outline, choices)) continue;
        if (!misfit(outline, choices)) return outline;
        if (best == nullptr) best = &outline;
    }
    if (best == nullptr)
        throw Error(Status::unsupported, "no plan for {} has {}", minimal_token(problem),
                    describe_shape(choices));
    const auto [factors, pick] = misfit(*best, choices).value();
    std::vector<std::string> lengths;
    for (const size_t place : picked(*best, pick))
        lengths.push_back(fmt::to_string(fmt::join(best->sites[place].lengths, "x")));
    throw Error(Status::unsupported, "factors [{}] multiply to {}, but the length is {}",
                fmt::join(*factors, ", "),
                std::accumulate(factors->begin(), factors->end(), 1.0, std::multiplies{}),
                fmt::join(lengths, " or "));
}

std::vector<KernelChoices> choices_by_site(const Outline& outline, const Choices& choices) {
    std::vector<KernelChoices> all(outline.sites.size());
    for (const size_t place : picked(outline, unprefixed_pick(choices), choices.unprefixed.factors))
        all[place] = possible_at(outline.sites[place], choices.unprefixed);
    for (const auto& [pick, kernel] : choices.prefixed)
        for (const size_t place : picked(outline, pick, kernel.factors))
            all[place].override_with(kernel);
    return all;
}

/// Two passes share a launch only if they have as many threads, so make them so if that is free.
void set_lag(Recipe& recipe, const Choices& choices, bool threads_are_free) {
    for (Recipe& child : recipe.children)
        set_lag(child, choices, threads_are_free);
    auto* cut = std::get_if<Cut>(&recipe.rule);
    if (cut == nullptr || leaves_of(recipe).size() != 2) return;
    cut->lag_bytes = choices.lag_bytes.value_or(cut->lag_bytes);
    auto& first = std::get<Tuning>(leaves_of(recipe)[0]->rule);
    auto& second = std::get<Tuning>(leaves_of(recipe)[1]->rule);
    if (cut->lag_bytes > 0 && threads_are_free)
        first.threads = second.threads = std::max(first.threads, second.threads);
}

} // namespace

RecipeMaker::RecipeMaker(const Problem& problem, Target target, int64_t max_work_bytes)
    : problem_(canonical(problem)), target_(std::move(target)), max_work_bytes_(max_work_bytes) {}

const std::vector<Outline>& RecipeMaker::outlines_for(const Choices& choices) {
    const bool names_a_scheme =
        !choices.scheme.empty() || std::ranges::any_of(choices.prefixed, [](const auto& entry) {
            return !entry.first.scheme.empty();
        });
    if (choices.scheme != planner_scheme && (names_a_scheme || choices.in_map_terms)) {
        if (!map_outlines_) map_outlines_ = map_outlines(problem_, target_);
        if (names_a_scheme || !map_outlines_->empty()) return *map_outlines_;
    }
    if (!planner_outlines_)
        planner_outlines_ = planner_outlines(problem_, target_, max_work_bytes_);
    return *planner_outlines_;
}

const Recipe& RecipeMaker::planned(const Outline& outline) {
    if (planner_outlines_ && &outline == planner_outlines_->data()) return outline.skeleton;
    const auto [known, is_new] = planned_.try_emplace(&outline);
    if (is_new)
        for (RatedRecipe& best : Search(problem_, target_).tuned(outline.skeleton, Effort::plan, 1))
            known->second.push_back(std::move(best.recipe));
    if (!known->second.empty()) return known->second.front();
    if (!outline.scheme.empty()) return outline.skeleton; // map_tuning needs no advice
    throw Error(Status::unsupported, "a kernel of that plan does not fit a block of {}",
                target_.arch);
}

Recipe RecipeMaker::recipe_for(const Candidate& candidate) {
    const Choices choices = read_choices(candidate);
    const Outline& outline = choose(outlines_for(choices), choices, problem_);
    const std::vector<KernelChoices> by_site = choices_by_site(outline, choices);
    const bool is_map_tree = !outline.scheme.empty();

    Recipe recipe = planned(outline);
    bool threads_are_free = !is_map_tree;
    for (size_t place = 0; Recipe* leaf : leaves_of(recipe)) {
        const KernelSite& site = outline.sites[place];
        const KernelChoices& kernel = by_site[place++];
        auto& tuning = std::get<Tuning>(leaf->rule);
        if (!site.lengths.empty())
            tuning = is_map_tree ? map_tuning(site, kernel, tuning, problem_.precision, target_)
                                 : free_tuning(site, kernel, tuning, target_);
        else if (is_map_tree)
            tuning = {}; // a map's transposes have no settings
        if (kernel["wgs"]) threads_are_free = false;
    }
    set_lag(recipe, choices, threads_are_free);
    return recipe;
}

CandidateSource::CandidateSource(const SearchSpace& space, RecipeMaker maker, Rejected rejected)
    : space_(space), maker_(std::move(maker)), rejected_(std::move(rejected)),
      order_(space.size()) {}

std::optional<Recipe> CandidateSource::next(const std::function<bool()>& give_up) {
    while (!order_.done()) {
        const Candidate candidate = space_[order_.next()];
        try {
            Recipe recipe = maker_.recipe_for(candidate);
            if (seen_.insert(describe(recipe)).second) return recipe;
            rejected_(candidate, "it makes the same plan as an earlier candidate");
        } catch (const Error& error) {
            if (error.status() != Status::unsupported) throw;
            rejected_(candidate, error.what());
        }
        if (give_up()) break;
    }
    return {};
}

std::string describe(const Candidate& candidate) {
    std::string text;
    for (const Item& value : candidate)
        text += fmt::format("{}{} {}", text.empty() ? "" : " ", value.name, describe(value));
    return text;
}

} // namespace solfft
