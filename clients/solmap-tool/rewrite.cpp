// The commands that write one map from others.

#include "command.h"
#include "selection.h"
#include "solution_map/edit.h"
#include "solution_map/write.h"

#include <fmt/format.h>

#include <set>

namespace solfft {
namespace {

void add_output(Arguments arguments, std::string& output) {
    arguments.optional("-o,--output", output,
                       "The file to write, which may be an input (default: standard output)");
}

int put(const SolutionMap& map, const std::string& output) {
    if (output.empty()) {
        fmt::print("{}", write_map(map));
    } else {
        save(map, output);
        fmt::print("wrote {}: {}\n", output, summary_of(map));
    }
    return 0;
}

struct MergeOptions {
    std::vector<std::string> files;
    std::string output;
};

int merge(const MergeOptions& options) {
    SolutionMap all;
    for (const std::string& file : options.files)
        all = merged(all, *open_and_warn(file));
    return put(all, options.output);
}

struct PruneOptions {
    std::string file, arch, output;
    std::vector<std::string> keep, drop;
};

int prune(const PruneOptions& options) {
    const auto map = open_and_warn(options.file);
    std::vector<Place> wanted = map->roots();
    std::vector<Place> unwanted;
    if (!options.arch.empty() || !options.keep.empty() || !options.drop.empty()) {
        const std::string arch = choose_arch(*map, options.arch);
        wanted = selected(*map, arch, options.keep, wanted);
        unwanted = selected(*map, arch, options.drop, {});
    }
    std::set kept(wanted.begin(), wanted.end());
    for (const Place place : unwanted)
        kept.erase(place);
    return put(pruned(*map, [&](Place root) { return kept.contains(root); }), options.output);
}

struct ConvertOptions {
    std::string file, output;
    int64_t version = 0;
};

int convert(const ConvertOptions& options) {
    SolutionMap map = *open_and_warn(options.file);
    if (options.version == 3) map = as_version_3(map);
    if (options.version == 4) map.version = 4;
    return put(map, options.output);
}

} // namespace

Action merge_command(Arguments arguments) {
    const auto options = std::make_shared<MergeOptions>();
    arguments.required("FILE", options->files, "The maps, oldest first");
    add_output(arguments, options->output);
    return [options] { return merge(*options); };
}

Action prune_command(Arguments arguments) {
    const auto options = std::make_shared<PruneOptions>();
    arguments.map_file(options->file);
    arguments.optional("--arch", options->arch, "Keep only this arch");
    arguments.optional("--keep", options->keep, "Keep only the roots with these tokens");
    arguments.optional("--drop", options->drop, "Drop the roots with these tokens");
    add_output(arguments, options->output);
    return [options] { return prune(*options); };
}

Action convert_command(Arguments arguments) {
    const auto options = std::make_shared<ConvertOptions>();
    arguments.map_file(options->file);
    arguments.optional("--to", options->version,
                       "3, which rocFFT reads, or 4 (default: 4 stays 4, and the rest become 3)", 3,
                       4);
    add_output(arguments, options->output);
    return [options] { return convert(*options); };
}

} // namespace solfft
