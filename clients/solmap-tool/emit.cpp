#include "command.h"
#include "device/device.h"
#include "selection.h"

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
    Plan plan = plan_at(*map, place, problem_to_run(place, options.batch), target);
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
