#include "kernel-generator/generator.h"

#include "kernel-generator/global_access.h"
#include "kernel-generator/pass_writer.h"
#include "kernel-generator/vector/vector_kernel.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

template <class Kind>
int64_t count_stages(const Pass& pass) {
    return std::ranges::count_if(
        pass.stages, [](const Stage& stage) { return std::holds_alternative<Kind>(stage); });
}

/// Buffer instructions take a 32-bit offset, and the descriptor that we build is that of gfx9.
bool suits_buffer_instructions(const Pass& pass, const Target& target) {
    const bool has_them = target.dialect == Dialect::portable ||
                          (target.dialect == Dialect::amd && target.wavefront == 64);
    return has_them && pass.load.precision == pass.store.precision &&
           scalar_bytes(pass.load.precision) > 2 &&
           std::max(span_bytes(pass.load, pass.lengths),
                    span_bytes(pass.store, stored_lengths(pass))) < UINT32_MAX;
}

/// A short name for profilers, such as fft_10x10_12x16, or move.
std::string kernel_name(const Tuning& tuning) {
    std::string name = tuning.axes.empty() ? "move" : "fft";
    for (const AxisTuning& axis : tuning.axes)
        name += fmt::format("_{}", fmt::join(axis.factors, "x"));
    return name;
}

std::string call(const std::string& function, const Pass& pass, std::string_view from,
                 std::string_view to, std::string_view block, Unit& unit) {
    return fmt::format("{0}((const {1}*)b.{2}, (const {1}*)b.{2}_imag, ({3}*)b.{4}, "
                       "({3}*)b.{4}_imag, b.tables, {5});",
                       function, scalar_type(pass.load.precision, unit), from,
                       scalar_type(pass.store.precision, unit), to, block);
}

/// Completes `kernel`, whose source so far is its passes, with the prelude and the entry point.
Kernel assemble(Kernel kernel, const Code& entry, int resident_blocks, const Target& target,
                Unit& unit) {
    if (kernel.blocks > INT32_MAX)
        throw Error(Status::unsupported,
                    "a kernel needs {} blocks, but the limit is {}; use a larger tile",
                    kernel.blocks, INT32_MAX);
    if (kernel.lds_bytes > target.max_lds)
        throw Error(Status::unsupported,
                    "a kernel needs {} bytes of LDS, but {} has {}; use a smaller tile",
                    kernel.lds_bytes, target.arch, target.max_lds);
    if (kernel.may_start_early) unit.need(Helper::early_start);
    // AMD's second bound counts wavefronts on a SIMD, not blocks, and is better left to its
    // compiler.
    const bool bounds_blocks = resident_blocks > 0 && target.dialect != Dialect::amd;
    kernel.source = fmt::format(
        "{}{}\nextern \"C\" __global__ void __launch_bounds__({}{}) {}(Buffers b) {{\n{}{}}}\n",
        unit.definitions(), kernel.source, kernel.threads,
        bounds_blocks ? fmt::format(", {}", resident_blocks) : "", kernel.name,
        kernel.may_start_early ? "    take_turn();\n" : "", entry.source());
    kernel.tables = unit.tables();
    return kernel;
}

TunedPass checked(const TunedPass& tuned, const Target& target) {
    TunedPass result{tuned.pass, effective_tuning(tuned.pass, tuned.tuning, target)};
    const Tuning& tuning = result.tuning;
    if (tuning.threads > target.max_threads)
        throw Error(Status::unsupported, "a kernel has {} threads, but {} allows {}",
                    tuning.threads, target.arch, target.max_threads);
    for (const AxisTuning& axis : tuning.axes)
        if (axis.threads < 0 || axis.threads > tuning.threads)
            throw Error(Status::unsupported,
                        "a kernel has {} threads for each transform, but {} in all", axis.threads,
                        tuning.threads);
    return result;
}

} // namespace

Tuning effective_tuning(const Pass& pass, Tuning tuning, const Target& target) {
    if (target.dialect == Dialect::vector) return vector_tuning(tuning, pass.arithmetic(), target);
    const bool transforms = count_stages<Transform>(pass) > 0;
    if (tuning.tile <= 0) tuning.tile = transforms ? 1 : 1024;
    if (tuning.threads <= 0) tuning.threads = std::min(256, target.max_threads);
    if (!transforms) {
        const std::vector<int> loaded = dims_by_stride(pass, pass.load);
        const bool transposes = !loaded.empty() && loaded[0] != dims_by_stride(pass, pass.store)[0];
        tuning.direct_load = tuning.direct_store = !transposes || count_stages<Mirror>(pass) > 0;
    }
    tuning.half_lds = tuning.half_lds && transforms && count_stages<Permute>(pass) == 0;
    tuning.twiddles_in_lds = tuning.twiddles_in_lds && count_stages<Twiddle>(pass) == 1;
    tuning.buffer_instructions =
        tuning.buffer_instructions && suits_buffer_instructions(pass, target);
    tuning.resident_blocks =
        std::clamp(tuning.resident_blocks, 0, std::max(1, target.unit_threads / tuning.threads));
    return tuning;
}

