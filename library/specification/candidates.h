#pragma once

#include "search/planner.h"
#include "specification/choices.h"
#include "specification/outlines.h"

#include <functional>
#include <set>

namespace solfft {

/// Turns the candidates of a search space into recipes for one problem.
class RecipeMaker {
public:
    /// `problem` must be valid, and its batch at least 1.
    RecipeMaker(const Problem& problem, Target target, int64_t max_work_bytes = any_work_size);

    /// What the candidate leaves out comes from the planner. Throws Status::unsupported, with the
    /// reason, if it does not suit the problem. build_plan may still find a kernel too large.
    Recipe recipe_for(const Candidate& candidate);

private:
    const std::vector<Outline>& outlines_for(const Choices& choices);
    const Recipe& planned(const Outline& outline);

    Problem problem_;
    Target target_;
    int64_t max_work_bytes_;
    std::optional<std::vector<Outline>> map_outlines_, planner_outlines_;
    std::map<const Outline*, std::vector<Recipe>> planned_; ///< one recipe, or none if none fits
};

/// Hands out the different recipes of a space, in an order that samples all of it early.
class CandidateSource {
public:
    /// Hears of each candidate that makes no recipe, and why.
    using Rejected = std::function<void(const Candidate&, std::string_view)>;

    /// `space` must outlive this, and have passed check_parameters.
    CandidateSource(const SearchSpace& space, RecipeMaker maker, Rejected rejected);

    /// Nothing once the space is used up, or if `give_up` says so after a rejection.
    std::optional<Recipe> next(const std::function<bool()>& give_up = [] { return false; });

private:
    const SearchSpace& space_;
    RecipeMaker maker_;
    Rejected rejected_;
    Shuffle order_;
    std::set<std::string> seen_;
};

/// On one line, as in "factors [4, 4] tpb 8".
std::string describe(const Candidate& candidate);

} // namespace solfft
