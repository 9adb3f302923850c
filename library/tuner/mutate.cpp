#include "tuner/mutate.h"

#include "search/cost_model.h"
#include "search/factors.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace solfft {
namespace {

template <class T>
const T& pick(const std::vector<T>& options, std::mt19937& random) {
    return options[random() % options.size()];
}

int scaled(int value, int multiple, std::mt19937& random) {
    const double factor = pick<double>({0.5, 2.0 / 3, 0.75, 4.0 / 3, 1.5, 2}, random);
    return std::max(1, static_cast<int>(std::lround(value * factor / multiple))) * multiple;
}

/// The cut whose passes share a launch, if `tuning` is one of them.
Recipe* sharing_launch(Recipe& recipe, const Tuning* tuning) {
    const auto* cut = std::get_if<Cut>(&recipe.rule);
    for (Recipe& child : recipe.children) {
        if (cut != nullptr && cut->shares_launch() && std::get_if<Tuning>(&child.rule) == tuning)
            return &recipe;
        if (Recipe* found = sharing_launch(child, tuning)) return found;
    }
    return nullptr;
}

/// Passes that share a launch keep the same threads.
void match_partners(Recipe& recipe, Tuning& changed) {
    for (Tuning* partner : launch_of(recipe, changed))
        partner->threads = changed.threads;
}

/// Half of the time a step, and otherwise a leap to anywhere from 1 to 16 MiB. How much of L2 a
/// launch can count on is hard to foresee, and with three passes two lags must fit.
int64_t other_lag(int64_t bytes, std::mt19937& random) {
    const int kib = random() % 2 == 0 ? scaled(static_cast<int>(bytes >> 10), 1, random)
                                      : pick<int>({2, 3, 4, 6, 8, 12, 16, 24, 32}, random) * 512;
    return int64_t{kib} << 10;
}

/// Scales the tiles and the threads of a whole launch. One pass alone cannot go far, since it would
/// leave its partners with too few threads or too many.
void rescale(const std::vector<Tuning*>& launch, const Target& target, std::mt19937& random) {
    const double factor = pick<double>({0.25, 0.5, 0.5, 2}, random);
    const bool same_threads = random() % 4 == 0;
    for (Tuning* tuning : launch) {
        tuning->tile = std::max(1, static_cast<int>(tuning->tile * factor));
        if (same_threads) continue;
        tuning->threads = static_cast<int>(
            round_up(static_cast<int64_t>(tuning->threads * factor), target.wavefront));
    }
}

/// Changes what a block holds or how many threads it has.
void reshape(Tuning& tuning, bool has_mirrors, const Target& target, std::mt19937& random) {
    const auto change = random() % (has_mirrors ? 8 : 7);
    if (change < 2 || tuning.axes.empty()) {
        const int tile = std::exchange(tuning.tile, scaled(tuning.tile, 1, random));
        if (random() % 3 != 0)
            tuning.threads = static_cast<int>(
                round_up(tuning.threads * tuning.tile / std::max(1, tile), target.wavefront));
        return;
    }
    AxisTuning& axis = tuning.axes[random() % tuning.axes.size()];
    std::vector<int>& factors = axis.factors;
    if (change < 4) {
        tuning.threads = scaled(tuning.threads, target.wavefront, random);
    } else if (change < 6) {
        if (change == 5)
            factors = balanced_factors(product(factors),
                                       pick<int>({7, 8, 10, 12, 16, 21, 28, 32}, random));
        std::ranges::shuffle(factors, random);
    } else if (change == 7) {
        axis.joined_mirror = !axis.joined_mirror;
    } else if (tuning.axes.size() > 1) {
        tuning.joined_points = pick<int>({0, 12, 16, 24, 32}, random);
    } else {
        bool& direct = random() % 2 == 0 ? tuning.direct_load : tuning.direct_store;
        direct = !direct;
    }
}

/// An axis without a mirror would give the same kernel again under another name.
bool joins_all_it_asks_for(const Pass& pass, const Tuning& tuning) {
    const auto is_joined = [](const Stage& stage) {
        const auto* mirror = std::get_if<Mirror>(&stage);
        return mirror != nullptr && mirror->joined;
    };
    return std::ranges::count(tuning.axes, true, &AxisTuning::joined_mirror) <=
           std::ranges::count_if(pass.stages, is_joined);
}

/// Changes how the compiler and the caches treat a block.
void retouch(Tuning& tuning, std::mt19937& random) {
    const auto change = random() % 5;
    if (change < 2)
        tuning.resident_blocks = std::max(1, tuning.resident_blocks * (change == 0 ? 3 : 2) / 4);
    else if (change < 4)
        tuning.streaming = !tuning.streaming;
    else
        tuning.derived_twiddles = !tuning.derived_twiddles;
}

} // namespace

