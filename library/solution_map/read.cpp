#include "solution_map/read.h"

#include "solution_map/check.h"
#include "solution_map/fields.h"
#include "solution_map/json_text.h"
#include "solution_map/json_value.h"
#include "solution_map/printable.h"
#include "solution_map/upgrade.h"

#include <fstream>

namespace solfft {
namespace {

constexpr int newest_version = 4;
constexpr int largest_int = 1 << 24;
constexpr int64_t largest_size = int64_t{1} << 48;
constexpr size_t any_length = SIZE_MAX;

std::vector<int> read_integers(JsonValue list, int least, int most) {
    std::vector<int> values;
    for (const JsonValue item : list.items())
        values.push_back(item.integer(least, most));
    return values;
}

std::array<int, 2> read_pair(JsonValue list, int most) {
    const std::vector<int> values = read_integers(list, 0, most);
    if (values.size() != 2 || values[0] == 0) list.reject("two numbers, the first above 0");
    return {values[0], values[1]};
}

KernelNode read_kernel(JsonValue key, int version) {
    const JsonValue config = key["kernelConfig"];
    KernelNode kernel;
    kernel.lengths = read_pair(key["lengths"], map_limits::kernel_length);
    kernel.precision = Precision(key["precision"].choice(precision_names));
    kernel.scheme = key["scheme"].name();
    kernel.sbrc_trans =
        key["sbrc_trans"].word({"NONE", "TILE_ALIGNED", "TILE_UNALIGNED", "DIAGONAL"});
    kernel.use_3steps = config["use_3steps"].flag();
    kernel.half_lds = config["half_lds"].flag();
    kernel.dir_reg = config["dir_reg"].flag();
    kernel.buffer_inst = config["buffer_inst"].flag();
    kernel.tpb = config["tpb"].integer(1, map_limits::threads);
    kernel.wgs = config["wgs"].integer(1, map_limits::threads);
    kernel.tpt = read_pair(config["tpt"], map_limits::threads);
    kernel.factors = read_integers(config["factors"], 2, map_limits::radix);
    if (version < 2) return kernel;

    const std::initializer_list<std::string_view> array_types{"CI", "CP", "HI", "HP", "R", "NA"};
    kernel.ebtype = config["ebtype"].word({"NONE", "R2C_POST", "C2R_PRE"});
    kernel.direction = config["direction"].integer(-1, 1);
    if (kernel.direction == 0) config["direction"].reject("-1 or 1");
    kernel.static_dim = config["static_dim"].integer(0, int(map_limits::list_length));
    kernel.placement = config["placement"].word({"IP", "OP", "NA"});
    kernel.input_type = config["iAryType"].word(array_types);
    kernel.output_type = config["oAryType"].word(array_types);
    return kernel;
}

/// Reads the recipe of one version 4 node.
class RecipeReader {
public:
    std::vector<std::string> unknown_fields;

    Recipe read(JsonValue object) {
        if (++rules_ > map_limits::tree_nodes)
            throw Error(Status::bad_file, "the recipe has more than {} rules",
                        map_limits::tree_nodes);
        const std::array<Rule, rule_names.size()> defaults{Tuning{},    Cut{},       HalfLength{},
                                                           AsComplex{}, Bluestein{}, Reorder{}};
        Recipe recipe{defaults.at(object["rule"].choice(rule_names)), {}};
        std::visit([&](auto& rule) { read_fields(object, rule, {"rule", "children"}); },
                   recipe.rule);
        if (object.has("children"))
            for (const JsonValue child : object["children"].items())
                recipe.children.push_back(read(child));
        return recipe;
    }

private:
    void read_fields(JsonValue object, auto& target, std::vector<std::string_view> known) {
        visit_fields(target, [&](std::string_view name, auto& member) {
            known.push_back(name);
            if (object.has(name)) read_member(object[name], member);
        });
        for (const auto& field : object.json().items())
            if (std::ranges::find(known, field.key()) == known.end())
                unknown_fields.push_back(field.key());
    }

    static void read_member(JsonValue value, bool& member) { member = value.flag(); }
    /// A default is the least value: 0, or -1 for no axis.
    static void read_member(JsonValue value, int& member) {
        member = value.integer(member, largest_int);
    }
    static void read_member(JsonValue value, int64_t& member) {
        member = value.integer(member, largest_size);
    }
    static void read_member(JsonValue value, std::vector<int>& member) {
        member = read_integers(value, 0, largest_int);
    }
    void read_member(JsonValue value, std::vector<AxisTuning>& member) {
        for (const JsonValue axis : value.items())
            read_fields(axis, member.emplace_back(), {});
    }

    int rules_ = 0;
};

std::vector<NodeRef> read_children(JsonValue node) {
    std::vector<NodeRef> children;
    for (const JsonValue child : node["solution_childnodes"].items())
        children.push_back(
            {child["child_token"].name(), child["child_option"].integer(0, largest_int)});
    return children;
}

/// Fills a map, and keeps track of where in the file it is.
class MapReader {
public:
    explicit MapReader(SolutionMap& map) : map_(map) {}

