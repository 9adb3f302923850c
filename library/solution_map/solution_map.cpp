#include "solution_map/solution_map.h"

#include "solution_map/token.h"
#include "support/error.h"

namespace solfft {

const Entry* SolutionMap::find(std::string_view arch, std::string_view token) const {
    const auto found = index_.find({std::string(arch), std::string(token)});
    return found == index_.end() ? nullptr : &entries_[found->second];
}

std::vector<const Entry*> SolutionMap::find_full(std::string_view arch,
                                                 std::string_view minimal) const {
    std::vector<const Entry*> found;
    for (auto next = index_.upper_bound({std::string(arch), std::string(minimal)});
         next != index_.end() && next->first.first == arch &&
         next->first.second.starts_with(minimal);
         ++next)
        found.push_back(&entries_[next->second]);
    return found;
}

std::vector<Node>& SolutionMap::options(const std::string& arch, const std::string& token) {
    const auto [place, is_new] = index_.try_emplace({arch, token}, entries_.size());
    if (is_new) entries_.push_back({arch, token, {}});
    return entries_[place->second].options;
}

Place SolutionMap::resolve(Place from, const NodeRef& reference) const {
    const Entry* entry = find(from.entry->arch, reference.token);
    if (entry == nullptr)
        throw Error(Status::bad_file, "{}: refers to {}[{}], but {} has no entry with that token",
                    where(from), reference.token, reference.option, from.entry->arch);
    if (reference.option >= std::ssize(entry->options))
        throw Error(Status::bad_file, "{}: refers to {}[{}], but that entry ends at option {}",
                    where(from), reference.token, reference.option, entry->options.size() - 1);
    return {entry, reference.option};
}

std::string SolutionMap::where(Place place) const {
    return fmt::format("{}: {}[{}]", name, place.entry->token, place.option);
}

std::vector<std::string> SolutionMap::archs() const {
    std::vector<std::string> result;
    for (const auto& [key, position] : index_)
        if (result.empty() || result.back() != key.first) result.push_back(key.first);
    return result;
}

std::vector<Place> SolutionMap::places() const {
    std::vector<Place> result;
    for (const Entry& entry : entries_)
        for (int option = 0; option < std::ssize(entry.options); ++option)
            result.push_back({&entry, option});
    return result;
}

std::vector<Place> SolutionMap::roots() const {
    std::vector<Place> result = places();
    std::erase_if(result, [](Place place) { return !is_root(place); });
    return result;
}

bool is_root(Place place) {
    if (std::holds_alternative<RecipeNode>(place.node())) return true;
    return place.option == 0 && is_problem_token(place.entry->token) &&
           !std::holds_alternative<DummyNode>(place.node());
}

std::vector<NodeRef> references(const Node& node) {
    if (const auto* leaf = std::get_if<LeafNode>(&node)) return {leaf->kernel};
    if (const auto* internal = std::get_if<InternalNode>(&node)) return internal->children;
    return {};
}

std::string_view scheme_of(const Node& node) {
    return std::visit(
        [](const auto& typed) -> std::string_view {
            if constexpr (requires { typed.scheme; }) return typed.scheme;
            return {};
        },
        node);
}

} // namespace solfft
