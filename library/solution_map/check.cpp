#include "solution_map/check.h"

#include "solution_map/fields.h"
#include "solution_map/graph.h"
#include "solution_map/kernels.h"
#include "solution_map/map_limits.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "support/error.h"
#include "support/overloaded.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace solfft {
namespace {

/// The caller adds the place.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds) throw Error(Status::bad_file, format, std::forward<Args>(args)...);
}

/// Lookup compares tokens as text, so any other spelling would silently never match.
void check_problem_token(const Entry& entry) {
    const std::string& token = entry.token;
    const Problem problem = problem_from_token(token);
    const std::string minimal = minimal_token(problem);
    const bool lower_case =
        std::ranges::none_of(token, [](char c) { return c >= 'A' && c <= 'Z'; });
    require(token == minimal || (lower_case && is_full_token(token)),
            "the token must be {} or a full form of it, in lower case", minimal);
    const auto is_recipe = [](const Node& node) {
        return std::holds_alternative<RecipeNode>(node);
    };
    require(is_plain_kind(problem.kind) || std::ranges::all_of(entry.options, is_recipe),
            "a convolution, DCT or DST can have only recipes of version 4");
}

/// What can be told without a problem. The plan builder checks the rest.
void check_rules(const Recipe& recipe) {
    const auto [least, most] = std::visit(Overloaded{[](const Tuning&) { return std::pair(0, 0); },
                                                     [](const Cut&) { return std::pair(2, 3); },
                                                     [](HalfLength) { return std::pair(2, 2); },
                                                     [](const auto&) { return std::pair(1, 1); }},
                                          recipe.rule);
    const auto count = std::ssize(recipe.children);
    require(count >= least && count <= most, "a {} rule has {} children, but needs {}",
            rule_names.at(recipe.rule.index()), count, least);
    if (const auto* tuning = std::get_if<Tuning>(&recipe.rule)) {
        require(tuning->threads <= map_limits::threads, "wgs is {}, and the limit is {}",
                tuning->threads, map_limits::threads);
        for (const AxisTuning& axis : tuning->axes) {
            double length = 1;
            for (const int factor : axis.factors) {
                require(factor >= 2 && factor <= map_limits::radix,
                        "factors {} must each be from 2 to {}", axis.factors, map_limits::radix);
                length *= factor;
            }
            require(length <= map_limits::kernel_length, "factors {} multiply to more than {}",
                    axis.factors, map_limits::kernel_length);
        }
    }
    std::ranges::for_each(recipe.children, check_rules);
}

/// Checks one node against its token and its children.
struct NodeChecker {
    const SolutionMap& map;
    Place place;
    std::vector<std::string>& warnings;
    const std::string& token = place.entry->token;

    void warn(std::string_view what) const {
        warnings.push_back(fmt::format("{}: {}", map.where(place), what));
    }

    void operator()(DummyNode /*node*/) const {
        require(place.option == 0 && is_problem_token(token),
                "a dummy belongs only at option 0 of a problem token");
        require(place.entry->options.size() > 1, "a dummy must have more options after it");
    }

    void operator()(BuiltinKernel /*node*/) const {
        require(token == builtin_kernel_token, "a built-in kernel belongs under the token {}",
                builtin_kernel_token);
    }

    void operator()(const KernelNode& kernel) const {
        if (find_kernel_kind(kernel.scheme) == nullptr) {
            require(token.starts_with("kernel_len"), "a kernel's token starts with kernel_len");
            warn(fmt::format("the scheme {} is unknown, so the kernel is not used", kernel.scheme));
            return;
        }
        require(token == kernel_token(kernel), "this kernel belongs under the token {}",
                kernel_token(kernel));
        if (const auto fault = kernel_fault(kernel)) throw Error(Status::bad_file, "{}", *fault);
        if (kernel.ebtype == ebtype_for(kernel.direction < 0 ? Kind::c2r : Kind::r2c))
            warn(fmt::format("ebtype {} contradicts direction {}, which is only a record",
                             kernel.ebtype, kernel.direction));
    }

