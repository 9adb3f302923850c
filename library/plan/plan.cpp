#include "plan/plan.h"

#include "plan/chain.h"
#include "support/arithmetic.h"

#include <tuple>

namespace solfft {
namespace {

/// Where the array after the first `passes` passes is, and its second plane if it has one.
std::pair<Operand, Operand> operands(const Chain& chain, size_t passes) {
    using Base = Operand::Base;
    const Pass& pass = chain.links[passes == 0 ? 0 : passes - 1].tuned.pass;
    const bool planar = (passes == 0 ? pass.load : pass.store).imaginary == Imaginary::plane;
    const auto planes = [&](Operand real, Operand imaginary) {
        return std::pair(real, planar ? imaginary : Operand{});
    };

    const Buffer buffer = chain.route.buffers[passes];
    if (buffer == Buffer::input) return planes({Base::input}, {Base::input_imag});
    if (buffer == Buffer::output) return planes({Base::output}, {Base::output_imag});
    const int64_t start = buffer == Buffer::scratch0 ? 0 : chain.route.scratch_bytes[0];
    return planes({Base::work, start}, {Base::work, start + chain.links[passes - 1].stored.bytes});
}

} // namespace

Plan build_plan(const Problem& problem, const Recipe& recipe, const Target& target) {
    Plan plan{canonical(problem), recipe};
    if (batch(problem) == 0) return plan;

    const Chain chain = make_chain(plan.problem, recipe);
    plan.work_bytes = chain.route.total_bytes();
    for (size_t next = 0; next < chain.links.size();) {
        const std::span<const Link> rest = std::span(chain.links).subspan(next);
        Launch& launch = plan.launches.emplace_back();
        for (const Link& link : rest.first(passes_in_launch(rest))) {
            const auto& [pass, tuning] = link.tuned;
            launch.passes.push_back({pass, effective_tuning(pass, tuning, target)});
        }
        launch.kernel = generate(launch.passes, rest[0].pipeline, target);
        std::tie(launch.in, launch.in_imag) = operands(chain, next);
        if (rest[0].pipeline.lag > 0) {
            std::tie(launch.between, launch.between_imag) = operands(chain, next + 1);
            launch.counters = {Operand::Base::work, plan.work_bytes};
            plan.work_bytes += round_up(launch.kernel.counter_bytes, 16);
        }
        std::tie(launch.out, launch.out_imag) = operands(chain, next += launch.passes.size());
        launch.filter = {Operand::Base::filter};
    }
    return plan;
}

} // namespace solfft
