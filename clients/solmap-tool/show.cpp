#include "command.h"
#include "outline.h"
#include "selection.h"

#include <fmt/format.h>

namespace solfft {
namespace {

struct ShowOptions {
    std::string file, token, arch;
    bool dot = false;
};

int show(const ShowOptions& options) {
    const auto map = open_and_warn(options.file);
    const auto places = nodes_named(*map, choose_arch(*map, options.arch), options.token);
    if (options.dot)
        fmt::print("{}\n", graphviz(*map, places));
    else
        for (const Place place : places)
            fmt::print("{}\n", outline(*map, place));
    return 0;
}

} // namespace

Action show_command(Arguments arguments) {
    const auto options = std::make_shared<ShowOptions>();
    arguments.map_file(options->file);
    arguments.required("TOKEN", options->token, "Any token of the map, or TOKEN#OPTION");
    arguments.optional("--arch", options->arch, "Whose entry, if the map has several archs");
    arguments.flag("--dot", options->dot, "Print a graph, to pipe into `dot -Tsvg`");
    return [options] { return show(*options); };
}

} // namespace solfft
