#include "outline.h"

#include "selection.h"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include <set>

namespace solfft {
namespace {

std::string settings_of(const KernelNode& k) {
    std::string text = fmt::format("factors [{}] tpt {}", fmt::join(k.factors, ","), k.tpt[0]);
    if (k.tpt[1] > 0) text += fmt::format(",{}", k.tpt[1]);
    text += fmt::format(" tpb {} wgs {}", k.tpb, k.wgs);
    for (const auto& [set, name] : {std::pair{k.dir_reg, "dir_reg"},
                                    {k.half_lds, "half_lds"},
                                    {k.use_3steps, "use_3steps"},
                                    {k.buffer_inst, "buffer_inst"},
                                    {k.ebtype != "NONE", k.ebtype.c_str()}})
        if (set) text += fmt::format(" {}", name);
    return text;
}

/// A built-in leaf says all there is to say of its kernel.
std::vector<Place> children_shown(const SolutionMap& map, Place place) {
    std::vector<Place> children;
    for (const NodeRef& reference : references(place.node()))
        if (const Place child = map.resolve(place, reference);
            !std::holds_alternative<BuiltinKernel>(child.node()))
            children.push_back(child);
    return children;
}

/// Every name in a map is free of quotes and backslashes, or the reader would have refused it.
class Drawing {
public:
    explicit Drawing(const SolutionMap& map) : map_(map) {}

    std::string text;

    std::string draw(Place place) {
        const std::string id = fmt::format("{}#{}", place.entry->token, place.option);
        if (!drawn_.insert(place).second) return id;
        add_node(id, label_of(place) + "\\n" + headline(place.node()));
        if (const auto* tuned = std::get_if<RecipeNode>(&place.node())) draw(tuned->recipe, id, 0);
        int order = 0;
        for (const Place child : children_shown(map_, place))
            add_edge(id, draw(child), order++);
        return id;
    }

private:
    void draw(const Recipe& recipe, const std::string& parent, int order) {
        const std::string id = fmt::format("{}.{}", parent, order);
        add_node(id, boost::erase_all_copy(describe(Recipe{recipe.rule, {}}), "\n"));
        add_edge(parent, id, order);
        for (int i = 0; i < std::ssize(recipe.children); ++i)
            draw(recipe.children[i], id, i);
    }
    void add_node(const std::string& id, const std::string& label) {
        text += fmt::format("  \"{}\" [label=\"{}\"];\n", id, label);
    }
    void add_edge(const std::string& from, const std::string& to, int order) {
        text += fmt::format("  \"{}\" -> \"{}\" [label={}];\n", from, to, order);
    }

    const SolutionMap& map_;
    std::set<Place> drawn_;
};

} // namespace

std::string headline(const Node& node) {
    if (const auto* kernel = std::get_if<KernelNode>(&node)) return settings_of(*kernel);
    if (const auto* tuned = std::get_if<RecipeNode>(&node))
        return fmt::format("{}, {:.4g} us", counted(count_passes(tuned->recipe), "pass", "passes"),
                           tuned->time_us);
    return std::string(scheme_of(node));
}

std::string outline(const SolutionMap& map, Place top) {
    std::string below;
    if (const auto* tuned = std::get_if<RecipeNode>(&top.node())) below = describe(tuned->recipe);
    for (const Place child : children_shown(map, top))
        below += outline(map, child) + '\n';
    std::string text = fmt::format("{}: {}\n{}", label_of(top), headline(top.node()), below);
    text.pop_back();
    return boost::replace_all_copy(text, "\n", "\n  ");
}

std::string graphviz(const SolutionMap& map, const std::vector<Place>& tops) {
    Drawing drawing(map);
    for (const Place top : tops)
        drawing.draw(top);
    return fmt::format("digraph solution {{\n  ordering=out;\n  node [shape=box];\n{}}}",
                       drawing.text);
}

} // namespace solfft
