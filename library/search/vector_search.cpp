#include "search/vector_search.h"

#include "kernel-generator/vector/lanes.h"
#include "kernel-generator/vector/vector_kernel.h"
#include "plan/real_to_real.h"
#include "plan/rules.h"
#include "plan/single_pass.h"
#include "search/cuts.h"
#include "search/factors.h"
#include "search/vector_cost.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace solfft {
namespace {

using Options = std::vector<RatedRecipe>;

Options ranked(Options options) {
    std::erase_if(options, [](const RatedRecipe& option) { return std::isinf(option.us); });
    std::ranges::stable_sort(options, {}, &RatedRecipe::us);
    return options;
}

/// None if the rule does not apply, as Bluestein's does not to a part of a truncated axis.
std::vector<Task> parts_of(const Task& task, const Rule& rule) {
    try {
        return apply_rule(task, rule);
    } catch (const Error& error) {
        if (error.status() != Status::unsupported) throw;
        return {};
    }
}

/// A tile is one cache line wide. Wider ones make longer runs of memory, but lose more in the
/// caches than that gains; only the very short need them, to pay for starting a block.
int tile_width(const Task& task, const std::vector<AxisTuning>& axes) {
    constexpr int64_t least_lines = 16;
    int64_t points = 1;
    for (const AxisTuning& axis : axes)
        points *= product(axis.factors);
    return static_cast<int>(cpu_line_bytes / (2 * scalar_bytes(task.arithmetic())) *
                            std::max<int64_t>(1, least_lines / points));
}

/// Tries every way to cut a task that could pay, each with the best recipe for its parts.
class VectorSearch {
public:
    VectorSearch(const Problem& problem, const Target& target)
        : target_(target), footprint_(footprint(problem, 0)),
          most_lanes_(vector_tuning({}, arithmetic_of(problem.precision), target).threads) {}

    /// Below `depth` levels only the likeliest cuts are tried.
    Options recipes(const Task& task, int depth) {
        Options options = single_passes(task);
        if (task.axes.empty() || task.has_samples()) return ranked(std::move(options));
        for (Cut& cut : cuts(task, depth, !options.empty())) {
            offer(task, cut, depth, options);
            cut.lag_bytes = 1;
            offer_in_one_launch(task, cut, options);
        }
        if (task.axes.size() == 1 &&
            largest_prime_factor(task.lengths[task.axes[0]]) > largest_direct_prime)
            for (const Rule& rule : rules_for_any_length(task))
                offer(task, rule, depth + (task.is_halved() ? 1 : 0), options);
        return ranked(std::move(options));
    }

private:
    const std::vector<int>& best_factors(int64_t length) {
        const auto [place, is_new] = factors_.try_emplace(length);
        std::vector<int>& best = place->second;
        if (is_new)
            for (const int cap : {4, 6, 8, 10, 12, 16, 21, 25, 32})
                if (std::vector<int> factors = balanced_factors(length, cap);
                    best.empty() ||
                    transform_cycles(factors, target_) < transform_cycles(best, target_))
                    best = std::move(factors);
        return best;
    }

    /// The factors of every axis, for each algorithm that its length allows.
    std::vector<std::vector<AxisTuning>> factor_choices(const Task& task) {
        const int64_t max_points = target_.l2_bytes / (2 * scalar_bytes(task.arithmetic())) / 2;
        std::vector<std::vector<AxisTuning>> choices;
        for (size_t variant = 0, variants = 1; variant < variants; ++variant) {
            std::vector<int64_t> lengths;
            for (size_t position = 0; position < task.axes.size(); ++position) {
                const int64_t n = transformed_length(task, position);
                if (n > max_points) return {};
                const std::vector<int64_t> options = working_lengths(n, is_lone_dft(task));
                variants = std::max(variants, options.size());
                lengths.push_back(options[std::min(variant, options.size() - 1)]);
            }
            if (product(lengths) > max_points) continue;
            choices.emplace_back();
            for (const int64_t length : lengths)
                choices.back().push_back({best_factors(length)});
        }
        return choices;
    }

