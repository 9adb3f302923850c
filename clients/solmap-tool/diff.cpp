#include "command.h"
#include "outline.h"
#include "selection.h"
#include "solution_map/edit.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace solfft {
namespace {

struct DiffOptions {
    std::string before, after;
    bool trees = false;
};

void print_tree(char mark, const SolutionMap& map, std::optional<Place> root) {
    if (!root) return;
    const std::string margin = fmt::format("\n  {} ", mark);
    fmt::print("{}\n", boost::replace_all_copy('\n' + outline(map, *root), "\n", margin).substr(1));
}

int diff(const DiffOptions& options) {
    const auto old_map = open_and_warn(options.before);
    const auto new_map = open_and_warn(options.after);
    const std::vector<Difference> found = differences(*old_map, *new_map);
    for (const auto& [before, after] : found) {
        const Place root = after.value_or(before.value_or(Place{}));
        const char* change = after ? "changed" : "removed";
        fmt::print("{:<7} {} {}\n", before ? change : "added", root.entry->arch, label_of(root));
        if (!options.trees) continue;
        print_tree('-', *old_map, before);
        print_tree('+', *new_map, after);
    }
    fmt::print("{}\n", counted(found.size(), "root differs", "roots differ"));
    return found.empty() ? 0 : 1;
}

} // namespace

Action diff_command(Arguments arguments) {
    const auto options = std::make_shared<DiffOptions>();
    arguments.required("OLD", options->before, "A map");
    arguments.required("NEW", options->after, "Another; the exit status is 1 if any root differs");
    arguments.flag("--trees", options->trees, "Print the plans too");
    return [options] { return diff(*options); };
}

} // namespace solfft
