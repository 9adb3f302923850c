#include "command.h"
#include "common/progress.h"
#include "device/compiler.h"
#include "selection.h"
#include "solution_map/exercise.h"
#include "support/error.h"
#include "support/parallel.h"

#include <algorithm>

namespace solfft {
namespace {

struct CompileOptions {
    std::string file, arch;
    std::vector<std::string> tokens;
    bool sample = false;
};

/// The kernels of version 3, and the recipes of version 4, whose kernels have no tokens.
std::vector<Place> kernels_and_recipes(const SolutionMap& map, bool sample) {
    std::vector<Place> places = sample ? one_of_each_kind(kernels_of(map)) : kernels_of(map);
    std::ranges::copy_if(map.roots(), std::back_inserter(places), [](Place root) {
        return std::holds_alternative<RecipeNode>(root.node());
    });
    return places;
}

struct Outcome {
    std::vector<CompiledKernel> kernels;
    std::string failure;
};

Outcome compile_one(const SolutionMap& map, Place place, const Target& target) {
    Outcome outcome;
    try {
        Plan plan = plan_at(map, place, problem_to_run(place), target);
        if (!is_root(place)) plan.launches.resize(1);
        for (const Launch& launch : plan.launches)
            outcome.kernels.push_back(compile_for(launch.kernel, target));
    } catch (const Error& error) {
        // A missing or broken compiler would fail every kernel alike.
        if (error.status() == Status::compile_failed)
            throw Error(error.status(), "{}: {}", label_of(place), error.what());
        outcome.failure = error.what();
    }
    return outcome;
}

int report(const std::vector<Place>& places, const std::vector<Outcome>& outcomes,
           const Target& target) {
    constexpr std::string_view row = "{:<48} {:>9} {:>9} {:>13} {:>10}\n";
    fmt::print(row, "kernel", "registers", "LDS bytes", "scratch bytes", "code bytes");
    size_t compiled = 0;
    size_t spilling = 0;
    size_t failed = 0;
    for (size_t i = 0; i < places.size(); ++i) {
        for (const auto& [code, resources, lds_bytes] : outcomes[i].kernels) {
            fmt::print(row, label_of(places[i]), resources.registers, lds_bytes,
                       resources.scratch_bytes, code.size());
            ++compiled;
            spilling += resources.scratch_bytes > 0 ? 1 : 0;
        }
        if (outcomes[i].failure.empty()) continue;
        fmt::print("{} FAILED: {}\n", label_of(places[i]), outcomes[i].failure);
        ++failed;
    }
    fmt::print("{} compiled for {}, {} with scratch, {} failed\n", counted(compiled, "kernel"),
               target.arch, spilling, failed);
    return failed == 0 ? 0 : 1;
}

int compile(const CompileOptions& options) {
    const auto map = open_and_warn(options.file);
    const std::string arch = choose_arch(*map, {}, options.arch);
    const Target target = target_for_arch(options.arch.empty() ? arch : options.arch);
    const auto places =
        selected(*map, arch, options.tokens, kernels_and_recipes(*map, options.sample));
    std::vector<Outcome> outcomes(places.size());
    {
        Progress progress("compiling", places.size());
        parallel_for(places.size(), [&](size_t i) {
            outcomes[i] = compile_one(*map, places[i], target);
            progress.advance();
        });
    }
    return report(places, outcomes, target);
}

} // namespace

Action compile_command(Arguments arguments) {
    const auto options = std::make_shared<CompileOptions>();
    arguments.map_file(options->file);
    arguments.optional("TOKEN", options->tokens, "Only these kernels or roots");
    arguments.optional("--arch", options->arch,
                       "The GPU to compile for, such as gfx90a or sm_90 (default: the map's arch)");
    arguments.flag("--sample", options->sample, "Only one kernel of each kind");
    return [options] { return compile(*options); };
}

} // namespace solfft
