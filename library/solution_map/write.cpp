#include "solution_map/write.h"

#include "solution_map/fields.h"
#include "solution_map/read.h"
#include "support/error.h"
#include "support/overloaded.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

// rocFFT does not read general JSON: it needs this order of keys, and a space between a number and
// a bracket. So the text is formatted here. No name needs escaping: the reader admits no such name.

namespace solfft {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

std::string list_text(const auto& items) { return fmt::format("[ {} ]", fmt::join(items, ",")); }

std::string kernel_text(const KernelNode& k) {
    return fmt::format(
        R"({{"sol_node_type":"SOL_KERNEL_ONLY","kernel_key":{{"lengths":{},"precision":"{}",)"
        R"("scheme":"{}","sbrc_trans":"{}","kernelConfig":{{"use_3steps":{},"half_lds":{},)"
        R"("dir_reg":{},"buffer_inst":{},"tpb":{},"wgs":{},"tpt":{},"factors":{},"ebtype":"{}",)"
        R"("direction":{},"static_dim":{},"placement":"{}","iAryType":"{}","oAryType":"{}"}}}}}})",
        list_text(k.lengths), precision_names.at(size_t(k.precision)), k.scheme, k.sbrc_trans,
        k.use_3steps, k.half_lds, k.dir_reg, k.buffer_inst, k.tpb, k.wgs, list_text(k.tpt),
        list_text(k.factors), k.ebtype, k.direction, k.static_dim, k.placement, k.input_type,
        k.output_type);
}

std::string parent_text(std::string_view type, std::string_view scheme,
                        const std::vector<NodeRef>& children) {
    Texts items;
    for (const auto& [token, option] : children)
        items.push_back(fmt::format(R"({{"child_token":"{}","child_option":{}}})", token, option));
    return fmt::format(R"({{"sol_node_type":"{}","using_scheme":"{}","solution_childnodes":{}}})",
                       type, scheme, list_text(items));
}

template <class Fields>
Texts changed_fields(Fields fields);

std::string value_text(const auto& value) { return fmt::to_string(value); }

std::string value_text(const std::vector<int>& values) {
    return fmt::format("[{}]", fmt::join(values, ","));
}

std::string value_text(const std::vector<AxisTuning>& axes) {
    Texts items;
    for (const AxisTuning& axis : axes)
        items.push_back(fmt::format("{{{}}}", fmt::join(changed_fields(axis), ",")));
    return fmt::format("[{}]", fmt::join(items, ","));
}

template <class Fields>
Texts all_fields(Fields fields) {
    Texts texts;
    visit_fields(fields, [&](std::string_view name, const auto& member) {
        texts.push_back(fmt::format(R"("{}":{})", name, value_text(member)));
    });
    return texts;
}

template <class Fields>
Texts changed_fields(Fields fields) {
    Texts texts = all_fields(std::move(fields));
    const Texts defaults = all_fields(Fields{});
    std::erase_if(texts, [&](auto& text) { return std::ranges::count(defaults, text) > 0; });
    return texts;
}

/// A line for each rule, indented by its depth.
std::string recipe_text(const Recipe& recipe, size_t indent) {
    Texts fields = std::visit([](const auto& rule) { return changed_fields(rule); }, recipe.rule);
    fields.insert(fields.begin(),
                  fmt::format(R"("rule":"{}")", rule_names.at(recipe.rule.index())));
    Texts children;
    for (const Recipe& child : recipe.children)
        children.push_back(recipe_text(child, indent + 2));
    if (!children.empty())
        fields.push_back(fmt::format(R"("children":[{}])", fmt::join(children, ",")));
    return fmt::format("\n{:{}}{{{}}}", "", indent, fmt::join(fields, ","));
}

std::string node_text(const Node& node) {
    return std::visit(
        Overloaded{
            [](DummyNode) { return parent_text("SOL_DUMMY", "CS_NONE", {}); },
            [](BuiltinKernel) { return std::string(R"({"sol_node_type":"SOL_BUILTIN_KERNEL"})"); },
            [](const KernelNode& kernel) { return kernel_text(kernel); },
            [](const LeafNode& leaf) {
                return parent_text("SOL_LEAF_NODE", leaf.scheme, {leaf.kernel});
            },
            [](const InternalNode& internal) {
                return parent_text("SOL_INTERNAL_NODE", internal.scheme, internal.children);
            },
            [](const RecipeNode& tuned) {
                return fmt::format(
                    R"({{"sol_node_type":"SOL_RECIPE","batch":{},"time_us":{:.6g},"recipe":{}}})",
                    tuned.batch, tuned.time_us, recipe_text(tuned.recipe, 4));
            },
        },
        node);
}

/// False on failure, with errno set.
bool write_durably(const fs::path& file, std::string_view text) {
    std::FILE* stream = std::fopen(file.c_str(), "w");
    if (stream == nullptr) return false;
    const bool written = std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
                         std::fflush(stream) == 0 && fsync(fileno(stream)) == 0;
    return std::fclose(stream) == 0 && written;
}

} // namespace

std::string write_map(const SolutionMap& map) {
    int version = std::max(map.version, 3);
    Texts entries;
    for (const auto& [arch, token, options] : map.entries()) {
        Texts nodes;
        for (const Node& node : options) {
            nodes.push_back(node_text(node));
            if (std::holds_alternative<RecipeNode>(node)) version = 4;
        }
        entries.push_back(fmt::format("{{\"Problem\":{{\"arch\":\"{}\",\"token\":\"{}\"}},\n"
                                      " \"Solutions\":[ {}\n               ]}}",
                                      arch, token, fmt::join(nodes, "\n              ,")));
    }
    return fmt::format("{{\"Version\":{},\n\"Data\":[\n{} ]\n}}", version,
                       fmt::join(entries, ",\n"));
}

void save(const SolutionMap& map, const fs::path& file) {
    const std::string text = write_map(map);
    read_map(text, fmt::format("the map for {}", file.string()));

    std::error_code ignored;
    const fs::file_status old = fs::status(file, ignored);
    if (fs::exists(old) && !fs::is_regular_file(old))
        throw Error(Status::bad_file, "{}: cannot be replaced: it is not a file", file.string());
    const fs::path target = fs::exists(old) ? fs::canonical(file) : file; // keeps a link a link
    const fs::path draft = fmt::format("{}.{}.part", target.string(), gettid());
    if (write_durably(draft, text)) {
        if (fs::exists(old)) fs::permissions(draft, old.permissions(), ignored);
        if (std::rename(draft.c_str(), target.c_str()) == 0) return;
    }
    const std::string reason = std::generic_category().message(errno);
    fs::remove(draft, ignored);
    throw Error(Status::bad_file, "{}: cannot be written: {}", file.string(), reason);
}

} // namespace solfft