    void read(JsonValue file) {
        try {
            const bool bare = file.json().is_array();
            map_.version = bare ? 0 : file["Version"].integer(0, newest_version);
            for (const JsonValue entry : (bare ? file : file["Data"]).items(any_length))
                read_entry({entry.json(), "the entry"});
        } catch (const Error& error) {
            throw Error(Status::bad_file, "{}: {}", where(), error.what());
        }
    }

private:
    std::string where() const {
        if (entry_ == 0) return map_.name;
        if (token_.empty()) return fmt::format("{}: entry {}", map_.name, entry_);
        if (option_ < 0) return fmt::format("{}: {}", map_.name, token_);
        return fmt::format("{}: {}[{}]", map_.name, token_, option_);
    }

    void read_entry(JsonValue entry) {
        ++entry_;
        token_.clear();
        option_ = -1;
        token_ = entry["Problem"]["token"].name();
        const std::string& arch = entry["Problem"]["arch"].name();
        std::vector<Node>& options = map_.options(arch, token_);
        if (!options.empty())
            throw Error(Status::bad_file,
                        "is listed twice for {}, the second time as entry {}; keep one", arch,
                        entry_);
        for (const JsonValue node : entry["Solutions"].items(any_length)) {
            ++option_;
            options.push_back(read_node({node.json(), "the node"}));
        }
        if (options.empty()) throw Error(Status::bad_file, "Solutions is empty");
    }

    Node read_node(JsonValue node) {
        const std::string type =
            node["sol_node_type"].word({"SOL_BUILTIN_KERNEL", "SOL_KERNEL_ONLY", "SOL_LEAF_NODE",
                                        "SOL_INTERNAL_NODE", "SOL_DUMMY", "SOL_RECIPE"});
        if (type == "SOL_BUILTIN_KERNEL") return BuiltinKernel{};
        if (type == "SOL_KERNEL_ONLY") return read_kernel(node["kernel_key"], map_.version);
        if (type == "SOL_RECIPE") return read_recipe_node(node);

        const std::string& scheme = node["using_scheme"].name();
        std::vector<NodeRef> children = read_children(node);
        if (type == "SOL_INTERNAL_NODE") return InternalNode{scheme, std::move(children)};
        if (type == "SOL_DUMMY") {
            if (scheme == "CS_NONE" && children.empty()) return DummyNode{};
            throw Error(Status::bad_file, "a dummy must have the scheme CS_NONE and no children");
        }
        if (children.size() != 1)
            throw Error(Status::bad_file, "a leaf must have one child, but this has {}",
                        children.size());
        return LeafNode{scheme, children[0]};
    }

    RecipeNode read_recipe_node(JsonValue node) {
        if (map_.version < 4)
            throw Error(Status::bad_file, "SOL_RECIPE needs Version 4, but the file says {}",
                        map_.version);
        RecipeReader reader;
        RecipeNode result{reader.read(node["recipe"]),
                          node["batch"].integer(int64_t{1}, largest_size),
                          node.has("time_us") ? node["time_us"].amount() : 0};
        if (!reader.unknown_fields.empty())
            map_.warnings.push_back(fmt::format("{}: ignored the unknown field {:?}", where(),
                                                reader.unknown_fields[0].substr(0, 60)));
        return result;
    }

    SolutionMap& map_;
    size_t entry_ = 0;
    std::string token_;
    int option_ = -1;
};

nlohmann::json parse(const std::string& text, std::string_view name) {
    try {
        return nlohmann::json::parse(text);
    } catch (const nlohmann::json::exception& error) {
        std::string_view reason = error.what();
        reason.remove_prefix(reason.find(' ') + 1); // the library's code for the error
        throw Error(Status::bad_file, "{}: is not whole, valid JSON: {}", name,
                    printable(reason.substr(0, 300)));
    }
}

} // namespace

SolutionMap read_trusted_map(std::string_view text, std::string name) {
    if (text.size() > map_limits::file_bytes)
        throw Error(Status::bad_file, "{}: is larger than the limit of {} MiB for a map", name,
                    map_limits::file_bytes >> 20);
    SolutionMap map;
    map.name = std::move(name);
    const nlohmann::json file = parse(json_in(text, map.name, map.warnings), map.name);
    MapReader(map).read({file, "the file"});
    upgrade(map);
    return map;
}

SolutionMap read_map(std::string_view text, std::string name) {
    SolutionMap map = read_trusted_map(text, std::move(name));
    for (std::string& warning : check_map(map))
        map.warnings.push_back(std::move(warning));
    return map;
}

SolutionMap read_map_file(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    std::string text;
    // In pieces, since a pipe has no size and a device may have no end.
    for (std::array<char, 1 << 16> piece{}; stream && text.size() <= map_limits::file_bytes;) {
        stream.read(piece.data(), piece.size());
        text.append(piece.data(), stream.gcount());
    }
    if (!stream && !stream.eof())
        throw Error(Status::bad_file, "{}: cannot be read: {}", file.string(),
                    std::generic_category().message(errno));
    return read_map(text, file.string());
}

} // namespace solfft
