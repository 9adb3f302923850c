#include "solution_map/edit.h"

#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "solution_map/tree.h"
#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

/// The batch that a root was tuned at. 0 for a tree, which serves all.
int64_t batch_key(const Node& node) {
    const auto* recipe = std::get_if<RecipeNode>(&node);
    return recipe != nullptr ? recipe->batch : 0;
}

std::string token_for(const Problem& given) {
    const Problem problem = as_named(given);
    if (has_ranges(problem))
        throw Error(Status::unsupported, "a map cannot hold a problem with padding or truncation");
    Problem dense = problem;
    dense.loops = {{batch(problem)}};
    return as_named(packed(dense)) == problem ? minimal_token(problem) : full_token(problem);
}

void set_recipe(std::vector<Node>& options, const RecipeNode& node) {
    auto place = std::ranges::find(options, node.batch, batch_key);
    if (place == options.end() && !options.empty() && std::holds_alternative<DummyNode>(options[0]))
        place = options.begin();
    if (place == options.end())
        options.emplace_back(node);
    else
        *place = node;
}

void copy_node(SolutionMap& to, const SolutionMap& from, Place place) {
    const auto& [arch, token, options] = *place.entry;
    if (const auto* recipe = std::get_if<RecipeNode>(&place.node()))
        set_recipe(to.options(arch, token), *recipe);
    else if (is_root(place))
        set_root(to, arch, tree_at(from, place));
    else if (!std::holds_alternative<DummyNode>(place.node()))
        add_step(to, arch, tree_at(from, place));
}

bool has_tree(const Entry* entry) {
    return entry != nullptr && is_root({entry, 0}) && batch_key(entry->options[0]) == 0;
}

bool same_plan(const SolutionMap& a, Place in_a, const SolutionMap& b, Place in_b) {
    try {
        return translate(a, in_a).recipe == translate(b, in_b).recipe;
    } catch (const Error&) { // a scheme that we do not know
        return tree_at(a, in_a) == tree_at(b, in_b);
    }
}

} // namespace

void record(SolutionMap& map, const std::string& arch, const Problem& problem, const Recipe& recipe,
            double time_us) {
    if (batch(problem) < 1)
        throw Error(Status::invalid_argument, "a plan for a batch of 0 cannot be recorded");
    set_recipe(map.options(arch, token_for(problem)), {recipe, batch(problem), time_us});
}

const RecipeNode* recorded(const SolutionMap& map, std::string_view arch, const Problem& problem) {
    const Entry* entry = map.find(arch, token_for(problem));
    if (entry == nullptr) return nullptr;
    const auto found = std::ranges::find(entry->options, batch(problem), batch_key);
    return found == entry->options.end() ? nullptr : std::get_if<RecipeNode>(&*found);
}

SolutionMap as_version_3(const SolutionMap& map) {
    const std::vector<Place> places = map.places();
    const auto is_recipe = [](Place place) { return batch_key(place.node()) > 0; };
    if (std::ranges::none_of(places, is_recipe)) {
        SolutionMap same = map;
        same.version = 3;
        return same;
    }
    SolutionMap result;
    result.name = map.name;
    for (const Place place : places) {
        if (!is_recipe(place)) {
            copy_node(result, map, place);
            continue;
        }
        const auto& [arch, token, options] = *place.entry;
        if (!is_plain_kind(problem_of(place).kind))
            throw Error(Status::unsupported, "{}: version 3 has no convolutions, DCTs or DSTs",
                        map.where(place));
        const auto tree = tree_for(token, std::get<RecipeNode>(place.node()).recipe);
        if (!tree)
            throw Error(Status::unsupported, "{}: no version 3 tree can hold this plan",
                        map.where(place));
        if (has_tree(result.find(arch, token)))
            throw Error(Status::unsupported,
                        "{}: is a second plan for its token, and version 3 holds only one",
                        map.where(place));
        set_root(result, arch, *tree);
    }
    return result;
}

SolutionMap in_oldest_version(const SolutionMap& map) {
    try {
        return as_version_3(map);
    } catch (const Error&) {
        return map;
    }
}

SolutionMap merged(const SolutionMap& earlier, const SolutionMap& later) {
    SolutionMap result;
    result.name = later.name;
    // Lookup prefers recipes, so those of `earlier` would hide a later tree.
    for (const Place place : earlier.places())
        if (!is_root(place) || !has_tree(later.find(place.entry->arch, place.entry->token)))
            copy_node(result, earlier, place);
    for (const Place place : later.places())
        copy_node(result, later, place);
    return result;
}

SolutionMap pruned(const SolutionMap& map, const std::function<bool(Place)>& keep) {
    SolutionMap result;
    result.name = map.name;
    for (const Place root : map.roots())
        if (keep(root)) copy_node(result, map, root);
    return result;
}

std::vector<Difference> differences(const SolutionMap& before, const SolutionMap& after) {
    std::map<std::tuple<std::string, std::string, int64_t>, Difference> pairs;
    const auto pair_of = [&](Place root) -> Difference& {
        return pairs[{root.entry->arch, root.entry->token, batch_key(root.node())}];
    };
    for (const Place root : before.roots())
        pair_of(root).before = root;
    for (const Place root : after.roots())
        pair_of(root).after = root;

    std::vector<Difference> result;
    for (const auto& [key, pair] : pairs)
        if (!pair.before || !pair.after || !same_plan(before, *pair.before, after, *pair.after))
            result.push_back(pair);
    return result;
}

} // namespace solfft