Kernel generate(const TunedPass& pass, const Target& target) {
    if (target.dialect == Dialect::vector) return generate_vector(pass, target);
    const TunedPass tuned = checked(pass, target);
    Unit unit(tuned.pass.arithmetic(), target.dialect);
    const PassFunction function = write_pass("pass", tuned, target, unit);
    Code entry;
    entry.line("{}", call("pass", tuned.pass, "in", "out", "blockIdx.x", unit));
    return assemble({.name = kernel_name(tuned.tuning),
                     .source = function.source,
                     .threads = tuned.tuning.threads,
                     .blocks = function.blocks,
                     .lds_bytes = function.lds_bytes,
                     .may_start_early = target.overlaps_launches},
                    entry, tuned.tuning.resident_blocks, target, unit);
}

Kernel generate(const TunedPass& first, const TunedPass& second, Pipeline pipeline,
                const Target& target) {
    if (target.dialect == Dialect::vector) return generate_vector(first, second, target);
    const TunedPass leader = checked(first, target);
    const TunedPass follower = checked(second, target);
    Unit unit(leader.pass.arithmetic(), target.dialect);
    const PassFunction ahead = write_pass("first_pass", leader, target, unit);
    const PassFunction behind = write_pass("second_pass", follower, target, unit);
    const int loop = leader.pass.outermost.value();
    const int64_t groups = leader.pass.lengths[loop];
    const int64_t leading = ahead.blocks / groups;
    const int64_t trailing = behind.blocks / groups;
    const int64_t ticket_place = round_up(std::max(ahead.lds_bytes, behind.lds_bytes), 16);
    const int64_t lag = std::min(pipeline.lag, groups);

    unit.need(Helper::lds);
    unit.need(Helper::signals);
    Code entry;
    entry.line(
        "// Work goes by ticket, not by block number. A block waits only for lower tickets,");
    entry.line("// whose blocks have started, so no order of blocks can deadlock.");
    entry.line("unsigned* const tickets = (unsigned*)b.counters;");
    entry.line("unsigned *const written = tickets + 32, *const read = written + {};", groups);
    entry.line("unsigned* const ticket = (unsigned*)(block_memory() + {});", ticket_place);
    entry.line("if (threadIdx.x == 0) *ticket = atomicAdd(tickets, 1u);");
    entry.line("__syncthreads();");
    entry.line("const int member = *ticket % {};", leading + trailing);
    entry.line("const int group = int(*ticket / {}) - (member < {} ? 0 : {});", leading + trailing,
               leading, lag);
    entry.line("if (group < 0 || group >= {}) return;", groups);
    if (pipeline.ring > 0)
        entry.line("b.between = (real*)b.between - group / {0} * {0} * {1}LL;", pipeline.ring,
                   leader.pass.store.strides[loop]);
    entry.block(fmt::format("if (member < {})", leading), [&] {
        if (pipeline.ring > 0)
            entry.line("if (group >= {0}) wait_for(read + group - {0}, {1});", pipeline.ring,
                       trailing);
        entry.line("{}", call("first_pass", leader.pass, "in", "between",
                              fmt::format("group * {} + member", leading), unit));
        entry.line("signal(written + group);");
    });
    entry.block("else", [&] {
        entry.line("wait_for(written + group, {});", leading);
        entry.line("{}", call("second_pass", follower.pass, "between", "out",
                              fmt::format("group * {} + member - {}", trailing, leading), unit));
        if (pipeline.ring > 0) entry.line("signal_read(read + group);");
    });
    return assemble({.name = kernel_name(leader.tuning) + "_then_" + kernel_name(follower.tuning),
                     .source = ahead.source + behind.source,
                     .threads = leader.tuning.threads,
                     .blocks = (groups + lag) * (leading + trailing),
                     .lds_bytes = ticket_place + 16,
                     .counter_bytes = 4 * (32 + 2 * groups)},
                    entry, std::min(leader.tuning.resident_blocks, follower.tuning.resident_blocks),
                    target, unit);
}

Kernel generate_copy(int64_t bytes, const Target& target) {
    const Port port{.precision = Precision::f64, .strides = {2}, .aligned = true};
    const Pass pass{.lengths = {std::max<int64_t>(1, bytes / 16)}, .load = port, .store = port};
    // An ordinary launch, as a user's own copy would be.
    Target plain = target;
    plain.overlaps_launches = false;
    return generate({pass, {.tile = 256, .threads = 256}}, plain);
}

} // namespace solfft
