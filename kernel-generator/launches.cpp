#include "kernel-generator/launches.h"

#include "kernel-generator/code_length.h"
#include "kernel-generator/global_access.h"
#include "kernel-generator/launch_traffic.h"
#include "kernel-generator/pass_writer.h"
#include "kernel-generator/stagger.h"
#include "kernel-generator/user_code.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

/// A short name for profilers, such as fft_10x10_12x16, or move.
std::string kernel_name(const Tuning& tuning) {
    std::string name = tuning.axes.empty() ? "move" : "fft";
    for (const AxisTuning& axis : tuning.axes)
        name += fmt::format("_{}", fmt::join(axis.factors, "x"));
    return name;
}

std::string call(const std::string& function, const Pass& pass, std::string_view from,
                 std::string_view to, std::string_view rest, Unit& unit) {
    return fmt::format("{0}((const {1}*)b.{2}, (const {1}*)b.{2}_imag, ({3}*)b.{4}, "
                       "({3}*)b.{4}_imag, b, {5});",
                       function, scalar_type(pass.load.precision, unit), from,
                       scalar_type(pass.store.precision, unit), to, rest);
}

/// Completes `kernel`, whose source so far is its passes, with the prelude and the entry point.
Kernel assemble(Kernel kernel, std::span<const TunedPass> passes, const Code& entry,
                const Target& target, Unit& unit) {
    if (kernel.blocks > INT32_MAX)
        throw Error(Status::unsupported,
                    "a kernel needs {} blocks, but the limit is {}; use a larger tile",
                    kernel.blocks, INT32_MAX);
    if (kernel.lds_bytes > target.max_lds)
        throw Error(Status::unsupported,
                    "a kernel needs {} bytes of LDS, but {} has {}; use a smaller tile",
                    kernel.lds_bytes, target.arch, target.max_lds);
    if (kernel.may_start_early) unit.need(Helper::early_start);
    kernel.threads = passes.front().tuning.threads;
    for (const TunedPass& tuned : passes)
        kernel.name += (kernel.name.empty() ? "" : "_then_") + kernel_name(tuned.tuning);
    const int resident_blocks = tightest_pass(passes).tuning.resident_blocks;
    // AMD's second bound counts wavefronts on a SIMD, not blocks, and is better left to its
    // compiler.
    const bool bounds_blocks = resident_blocks > 0 && target.dialect != Dialect::amd;
    const Port& load = passes.front().pass.load;
    const Port& store = passes.back().pass.store;
    if (target.dialect == Dialect::nvidia && (load.function || store.function)) {
        count_function_copies(passes, kernel);
        kernel.probe = probe_of(load, store, target.dialect);
    }
    kernel.source = fmt::format(
        "{}{}{}\nextern \"C\" __global__ void {}__launch_bounds__({}{}) {}(Buffers b) {{\n{}{}}}\n",
        user_code(load, store, target.dialect), unit.definitions(), kernel.source,
        kernel.cluster > 1 ? fmt::format("__cluster_dims__({}, 1, 1) ", kernel.cluster) : "",
        kernel.threads, bounds_blocks ? fmt::format(", {}", resident_blocks) : "", kernel.name,
        kernel.may_start_early ? "    take_turn();\n" : "", entry.source());
    kernel.tables = unit.tables();
    return kernel;
}

/// Each step of the tickets has the blocks of one group for every pass, starting at `starts`.
void draw_ticket(const std::vector<int64_t>& starts, int64_t groups, int64_t lag, int64_t place,
                 Code& entry) {
    std::string trailing;
    for (size_t i = 1; i + 1 < starts.size(); ++i)
        trailing += fmt::format(" - (member < {} ? 0 : {})", starts[i], lag);
    entry.line(
        "// Work goes by ticket, not by block number. A block waits only for lower tickets,");
    entry.line("// whose blocks have started, so no order of blocks can deadlock.");
    entry.line("unsigned *const tickets = (unsigned*)b.counters, *const done = tickets + 32;");
    entry.line("unsigned* const ticket = (unsigned*)(block_memory() + {});", place);
    entry.line("if (threadIdx.x == 0) *ticket = atomicAdd(tickets, 1u);");
    entry.line("__syncthreads();");
    entry.line("const int member = *ticket % {};", starts.back());
    entry.line("const int group = int(*ticket / {}){};", starts.back(), trailing);
    entry.line("if (group < 0 || group >= {}) return;", groups);
}

} // namespace

Kernel lone_launch(const TunedPass& tuned, const Target& target) {
    Unit unit(tuned.pass.arithmetic(), target.dialect);
    const PassFunction function = write_pass(
        "pass", tuned, target, unit, {.is_from_memory = waits_for_memory({&tuned, 1}, target)});
    Code entry;
    const LaunchWork work{
        {&tuned, 1}, function.blocks(), instructions_of(function.tiling.schedule)};
    const std::string block = stagger_first_blocks(work, target, entry, unit);
    entry.line("{}", call("pass", tuned.pass, "in", "out", block, unit));
    return assemble({.source = function.source,
                     .blocks = function.blocks(),
                     .lds_bytes = function.lds_bytes,
                     .may_start_early = target.overlaps_launches},
                    {&tuned, 1}, entry, target, unit);
}