std::vector<Tuning*> launch_of(Recipe& recipe, Tuning& pass) {
    Recipe* shared = sharing_launch(recipe, &pass);
    return shared != nullptr ? tunings_of(*shared) : std::vector{&pass};
}

bool same_shape(const Recipe& a, const Recipe& b) {
    const auto shape = [](Rule rule) {
        if (auto* cut = std::get_if<Cut>(&rule))
            cut->lag_bytes = std::min<int64_t>(cut->lag_bytes, 1);
        return std::holds_alternative<Tuning>(rule) ? Rule{} : rule;
    };
    return shape(a.rule) == shape(b.rule) && std::ranges::equal(a.children, b.children, same_shape);
}

std::optional<Recipe> mutated(Recipe recipe, const Problem& problem, const Target& target,
                              std::mt19937& random) {
    const std::vector<Tuning*> tunings = tunings_of(recipe);
    const size_t pass = random() % tunings.size();
    Tuning& tuning = *tunings[pass];
    if (Recipe* shared = sharing_launch(recipe, &tuning); shared != nullptr && random() % 5 == 0) {
        Cut& cut = std::get<Cut>(shared->rule);
        if (cut.in_cluster)
            cut.late_twiddle = !cut.late_twiddle && cut.split_axis >= 0;
        else
            cut.lag_bytes = other_lag(cut.lag_bytes, random);
        return recipe;
    }
    if (random() % 4 == 0) {
        retouch(tuning, random);
        return recipe;
    }

    const std::vector<Tuning*> launch = launch_of(recipe, tuning);
    if (launch.size() > 1 && random() % 4 == 0)
        rescale(launch, target, random);
    else
        reshape(tuning, is_halved(problem.kind) || problem.kind == Kind::r2r, target, random);
    tuning.threads = std::clamp(tuning.threads, target.wavefront, target.max_threads);
    match_partners(recipe, tuning);
    const Chain chain = make_chain(problem, recipe);
    if (chain.links.size() != tunings.size()) return std::nullopt;
    for (size_t i = 0; i < tunings.size(); ++i) {
        if (std::ranges::count(launch, tunings[i]) == 0) continue;
        const Pass& reshaped = chain.links[i].tuned.pass;
        if (!joins_all_it_asks_for(reshaped, *tunings[i])) return std::nullopt;
        const Workload workload =
            workload_of(reshaped, effective_tuning(reshaped, *tunings[i], target));
        tunings[i]->resident_blocks =
            resident_blocks(workload, tuning.threads, random() % 3 != 0, target);
        if (tunings[i]->resident_blocks == 0) return std::nullopt;
    }
    return recipe;
}

Recipe grafted(Recipe recipe, Recipe donor, std::mt19937& random) {
    const std::vector<Tuning*> tunings = tunings_of(recipe);
    const size_t pass = random() % tunings.size();
    *tunings[pass] = *tunings_of(donor)[pass];
    match_partners(recipe, *tunings[pass]);
    return recipe;
}

} // namespace solfft