    void operator()(const LeafNode& leaf) const {
        const Node& child = map.resolve(place, leaf.kernel).node();
        require(!is_internal_scheme(leaf.scheme), "{} is not a scheme for a leaf", leaf.scheme);
        const KernelKind* kind = find_kernel_kind(leaf.scheme);
        if (std::holds_alternative<BuiltinKernel>(child)) {
            require(kind == nullptr, "{} needs a tuned kernel, not the built-in one", leaf.scheme);
            require(token == builtin_leaf_token, "a built-in leaf belongs under the token {}",
                    builtin_leaf_token);
            return;
        }
        const auto* kernel = std::get_if<KernelNode>(&child);
        require(kernel != nullptr, "the child of a leaf must be a kernel, but {}[{}] is not",
                leaf.kernel.token, leaf.kernel.option);
        require(!is_builtin_scheme(leaf.scheme), "{} needs the built-in kernel", leaf.scheme);
        require(kernel->scheme == leaf.scheme, "the leaf's scheme is {}, but its kernel's is {}",
                leaf.scheme, kernel->scheme);
        if (kind == nullptr) return;
        const Problem named = named_problem(token);
        require(token.starts_with(leaf_prefix(leaf.scheme) + minimal_token(named)) &&
                    named.kind == Kind::c2c && lengths_of(named) == lengths_of(*kernel) &&
                    named.precision == kernel->precision,
                "the token does not have the lengths, precision and prefix of its kernel {}[{}]",
                leaf.kernel.token, leaf.kernel.option);
    }

    void operator()(const InternalNode& node) const {
        require(is_problem_token(token), "an internal node belongs under a problem token");
        require(find_kernel_kind(node.scheme) == nullptr && !is_builtin_scheme(node.scheme),
                "{} is not a scheme for an internal node", node.scheme);
        for (const NodeRef& reference : node.children) {
            const Node& child = map.resolve(place, reference).node();
            require(reference.option > 0 || !is_problem_token(reference.token),
                    "refers to {}[0], but option 0 of a problem token is reserved for its root",
                    reference.token);
            require(std::holds_alternative<LeafNode>(child) ||
                        std::holds_alternative<InternalNode>(child),
                    "refers to {}[{}], which is neither a leaf nor an internal node",
                    reference.token, reference.option);
        }
    }

    void operator()(const RecipeNode& node) const {
        require(is_problem_token(token), "a recipe belongs under a problem token");
        if (is_full_token(token))
            require(batch(problem_from_token(token)) == node.batch,
                    "batch is {}, which is not the token's", node.batch);
        check_rules(node.recipe);
    }
};

void check_nodes(const SolutionMap& map, std::vector<std::string>& warnings) {
    for (const Place place : map.places()) {
        try {
            if (place.option == 0 && is_problem_token(place.entry->token))
                check_problem_token(*place.entry);
            std::visit(NodeChecker{map, place, warnings}, place.node());
        } catch (const Error& error) {
            throw Error(Status::bad_file, "{}: {}", map.where(place), error.what());
        }
    }
}

/// The roots, and then the unreachable internal nodes that are in no other node's tree.
std::vector<Place> tree_tops(const SolutionMap& map) {
    const std::vector<Place> unreachable = unreachable_nodes(map);
    std::set<Place> covered;
    for (const Place place : unreachable)
        for (const NodeRef& reference : references(place.node()))
            covered.insert(map.resolve(place, reference));
    std::vector<Place> tops = map.roots();
    std::ranges::copy_if(unreachable, std::back_inserter(tops), [&](Place place) {
        return std::holds_alternative<InternalNode>(place.node()) && !covered.contains(place);
    });
    return tops;
}

void check_trees(const SolutionMap& map, std::vector<std::string>& warnings) {
    std::vector<Place> strided;
    for (const Place top : tree_tops(map)) {
        try {
            Translation translation = translate(map, top);
            std::ranges::move(translation.warnings, std::back_inserter(warnings));
            if (translation.rows_kernel_on_columns) strided.push_back(top);
        } catch (const Error& error) {
            if (error.status() != Status::unsupported) throw;
            warnings.emplace_back(error.what());
        }
    }
    if (!strided.empty())
        warnings.push_back(fmt::format("{}: runs a column step with a strided sbrr kernel, not an "
                                       "sbcc one (trees that do so: {})",
                                       map.where(strided[0]), strided.size()));
}

} // namespace

std::vector<std::string> check_map(const SolutionMap& map) {
    std::vector<std::string> warnings;
    if (const auto archs = map.archs(); archs.size() > 1)
        warnings.push_back(fmt::format("{}: has entries for {}, and rocFFT's files have one arch",
                                       map.name, fmt::join(archs, ", ")));
    check_graph(map);
    check_nodes(map, warnings);
    check_trees(map, warnings);
    return warnings;
}

} // namespace solfft
