#include "solution_map/upgrade.h"

#include "solution_map/kernels.h"
#include "solution_map/schemes.h"

#include <fmt/format.h>

#include <algorithm>

namespace solfft {
namespace {

/// rocFFT deletes these kernels and every tree above them. The flag only ever did nothing.
void clear_impossible_half_lds(SolutionMap& map) {
    std::vector<Place> cleared;
    for (const Place place : map.places()) {
        Node& node = map.options(place.entry->arch, place.entry->token)[place.option];
        auto* kernel = std::get_if<KernelNode>(&node);
        if (kernel == nullptr || !kernel->half_lds) continue;
        if (const KernelKind* kind = find_kernel_kind(kernel->scheme);
            kind != nullptr && !kind->can_halve_lds) {
            kernel->half_lds = false;
            cleared.push_back(place);
        }
    }
    if (!cleared.empty())
        map.warnings.push_back(
            fmt::format("{}: cleared half_lds, which its scheme cannot have ({} kernels in all)",
                        map.where(cleared[0]), cleared.size()));
}

/// Removes the leaves that only ran a user's callback, and renumbers the leaves after them.
void drop_callback_leaves(SolutionMap& map, const std::string& arch) {
    const std::string token(builtin_leaf_token);
    if (map.find(arch, token) == nullptr) return;
    std::vector<Node>& leaves = map.options(arch, token);
    std::vector<int> dropped;
    const auto is_callback = [](const Node& leaf) {
        return scheme_of(leaf) == "CS_KERNEL_APPLY_CALLBACK";
    };
    for (int option = 0; option < std::ssize(leaves); ++option)
        if (is_callback(leaves[option])) dropped.push_back(option);
    // An entry may not be empty, and an unused leaf does no harm.
    if (dropped.size() < leaves.size()) std::erase_if(leaves, is_callback);

    for (const Entry& entry : map.entries()) {
        if (entry.arch != arch) continue;
        for (Node& node : map.options(arch, entry.token)) {
            auto* internal = std::get_if<InternalNode>(&node);
            if (internal == nullptr) continue;
            std::erase_if(internal->children, [&](const NodeRef& child) {
                return child.token == token && std::ranges::binary_search(dropped, child.option);
            });
            for (NodeRef& child : internal->children)
                if (child.token == token)
                    child.option -=
                        int(std::ranges::lower_bound(dropped, child.option) - dropped.begin());
        }
    }
}

} // namespace

void upgrade(SolutionMap& map) {
    if (map.version == 0) clear_impossible_half_lds(map);
    if (map.version <= 2)
        for (const std::string& arch : map.archs())
            drop_callback_leaves(map, arch);
}

} // namespace solfft
