#include "command.h"
#include "common/command_line.h"
#include "common/function_options.h"
#include "common/progress.h"
#include "device/compiler.h"
#include "kernel-generator/user_code.h"
#include "runtime/choose_plan.h"
#include "selection.h"
#include "support/parallel.h"

#include <fmt/format.h>

#include <set>

namespace solfft {
namespace {

struct PrecompileOptions {
    explicit PrecompileOptions(CLI::App& app)
        : problems(app, ProblemOptions::Kinds::all), functions(app) {}

    ProblemOptions problems;
    FunctionOptions functions;
    std::string arch, map;
};

int precompile(const PrecompileOptions& options) {
    const std::vector<NamedProblem> problems =
        options.functions.given_to(options.problems.problems());
    const auto device = options.arch.empty() ? open_device(options.problems.device()) : nullptr;
    const Target target = device ? device->target() : target_for_arch(options.arch);

    std::vector<Plan> plans(problems.size());
    parallel_for(problems.size(), [&](size_t i) {
        plans[i] = choose_plan(problems[i].problem, target, {.map = options.map}).plan;
    });
    std::vector<const Kernel*> kernels;
    std::set<std::string_view> sources;
    for (const Plan& plan : plans)
        for (const Launch& launch : plan.launches)
            if (sources.insert(launch.kernel.source).second) kernels.push_back(&launch.kernel);

    Progress progress("compiling", kernels.size());
    parallel_for(kernels.size(), [&](size_t i) {
        blaming_user_code([&] {
            if (device)
                device->load(*kernels[i]);
            else
                compile_for(*kernels[i], target);
        });
        progress.advance();
    });
    progress.print(fmt::format("compiled {} of {} for {}", counted(kernels.size(), "kernel"),
                               counted(problems.size(), "problem"), target.arch));
    return 0;
}

} // namespace

Action precompile_command(Arguments arguments) {
    const auto options = std::make_shared<PrecompileOptions>(arguments.app());
    arguments.optional("--arch", options->arch,
                       "A GPU that need not be present, such as gfx90a (default: the device)");
    arguments.optional("--map", options->map, "Take plans from this map, or from `none`");
    return [options] { return precompile(*options); };
}

} // namespace solfft
