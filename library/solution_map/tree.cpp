#include "solution_map/tree.h"

#include "solution_map/kernels.h"
#include "solution_map/token.h"

#include <algorithm>

namespace solfft {
namespace {

Node with_references(Node node, const std::vector<NodeRef>& children) {
    if (auto* leaf = std::get_if<LeafNode>(&node))
        leaf->kernel = children.empty() ? NodeRef{} : children[0];
    if (auto* internal = std::get_if<InternalNode>(&node)) internal->children = children;
    return node;
}

Node with_children_added(SolutionMap& map, const std::string& arch, const Tree& tree) {
    std::vector<NodeRef> children;
    children.reserve(tree.children.size());
    for (const Tree& child : tree.children)
        children.push_back(add_step(map, arch, child));
    return with_references(tree.node, children);
}

/// Collects the parts of `recipe` that fill the holes of `skeleton`, if the rest is the same.
bool match(const Recipe& skeleton, const Recipe& recipe, std::vector<const Recipe*>& parts) {
    if (skeleton.children.empty()) {
        parts.push_back(&recipe);
        return true;
    }
    return skeleton.rule == recipe.rule &&
           std::ranges::equal(skeleton.children, recipe.children,
                              [&](auto& hole, auto& part) { return match(hole, part, parts); });
}

/// Searches the schemes for a tree that means the same as a recipe.
struct Fitter {
    Precision precision;

    std::optional<Tree> fit(const Recipe& recipe, const Slot& slot) const {
        for (const std::string_view scheme : slot.schemes)
            if (auto tree = is_internal_scheme(scheme) ? internal(recipe, scheme, slot.step)
                                                       : leaf(recipe, scheme, slot))
                return tree;
        return {};
    }

    std::string step_token(const std::vector<int64_t>& lengths) const {
        return minimal_token(packed({.precision = precision, .in_place = true}, lengths, 1));
    }

    std::optional<Tree> leaf(const Recipe& recipe, std::string_view scheme,
                             const Slot& slot) const {
        const auto* tuning = std::get_if<Tuning>(&recipe.rule);
        if (tuning == nullptr) return {};
        const LeafNode node{std::string(scheme), {}};
        if (is_builtin_scheme(scheme)) {
            if (*tuning != Tuning{}) return {};
            return Tree{std::string(builtin_leaf_token),
                        node,
                        {{std::string(builtin_kernel_token), BuiltinKernel{}, {}}}};
        }
        const std::optional<KernelNode> kernel = kernel_for(*tuning, scheme, slot, precision);
        if (!kernel) return {};
        return Tree{leaf_prefix(scheme) + step_token(lengths_of(*kernel)),
                    node,
                    {{kernel_token(*kernel), *kernel, {}}}};
    }

    std::optional<Tree> internal(const Recipe& recipe, std::string_view scheme,
                                 const Step& step) const {
        const auto* cut = std::get_if<Cut>(&recipe.rule);
        for (const Shape& shape : shapes(scheme, step, cut != nullptr ? cut->split_length : 0)) {
            std::vector<const Recipe*> parts;
            if (!match(shape.skeleton, recipe, parts)) continue;
            Tree tree{step_token(step.token_lengths()), InternalNode{std::string(scheme), {}}, {}};
            for (size_t i = 0; i < parts.size(); ++i)
                if (auto child = fit(*parts[i], shape.slots[i]))
                    tree.children.push_back(std::move(*child));
            if (tree.children.size() == parts.size()) return tree;
        }
        return {};
    }
};

} // namespace

Tree tree_at(const SolutionMap& map, Place place) {
    Tree tree{place.entry->token, with_references(place.node(), {}), {}};
    for (const NodeRef& reference : references(place.node()))
        tree.children.push_back(tree_at(map, map.resolve(place, reference)));
    return tree;
}

NodeRef add_step(SolutionMap& map, const std::string& arch, const Tree& tree) {
    const Node node = with_children_added(map, arch, tree);
    std::vector<Node>& options = map.options(arch, tree.token);
    const int reserved = is_problem_token(tree.token) ? 1 : 0;
    if (options.empty()) options.resize(reserved, DummyNode{});
    const auto option =
        std::find(options.begin() + reserved, options.end(), node) - options.begin();
    if (option == std::ssize(options)) options.push_back(node);
    return {tree.token, int(option)};
}

void set_root(SolutionMap& map, const std::string& arch, const Tree& tree) {
    Node node = with_children_added(map, arch, tree);
    std::vector<Node>& options = map.options(arch, tree.token);
    if (options.empty()) options.emplace_back();
    std::swap(options[0], node);
    if (std::holds_alternative<RecipeNode>(node)) options.push_back(std::move(node));
}

std::optional<Tree> tree_for(const std::string& token, const Recipe& recipe) {
    const Problem problem = canonical(problem_from_token(token));
    if (problem.precision == Precision::bf16 || !is_plain_kind(problem.kind)) return {};
    std::optional<Tree> tree = Fitter{problem.precision}.fit(recipe, root_slot(problem));
    if (tree) tree->token = token;
    return tree;
}

} // namespace solfft