    /// With `lanes`, if that is positive.
    Options single_passes(const Task& task, int lanes = 0) {
        if (task.kind == Kind::r2r)
            return may_share_a_pass(task) ? single_passes(as_dft(task), lanes) : Options();
        const bool streams = footprint_ > static_cast<double>(target_.l2_bytes * target_.units);
        Options options;
        for (const std::vector<AxisTuning>& axes : factor_choices(task)) {
            TunedPass tuned{single_pass(task, axes), {.axes = axes, .streaming = streams}};
            for (const int count : {most_lanes_, most_lanes_ / 2}) {
                if (count == 0 || (lanes > 0 && count != lanes)) continue;
                tuned.tuning.threads = count;
                tuned.tuning.tile = tile_width(task, axes);
                const double footprint = task.group_loops.empty() ? footprint_ : 0;
                options.push_back(
                    {{tuned.tuning}, vector_launch_us({&tuned, 1}, footprint, target_)});
            }
        }
        return options;
    }

    /// The lengths to split off an axis of length `n`, those that leave the most equal parts first.
    static std::vector<int64_t> split_lengths(int64_t n, double wanted, size_t most) {
        std::vector<int64_t> lengths = divisors(n);
        std::erase_if(lengths, [&](int64_t p) { return p == 1 || p == n; });
        std::ranges::stable_sort(lengths, {}, [&](int64_t p) {
            return std::abs(std::log(static_cast<double>(p) / wanted));
        });
        lengths.resize(std::min(lengths.size(), most));
        return lengths;
    }

    static std::vector<Cut> cuts(const Task& task, int depth, bool fits_one_pass) {
        std::vector<Cut> all;
        const auto& axes = task.axes;
        for (auto at = axes.begin() + 1; at < axes.end(); ++at)
            if (axes.size() <= 3 || at == axes.begin() + 2)
                all.push_back({.first = task.kind == Kind::c2r ? std::vector(at, axes.end())
                                                               : std::vector(axes.begin(), at)});
        if (axes.size() > 1 || (depth <= 0 && fits_one_pass)) return all;

        const int64_t n = task.lengths[axes[0]];
        const double wanted = std::min(std::sqrt(static_cast<double>(n)), 512.0);
        for (const int64_t p : split_lengths(n, wanted, depth > 0 ? 10 : 2)) {
            all.push_back({.split_axis = axes[0], .split_length = p});
            // The lanes of a convolution's middle pass lie across the part that is split off.
            if (task.filter) all.back().order = {axes[0]};
        }
        return all;
    }

    /// Adds the rule with the best recipe for each of its children.
    void offer(const Task& task, const Rule& rule, int depth, Options& options) {
        const auto* cut = std::get_if<Cut>(&rule);
        const bool splits = cut != nullptr && cut->split_axis >= 0;
        RatedRecipe option{{rule}, 0};
        const std::vector<Task> parts = parts_of(task, rule);
        if (parts.empty()) return;
        for (const Task& part : parts) {
            // A folded spectrum cannot be folded again, so the real part of a split is one pass.
            const Options child = splits && part.is_halved() ? ranked(single_passes(part))
                                                             : recipes(part, splits ? 0 : depth);
            if (child.empty()) return;
            option.recipe.children.push_back(child.front().recipe);
            option.us += child.front().us;
        }
        options.push_back(std::move(option));
    }

    void offer_in_one_launch(const Task& task, const Cut& cut, Options& options) {
        const std::vector<Task> parts = parts_of(task, cut);
        if (parts.empty() || parts[0].group_loops.empty()) return;
        for (const int lanes : {most_lanes_, most_lanes_ / 2}) {
            RatedRecipe option{{cut}, 0};
            std::vector<TunedPass> passes;
            for (const Task& part : parts) {
                const Options child = ranked(single_passes(part, std::max(lanes, 1)));
                if (child.empty()) return;
                const auto& tuning = std::get<Tuning>(child.front().recipe.rule);
                passes.push_back({single_pass(part, tuning.axes), tuning});
                option.recipe.children.push_back({tuning});
            }
            option.us = vector_launch_us(passes, footprint_, target_);
            options.push_back(std::move(option));
        }
    }

    const Target& target_;
    double footprint_;
    int most_lanes_;
    std::map<int64_t, std::vector<int>> factors_;
};

} // namespace

std::vector<RatedRecipe> vector_recipes(const Problem& problem, const Target& target) {
    return VectorSearch(problem, target).recipes(root_task(problem), 1);
}

std::vector<Recipe> vector_candidates(const Problem& problem, const Target& target, size_t count) {
    std::vector<Recipe> recipes;
    for (RatedRecipe& option : vector_recipes(problem, target))
        if (recipes.size() < count) recipes.push_back(std::move(option.recipe));
    return recipes;
}

} // namespace solfft
