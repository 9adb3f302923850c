#include "command.h"
#include "device/device.h"
#include "selection.h"
#include "support/error.h"

#include <fmt/format.h>

namespace solfft {
namespace {

struct EmitOptions {
    std::string file, token, arch;
    int64_t batch = 0;
};

int emit(const EmitOptions& options) {
    const auto map = open_and_warn(options.file);
    const std::string arch = choose_arch(*map, {}, options.arch);
    const Target target = target_for_arch(options.arch.empty() ? arch : options.arch);
    const Place place = nodes_named(*map, arch, options.token).front();
    const Problem problem = problem_to_run(place, options.batch);
    Plan plan;
    try {
        plan = plan_at(*map, place, problem, target);
    } catch (const Error& error) {
        if (!std::holds_alternative<RecipeNode>(place.node())) throw; // a tree names its own place
        throw Error(error.status(), "{}: {}", map->where(place), error.what());
    }
    if (!is_root(place)) plan.launches.resize(1);
    for (size_t i = 0; i < plan.launches.size(); ++i) {
        const Kernel& kernel = plan.launches[i].kernel;
        fmt::print("// {} for {}, launch {} of {}: {} of {} threads, {} bytes of LDS\n{}\n",
                   label_of(place), target.arch, i + 1, plan.launches.size(),
                   counted(kernel.blocks, "block"), kernel.threads, kernel.lds_bytes,
                   kernel.source);
    }
    return 0;
}

} // namespace

Action emit_command(Arguments arguments) {
    const auto options = std::make_shared<EmitOptions>();
    arguments.map_file(options->file);
    arguments.required("TOKEN", options->token, "A root or a kernel; TOKEN#OPTION picks an option");
    arguments.optional("--arch", options->arch, "The GPU to write for (default: the map's arch)");
    arguments.optional("--batch", options->batch, "A root's batch (default: as tuned, or 1)");
    return [options] { return emit(*options); };
}

} // namespace solfft
