#include "runtime/explain.h"

#include <fmt/format.h>

namespace solfft {

std::string explain(const Executable& executable, Origin origin, std::string_view reason) {
    const Plan& plan = executable.plan();
    std::string text = fmt::format("origin: {} ({})\nwork buffer: {} bytes\ntree:\n{}",
                                   name_of(origin), reason, plan.work_bytes, describe(plan.recipe));
    if (!text.ends_with('\n')) text += '\n';
    for (size_t i = 0; i < plan.launches.size(); ++i) {
        const Kernel& kernel = plan.launches[i].kernel;
        text += fmt::format("kernel {}: {}\n", i + 1, kernel.name);
        for (const TunedPass& pass : plan.launches[i].passes)
            text += fmt::format("  {}\n", describe(pass.tuning));
        text += fmt::format("  {} blocks of {} threads, {} bytes of LDS", kernel.blocks,
                            kernel.threads, kernel.lds_bytes);
        if (const KernelResources used = executable.resources(i); used.registers > 0)
            text += fmt::format(", {} registers, {} bytes of scratch", used.registers,
                                used.scratch_bytes);
        text += '\n';
    }
    return text;
}

} // namespace solfft
