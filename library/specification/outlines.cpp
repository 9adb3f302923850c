#include "specification/outlines.h"

#include "plan/rules.h"
#include "plan/single_pass.h"
#include "search/cuts.h"
#include "search/factors.h"
#include "search/planner.h"
#include "search/search.h"
#include "solution_map/kernels.h"
#include "specification/tunings.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

using Outlines = std::vector<Outline>;

constexpr int64_t largest_map_prime = 17;
constexpr int64_t longest_map_kernel = 1 << 14;

void best_first(Outlines& outlines) {
    std::ranges::stable_sort(outlines, {}, [](const Outline& outline) {
        int64_t longest = 0;
        for (const KernelSite& site : outline.sites)
            longest = std::max(longest, product(site.lengths));
        return std::pair(outline.sites.size(), longest);
    });
}

/// Fills in the schemes of a map in every way whose kernels can be built.
class MapOutliner {
public:
    MapOutliner(Precision precision, const Target& target)
        : precision_(precision), target_(target) {}

    /// `depth` counts the splits above the slot.
    Outlines fill(const Slot& slot, int depth, bool is_root = false) {
        constexpr int max_depth = 3;
        Outlines all;
        for (const std::string_view scheme : slot.schemes) {
            if (!is_internal_scheme(scheme)) {
                if (auto site = site_for(slot, scheme))
                    all.push_back({{Tuning{}, {}}, {std::move(*site)}, scheme});
                continue;
            }
            const std::vector<Shape> whole = shapes(scheme, slot.step, 0);
            for (const Shape& shape : whole)
                add_fillings(scheme, shape, depth, all);
            // Below the root, a length is split only if it must be, and only once in many ways.
            const bool is_one_kernel = !all.empty() && all[0].sites.size() == 1;
            if (!whole.empty() || depth == max_depth || (is_one_kernel && !is_root)) continue;
            for (const int64_t split : splits(slot.step.axes[0].length)) {
                if (depth > 0 && !all.empty()) break;
                for (const Shape& shape : shapes(scheme, slot.step, split))
                    add_fillings(scheme, shape, depth + 1, all);
            }
        }
        best_first(all);
        return all;
    }

private:
    /// Those that leave one kernel's worth, the most even first.
    static std::vector<int64_t> splits(int64_t n) {
        std::vector<int64_t> all = divisors(n);
        std::erase_if(all, [n](int64_t p) { return n / p > longest_map_kernel; });
        std::ranges::stable_sort(all, {}, [n](int64_t p) { return std::max(p, n / p); });
        return all;
    }

    std::optional<KernelSite> site_for(const Slot& slot, std::string_view scheme) {
        const KernelKind* kind = find_kernel_kind(scheme);
        if (kind == nullptr) return KernelSite{{}, slot, scheme};
        KernelSite site{slot.step.kernel_lengths(), slot, scheme};
        if (product(site.lengths) > longest_map_kernel || std::ranges::count(site.lengths, 1) > 0)
            return {};
        const auto [known, is_new] =
            fits_.try_emplace({scheme, site.lengths, slot.step.kind}, true);
        if (is_new) {
            // A kernel that goes down columns is no use unless it takes several.
            const int least_tile = kind->reads_columns || kind->turns_rows ? 4 : 1;
            try {
                map_tuning(site, {.values = {{"tpb", least_tile}}}, {}, precision_, target_);
            } catch (const Error&) {
                known->second = false;
            }
        }
        return known->second ? std::optional(std::move(site)) : std::nullopt;
    }

    void add_fillings(std::string_view scheme, const Shape& shape, int depth, Outlines& all) {
        constexpr size_t max_fillings = 256;
        Outlines partial{{shape.skeleton, {}, scheme}};
        // From the last hole back, so that those still to fill keep their numbers.
        for (size_t hole = shape.slots.size(); hole-- > 0 && !partial.empty();) {
            Outlines longer;
            for (const Outline& part : fill(shape.slots[hole], depth))
                for (size_t i = 0; i < partial.size() && longer.size() < max_fillings; ++i) {
                    Outline& outline = longer.emplace_back(partial[i]);
                    *leaves_of(outline.skeleton)[hole] = part.skeleton;
                    outline.sites.insert(outline.sites.begin(), part.sites.begin(),
                                         part.sites.end());
                }
            partial = std::move(longer);
        }
        std::ranges::move(partial, std::back_inserter(all));
    }

    Precision precision_;
    const Target& target_;
    std::map<std::tuple<std::string_view, std::vector<int64_t>, Kind>, bool> fits_;
};

void add_sites(const Task& task, const Recipe& recipe, std::vector<KernelSite>& sites) {
    const std::vector<Task> parts = apply_rule(task, recipe.rule);
    for (size_t part = 0; part < parts.size(); ++part)
        add_sites(parts[part], recipe.children[part], sites);
    if (!parts.empty()) return;
    KernelSite& site = sites.emplace_back();
    for (size_t position = 0; position < task.axes.size(); ++position)
        site.lengths.push_back(transformed_length(task, position));
    if (task.kind != Kind::c2r) return;
    site.slot.step.kind = Kind::c2r;
    std::ranges::reverse(site.lengths);
}

} // namespace

std::vector<Outline> map_outlines(const Problem& problem, const Target& target) {
    if (largest_prime_factor(points(problem)) > largest_map_prime) return {};
    return MapOutliner(problem.precision, target).fill(root_slot(problem), 0, /*is_root=*/true);
}

std::vector<Outline> planner_outlines(const Problem& problem, Target target,
                                      int64_t max_work_bytes) {
    constexpr size_t breadth = 16;
    target.max_cluster = 1; // a cluster ties its passes' tiles, which a specification sets freely
    const Task task = root_task(problem);
    Outlines all{{plan_by_model(problem, target, max_work_bytes).recipe}};
    for (RatedRecipe& shape : Search(problem, target).shapes(breadth))
        all.push_back({std::move(shape.recipe)});
    for (const LikelyCut& likely : likely_cuts(task, 2, target))
        all.push_back({{likely.cut, {Recipe{}, Recipe{}}}});
    for (Outline& outline : all)
        add_sites(task, outline.skeleton, outline.sites);
    return all;
}

std::vector<Recipe*> leaves_of(Recipe& recipe) {
    if (recipe.children.empty()) return {&recipe};
    std::vector<Recipe*> leaves;
    for (Recipe& child : recipe.children)
        std::ranges::copy(leaves_of(child), std::back_inserter(leaves));
    return leaves;
}

} // namespace solfft