Kernel cluster_launch(std::span<const TunedPass> passes, const Target& target) {
    const Pass& leader = passes.front().pass;
    const int64_t groups = groups_of(leader);
    Unit unit(leader.arithmetic(), target.dialect);
    unit.need(Helper::lds);
    unit.need(Helper::cluster);

    Kernel kernel{.may_start_early = target.overlaps_launches};
    std::optional<Tiling> next;
    int64_t instructions = 0;
    for (int64_t i = std::ssize(passes) - 1; i >= 0; --i) {
        PassFunction function = write_pass(fmt::format("pass{}", i), passes[i], target, unit,
                                           {.receiver = next ? &*next : nullptr,
                                            .is_from_memory = waits_for_memory(passes, target)});
        if (next && function.blocks() != kernel.blocks)
            throw Error(Status::unsupported,
                        "the passes of a cluster have {} and {} tiles, but need as many",
                        function.blocks() / groups, kernel.blocks / groups);
        kernel.source.insert(0, function.source);
        kernel.blocks = function.blocks();
        kernel.lds_bytes = std::max(kernel.lds_bytes, function.lds_bytes);
        instructions += instructions_of(function.tiling.schedule);
        next = std::move(function.tiling);
    }
    if (kernel.blocks / groups > target.max_cluster)
        throw Error(Status::unsupported, "a kernel needs a cluster of {} blocks, but {} allows {}",
                    kernel.blocks / groups, target.arch, target.max_cluster);
    kernel.cluster = static_cast<int>(kernel.blocks / groups);

    Code entry;
    const std::string block =
        stagger_first_blocks({passes, kernel.blocks, instructions}, target, entry, unit);
    for (size_t i = 0; i < passes.size(); ++i) {
        if (i > 0) entry.line("await_senders();");
        entry.line("{}", call(fmt::format("pass{}", i), passes[i].pass, "in", "out", block, unit));
    }
    return assemble(std::move(kernel), passes, entry, target, unit);
}

Kernel shared_launch(std::span<const TunedPass> passes, Pipeline pipeline, const Target& target) {
    const Pass& leader = passes.front().pass;
    const int64_t groups = groups_of(leader);
    const int64_t lag = std::min(pipeline.lag, groups);
    const int64_t last = std::ssize(passes) - 1;
    const auto frees_ring = [&](int64_t i) { return i == last && pipeline.ring > 0; };
    Unit unit(leader.arithmetic(), target.dialect);
    unit.need(Helper::lds);
    unit.need(Helper::signals);

    Kernel kernel{.counter_bytes = 4 * (32 + (last + 1) * groups)};
    std::vector<int64_t> starts{0};
    int64_t instructions = 0; // of one thread in each block of a group
    for (int64_t i = 0; i <= last; ++i) {
        const PassFunction function = write_pass(fmt::format("pass{}", i), passes[i], target, unit,
                                                 {.frees_input = frees_ring(i)});
        kernel.source += function.source;
        kernel.lds_bytes = std::max(kernel.lds_bytes, round_up(function.lds_bytes, 16) + 16);
        starts.push_back(starts.back() + function.blocks() / groups);
        instructions += function.blocks() / groups * instructions_of(function.tiling.schedule);
    }
    kernel.blocks = (groups + last * lag) * starts.back();

    Code entry;
    const LaunchWork work{passes, groups * starts.back(), instructions / starts.back()};
    stagger_first_blocks(work, target, entry, unit); // the tickets number them
    draw_ticket(starts, groups, lag, kernel.lds_bytes - 16, entry);
    if (pipeline.ring > 0)
        entry.line("b.between = (real*)b.between - group / {0} * {0} * {1}LL;", pipeline.ring,
                   group_pitch(leader));
    const auto members = [&](int64_t i) { return starts[i + 1] - starts[i]; };
    const auto counter = [&](int64_t i) { return fmt::format("done + {} + group", i * groups); };
    for (int64_t i = 0; i <= last; ++i)
        entry.block(fmt::format("{}if (member < {})", i > 0 ? "else " : "", starts[i + 1]), [&] {
            if (i > 0)
                entry.line("if (threadIdx.x == 0) acquire({}, {});", counter(i - 1),
                           members(i - 1));
            else if (pipeline.ring > 0)
                entry.line("if (threadIdx.x == 0 && group >= {0}) acquire({1} - {0}, {2});",
                           pipeline.ring, counter(last), members(last));
            if (i > 0 || pipeline.ring > 0) entry.line("__syncthreads();");
            const std::string rest = fmt::format("group * {} + member - {}{}", members(i),
                                                 starts[i], frees_ring(i) ? ", " + counter(i) : "");
            entry.line("{}",
                       call(fmt::format("pass{}", i), passes[i].pass, i == 0 ? "in" : "between",
                            i == last ? "out" : "between", rest, unit));
            if (i == last) return;
            entry.line("__syncthreads();");
            entry.line("if (threadIdx.x == 0) release({});", counter(i));
        });
    return assemble(std::move(kernel), passes, entry, target, unit);
}

} // namespace solfft
