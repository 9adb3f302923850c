#include "command.h"
#include "outline.h"
#include "selection.h"
#include "solution_map/exercise.h"

#include <fmt/format.h>

namespace solfft {
namespace {

struct ListOptions {
    std::string file, arch;
    bool kernels = false;
};

int list(const ListOptions& options) {
    const auto map = open_and_warn(options.file);
    const std::string arch = options.arch.empty() ? "" : choose_arch(*map, options.arch);
    for (const Place place : options.kernels ? kernels_of(*map) : map->roots())
        if (arch.empty() || place.entry->arch == arch)
            fmt::print("{}  {:<40}  {}\n", place.entry->arch, label_of(place),
                       headline(place.node()));
    return 0;
}

} // namespace

Action list_command(Arguments arguments) {
    const auto options = std::make_shared<ListOptions>();
    arguments.map_file(options->file);
    arguments.optional("--arch", options->arch, "List only this arch");
    arguments.flag("--kernels", options->kernels, "List the kernels and their settings instead");
    return [options] { return list(*options); };
}

} // namespace solfft
