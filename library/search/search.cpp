#include "search/search.h"

#include "plan/chain.h"
#include "plan/rules.h"
#include "plan/single_pass.h"
#include "search/cuts.h"
#include "search/factors.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <limits>
#include <map>

namespace solfft {
namespace {

constexpr int max_passes = 9;
constexpr size_t inner_breadth = 3;

std::vector<RatedRecipe> fastest_first(std::vector<RatedRecipe> options) {
    std::ranges::stable_sort(options, {}, &RatedRecipe::us);
    return options;
}

void add_child(RatedRecipe& parent, const RatedRecipe& child) {
    parent.recipe.children.push_back(child.recipe);
    parent.us += child.us;
}

/// The best `count`, where each is marked down for those before it that share its factors or its
/// tile. The model is least sure across those, so they are what is worth timing.
std::vector<RatedTuning> varied(std::vector<RatedTuning> rated, size_t count) {
    constexpr double markdown = 1.02;
    std::vector<RatedTuning> chosen;
    std::vector<double> score;
    score.reserve(rated.size());
    for (const RatedTuning& entry : rated)
        score.push_back(entry.us);
    while (chosen.size() < std::min(count, rated.size())) {
        const auto best = std::ranges::min_element(score) - score.begin();
        const Tuning& taken = chosen.emplace_back(rated[best]).tuning;
        score[best] = std::numeric_limits<double>::infinity();
        for (size_t i = 0; i < rated.size() && chosen.size() < count; ++i) {
            const bool same_factors = rated[i].tuning.axes == taken.axes;
            const bool same_tile = rated[i].tuning.tile == taken.tile;
            // Settings that make no difference, such as a tile wider than the array.
            if (same_factors && rated[i].us == chosen.back().us) score[i] *= 2;
            score[i] *= (same_factors ? markdown : 1) * (same_tile ? markdown : 1);
            if (same_factors && same_tile && rated[i].tuning.threads == taken.threads)
                score[i] *= 1.2;
        }
    }
    return chosen;
}

/// Any tuning of the first part gives the same.
Pipeline pipeline_for(const std::vector<Task>& parts, const Cut& cut, const Tuning& tuning) {
    if (cut.in_cluster) return {};
    return pipeline_of(single_pass(parts[0], tuning.axes), parts[0].out.array, std::ssize(parts),
                       cut.lag_bytes);
}

/// Whether the groups of a shared launch share sectors of the input. A tile holds only one group,
/// so each sector is then fetched several times.
bool has_interleaved_groups(const Task& first) {
    const Port& port = first.in.port;
    return std::ranges::any_of(first.group_loops, [&](int loop) {
        return stride_rank(port, loop) * scalar_bytes(port.precision) < sector_bytes;
    });
}

/// A cut whose parts share a launch or a cluster, with these tunings.
RatedRecipe together(const Cut& cut, std::span<const RatedTuning* const> partners,
                     const Pipeline& pipeline, const CostModel& model) {
    std::vector<LaunchedLoad> loads;
    for (const RatedTuning* partner : partners)
        loads.push_back(partner->launched());
    const int fewest = std::ranges::min(loads, {}, &LaunchedLoad::resident_blocks).resident_blocks;
    Recipe recipe{cut};
    for (const RatedTuning* partner : partners) {
        Tuning tuning = partner->tuning;
        tuning.streaming = !cut.in_cluster;                  // leave L2 to the array between them
        if (cut.in_cluster) tuning.resident_blocks = fewest; // one block runs them all
        recipe.children.push_back({std::move(tuning)});
    }
    return {std::move(recipe), model.launch_us(loads, pipeline)};
}

} // namespace

Search::Search(const Problem& problem, const Target& target)
    : root_(root_task(problem)), model_(target, footprint(problem, 0)) {}

std::vector<RatedRecipe> Search::shapes(size_t breadth) const {
    std::vector<RatedRecipe> options = shapes(root_, breadth);
    for (const Reorder& rule : likely_orders(root_))
        for (RatedRecipe& option : shapes(apply_rule(root_, rule)[0], breadth))
            options.push_back({{rule, {std::move(option.recipe)}}, option.us});
    return fastest_first(std::move(options));
}

std::vector<RatedRecipe> Search::tuned(const Recipe& shape, Effort effort, size_t count) const {
    return tuned(root_, shape, effort, count);
}

/// With less, a pass waits for blocks that are still at work on its input. With more, that input
/// leaves L2, which costs less. So whole transforms are rounded up, unless they fall only a tenth
/// short. A convolution has two lags.
int64_t Search::lag_bytes(const Task& task) const {
    const int64_t l2_bytes = model_.target().l2_bytes;
    if (task.filter) return l2_bytes / 10;
    const int64_t wanted = l2_bytes / 4;
    return std::max(wanted, round_up(wanted - wanted / 10, transform_bytes(task)));
}

/// The data must be too much for L2, and one transform little enough to wait there.
bool Search::gains_from_one_launch(const Task& task) const {
    const int64_t l2_bytes = model_.target().l2_bytes;
    return transform_bytes(task) <= std::min(lag_bytes(task), l2_bytes / 5) &&
           batch_bytes(task) > l2_bytes / 2;
}

std::vector<RatedRecipe> Search::in_one_launch(const Task& task, const Cut& cut, Effort effort,
                                               size_t count) const {
    const std::vector<Task> parts = apply_rule(task, cut);
    if (parts[0].group_loops.empty() && !cut.in_cluster) return {};
    // Partners have as many threads, and as many blocks in a cluster.
    std::map<std::pair<int, int64_t>, std::vector<std::vector<RatedTuning>>> by_threads;
    Pipeline pipeline;
    for (size_t part = 0; part < parts.size(); ++part) {
        std::vector<RatedTuning> rated = rated_tunings(parts[part], model_, effort);
        if (rated.empty()) return {};
        if (part == 0) {
            pipeline = pipeline_for(parts, cut, rated[0].tuning);
            // A ring may be the only way to keep within a cap on the work buffer.
            if (!cut.in_cluster && pipeline.ring == 0 && has_interleaved_groups(parts[0]))
                return {};
        }
        for (RatedTuning& entry : rated)
            by_threads.try_emplace({entry.tuning.threads, entry.workload->cluster}, parts.size())
                .first->second[part]
                .push_back(std::move(entry));
    }

    const size_t each = effort == Effort::glance ? 2 : 5;
    std::vector<RatedRecipe> options;
    for (auto& [launch, lists] : by_threads) {
        size_t combinations = 1;
        for (std::vector<RatedTuning>& list : lists) {
            list = varied(std::move(list), each);
            combinations *= list.size();
        }
        for (size_t number = 0; number < combinations; ++number) {
            std::vector<const RatedTuning*> partners;
            for (size_t weight = combinations; const std::vector<RatedTuning>& list : lists)
                partners.push_back(&list[number / (weight /= list.size()) % list.size()]);
            options.push_back(together(cut, partners, pipeline, model_));
        }
    }
    options = fastest_first(std::move(options));
    options.resize(std::min(options.size(), count));
    return options;
}

std::vector<RatedRecipe> Search::tuned(const Task& task, const Recipe& shape, Effort effort,
                                       size_t count) const {
    std::vector<RatedRecipe> options;
    if (std::holds_alternative<Tuning>(shape.rule)) {
        // With a filter as large as the data, L2 is better spent on the array between the passes.
        const auto* filter = root_.filter ? std::get_if<Filter>(&*root_.filter) : nullptr;
        for (RatedTuning& entry : varied(rated_tunings(task, model_, effort), count)) {
            entry.tuning.streaming = filter != nullptr && !filter->port.read_soon;
            options.push_back({{entry.tuning}, entry.us});
        }
        return options;
    }
    if (const auto* cut = std::get_if<Cut>(&shape.rule); cut != nullptr && cut->shares_launch())
        return in_one_launch(task, *cut, effort, count);

    const std::vector<Task> parts = apply_rule(task, shape.rule);
    std::vector<std::vector<RatedRecipe>> children;
    size_t most = 0;
    for (size_t part = 0; part < parts.size(); ++part) {
        if (children.emplace_back(tuned(parts[part], shape.children[part], effort, count)).empty())
            return {};
        most = std::max(most, children.back().size());
    }
    options.assign(most, {{shape.rule}, 0});
    for (size_t rank = 0; rank < most; ++rank)
        for (const std::vector<RatedRecipe>& child : children)
            add_child(options[rank], child[rank % child.size()]);
    return options;
}

std::vector<RatedRecipe> Search::in_passes(const Task& task, int passes, size_t breadth) const {
    if (passes == 1) return tuned(task, Recipe{}, Effort::glance, 1);
    std::vector<RatedRecipe> options;
    if (task.filter && passes % 2 == 0) return options;
    size_t taken = 0;
    for (LikelyCut& likely : likely_cuts(task, passes, model_.target())) {
        const std::vector<Task> parts = apply_rule(task, likely.cut);
        const size_t rest = likely.sets_apart_first ? 1 : 0;
        RatedRecipe option{{likely.cut}, 0};
        for (size_t part = 0; part < parts.size(); ++part) {
            const int share = part == rest ? passes - static_cast<int>(parts.size()) + 1 : 1;
            const std::vector<RatedRecipe> child = in_passes(parts[part], share, inner_breadth);
            if (child.empty()) break;
            add_child(option, child.front());
        }
        if (option.recipe.children.size() < parts.size()) continue;
        options.push_back(std::move(option));
        if (passes == std::ssize(parts) && gains_from_one_launch(task)) {
            likely.cut.lag_bytes = lag_bytes(task);
            std::ranges::move(in_one_launch(task, likely.cut, Effort::glance, 1),
                              std::back_inserter(options));
        }
        if (++taken == breadth) break;
    }
    return fastest_first(std::move(options));
}

/// Adds the rule with the best recipe for each of its children.
void Search::offer(const Task& task, const Rule& rule, std::vector<RatedRecipe>& options) const {
    RatedRecipe option{{rule}, 0};
    for (const Task& part : apply_rule(task, rule)) {
        const std::vector<RatedRecipe> child = shapes(part, inner_breadth);
        if (child.empty()) return;
        add_child(option, child.front());
    }
    // A lone pass can do what these rules do by itself, and has been offered so.
    if (options.empty() || count_passes(option.recipe) > 1) options.push_back(std::move(option));
}

std::vector<RatedRecipe> Search::shapes(const Task& task, size_t breadth) const {
    // One more pass than the fewest can win, by its smaller tiles or its more numerous blocks.
    std::vector<RatedRecipe> options = in_passes(task, 1, breadth);
    if (task.has_samples() || (!options.empty() && transform_bytes(task) <= 16 << 10))
        return options;
    for (int passes = 2; passes <= max_passes; ++passes) {
        const bool is_extra = !options.empty();
        std::ranges::move(in_passes(task, passes, is_extra ? (breadth + 1) / 2 : breadth),
                          std::back_inserter(options));
        if (is_extra) break;
    }
    for (const Cut& cut : cluster_cuts(task, breadth, model_.target()))
        std::ranges::move(in_one_launch(task, cut, Effort::glance, 1), std::back_inserter(options));

    // These two always lead somewhere, and the first needs no work buffer even in place.
    const int64_t n = task.lengths[task.axes[0]];
    if (task.axes.size() > 1) {
        offer(task, cut_off_fastest_axis(task), options);
    } else if (largest_prime_factor(n) > largest_direct_prime || options.empty()) {
        for (const Rule& rule : rules_for_any_length(task))
            offer(task, rule, options);
    }
    return fastest_first(std::move(options));
}

} // namespace solfft
