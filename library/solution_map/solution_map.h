#pragma once

#include "kernel-generator/precision.h"
#include "plan/recipe.h"

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace solfft {

/// Names a node: an option of the entry that has this token, under the arch of whoever refers.
struct NodeRef {
    std::string token;
    int option = 0;
    auto operator<=>(const NodeRef&) const = default;
};

/// Holds option 0 of a problem that is tuned only as a step of other problems.
struct DummyNode {
    bool operator==(const DummyNode&) const = default;
};

/// Stands for any untuned kernel, such as a transpose.
struct BuiltinKernel {
    bool operator==(const BuiltinKernel&) const = default;
};

/// A tuned kernel, with its fields named and kept as in the file.
struct KernelNode {
    std::array<int, 2> lengths{}; ///< the second is 0 except in 2d_single
    Precision precision = Precision::f32;
    std::string scheme;
    std::string sbrc_trans = "NONE";
    bool use_3steps = false, half_lds = false, dir_reg = false, buffer_inst = false;
    int tpb = 0, wgs = 0;
    std::array<int, 2> tpt{};
    std::vector<int> factors;
    // The rest describe one use of the kernel. The defaults are those of versions 0 and 1.
    std::string ebtype = "NONE";
    int direction = -1, static_dim = 0;
    std::string placement = "NA", input_type = "CI", output_type = "CI";
    bool operator==(const KernelNode&) const = default;
};

/// One launch of a kernel.
struct LeafNode {
    std::string scheme;
    NodeRef kernel;
    bool operator==(const LeafNode&) const = default;
};

/// A decomposition into steps, which run in this order.
struct InternalNode {
    std::string scheme;
    std::vector<NodeRef> children;
    bool operator==(const InternalNode&) const = default;
};

/// Version 4: a whole plan for the entry's problem. It can be any option, and nothing refers to it.
struct RecipeNode {
    Recipe recipe;
    int64_t batch = 1;  ///< that it was tuned at
    double time_us = 0; ///< that it took; 0 if unknown
    bool operator==(const RecipeNode&) const = default;
};

using Node = std::variant<DummyNode, BuiltinKernel, KernelNode, LeafNode, InternalNode, RecipeNode>;

struct Entry {
    std::string arch, token;
    std::vector<Node> options;
    bool operator==(const Entry&) const = default;
};

/// A node's place in a map. It is valid until the map changes.
struct Place {
    const Entry* entry;
    int option;

    const Node& node() const { return entry->options[option]; }
    auto operator<=>(const Place&) const = default;
};

/// The entries of a file, in its order and brought up to the current version.
class SolutionMap {
public:
    std::string name;                  ///< of the file, for messages
    int version = 3;                   ///< that the file had
    std::vector<std::string> warnings; ///< from reading and checking it

    const std::vector<Entry>& entries() const { return entries_; }
    const Entry* find(std::string_view arch, std::string_view token) const;
    /// The entries whose tokens are full forms of this minimal one.
    std::vector<const Entry*> find_full(std::string_view arch, std::string_view minimal) const;
    /// The options of an entry, which is added at the end if it is new.
    std::vector<Node>& options(const std::string& arch, const std::string& token);

    /// Throws Status::bad_file if the reference leads nowhere.
    Place resolve(Place from, const NodeRef& reference) const;
    /// "gfx90a.dat: 100_dp_ip_complex[2]", which starts a message.
    std::string where(Place place) const;

    std::vector<std::string> archs() const;
    std::vector<Place> places() const;
    /// The plans for whole problems: each tree at option 0 of a problem token, and each recipe.
    std::vector<Place> roots() const;

private:
    std::vector<Entry> entries_;
    std::map<std::pair<std::string, std::string>, size_t> index_;
};

bool is_root(Place place);

/// The nodes that this one refers to.
std::vector<NodeRef> references(const Node& node);

/// The scheme of a kernel, leaf or internal node. Empty for the others.
std::string_view scheme_of(const Node& node);

} // namespace solfft
