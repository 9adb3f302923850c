#include "selection.h"

#include "solution_map/exercise.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "support/error.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

/// The tokens that share the longest start with `token`.
std::vector<std::string_view> similar_tokens(const SolutionMap& map, std::string_view token) {
    std::vector<std::string_view> tokens;
    for (const Entry& entry : map.entries())
        tokens.emplace_back(entry.token);
    std::ranges::stable_sort(tokens, std::greater{}, [&](std::string_view other) {
        return std::ranges::mismatch(token, other).in1 - token.begin();
    });
    tokens.resize(std::min<size_t>(tokens.size(), 3));
    return tokens;
}

} // namespace

std::shared_ptr<const SolutionMap> open_and_warn(const std::string& name) {
    auto map = open_map(name);
    for (const std::string& warning : map->warnings)
        fmt::print(stderr, "warning: {}\n", warning);
    return map;
}

std::vector<Place> nodes_named(const SolutionMap& map, std::string_view arch, std::string name) {
    boost::to_lower(name);
    const std::string token = name.substr(0, name.find('#'));
    const Entry* entry = map.find(arch, token);
    if (entry == nullptr)
        throw Error(Status::invalid_argument,
                    "{} has no token {:?} for {}; lengths go fastest axis first, and the nearest "
                    "tokens are {}",
                    map.name, token, arch, fmt::join(similar_tokens(map, token), ", "));
    std::vector<Place> places;
    for (int option = 0; option < std::ssize(entry->options); ++option)
        if (!std::holds_alternative<DummyNode>(entry->options[option]) &&
            (name == token || name == fmt::format("{}#{}", token, option)))
            places.push_back({entry, option});
    if (places.empty())
        throw Error(Status::invalid_argument, "{} has no node {:?}; its last option there is {}",
                    map.name, name, entry->options.size() - 1);
    if (std::ranges::any_of(places, is_root)) std::erase_if(places, std::not_fn(is_root));
    return places;
}

std::vector<Place> selected(const SolutionMap& map, std::string_view arch,
                            const std::vector<std::string>& names, std::vector<Place> all) {
    std::erase_if(all, [&](Place place) { return !names.empty() || place.entry->arch != arch; });
    for (const std::string& name : names)
        std::ranges::copy(nodes_named(map, arch, name), std::back_inserter(all));
    return all;
}

std::string label_of(Place place) {
    const std::string& token = place.entry->token;
    if (const auto* recipe = std::get_if<RecipeNode>(&place.node()))
        return fmt::format("{} at batch {}", token, recipe->batch);
    return is_root(place) ? token : fmt::format("{}#{}", token, place.option);
}

Problem problem_to_run(Place place, int64_t batch) {
    if (const auto* kernel = std::get_if<KernelNode>(&place.node()))
        return exercise_for(*kernel).problem;
    if (!is_root(place))
        throw Error(Status::invalid_argument,
                    "{} is only a step of other problems; name a root or a kernel, as `solmap-tool "
                    "list` and `list --kernels` print them",
                    label_of(place));
    Problem problem = problem_of(place);
    if (batch > 0 && !is_full_token(place.entry->token)) problem.loops[0].n = batch;
    return problem;
}

Plan plan_at(const SolutionMap& map, Place place, const Problem& problem, const Target& target) {
    validate(problem);
    const auto* kernel = std::get_if<KernelNode>(&place.node());
    return build_plan(
        problem, kernel != nullptr ? exercise_for(*kernel).recipe : translate(map, place).recipe,
        target);
}

std::string counted(size_t count, std::string_view one, std::string_view many) {
    if (count != 1 && !many.empty()) return fmt::format("{} {}", count, many);
    return fmt::format("{} {}{}", count, one, count == 1 ? "" : "s");
}

std::string summary_of(const SolutionMap& map) {
    return fmt::format("{}, {}, {}", counted(map.entries().size(), "entry", "entries"),
                       counted(kernels_of(map).size(), "kernel"),
                       counted(map.roots().size(), "root"));
}

} // namespace solfft
