#include "kernel-generator/vector/vector_kernel.h"

#include "kernel-generator/global_access.h"
#include "kernel-generator/prelude.h"
#include "kernel-generator/user_code.h"
#include "kernel-generator/vector/tile_writer.h"
#include "kernel-generator/vector/vector_prelude.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

namespace solfft {
namespace {

/// Each pass has its own number of lanes, and so its own namespace. `body` is that of a function
/// of the buffers, the scratch and `block`.
std::string pass_source(std::string_view name, const VectorSchedule& plan, std::string_view from,
                        std::string_view to, const Code& body, Unit& unit) {
    const std::array stored{plan.vectors.load.precision, plan.vectors.store.precision};
    return fmt::format(
        "\nnamespace {0} {{\n{1}{2}\n"
        "// A tile is {3} vectors.\n"
        "DEVICE void run(const Buffers& b, char* scratch, int block) {{\n"
        "    const {4} *const in = (const {4}*)b.{5}, *const in_imag = (const {4}*)b.{5}_imag;\n"
        "    {6} *const out = ({6}*)b.{7}, *const out_imag = ({6}*)b.{7}_imag;\n"
        "    const real* const filter = (const real*)b.filter;\n"
        "    const char* const tables = b.tables;\n{8}}}\n}}\n",
        name, vector_prelude(plan.vectors.arithmetic(), plan.lanes.count, stored),
        unit.butterflies(), fmt::join(plan.schedule.widths, " x "), scalar_type(stored[0], unit),
        from, scalar_type(stored[1], unit), to, body.source());
}

/// Sharing work with another core pays once each has about this much to go through.
int useful_threads(std::span<const VectorSchedule> plans, int64_t blocks) {
    constexpr int64_t bytes_for_a_thread = 512 << 10;
    int64_t bytes = 0;
    for (const VectorSchedule& plan : plans)
        bytes += product(plan.schedule.ranges) * plan.vector_bytes() * plan.loops();
    return static_cast<int>(std::clamp<int64_t>(bytes / bytes_for_a_thread, 1, blocks));
}

/// Completes `kernel`, whose source so far is its passes, with the entry point.
Kernel assemble(Kernel kernel, std::span<const VectorSchedule> plans, std::string_view setup,
                std::string_view calls, const Target& target, const Unit& unit) {
    if (kernel.blocks >= INT32_MAX || kernel.lds_bytes > target.max_lds)
        throw Error(Status::unsupported,
                    "a kernel needs {} blocks and {} bytes of scratch, but a CPU allows {} and {}",
                    kernel.blocks, kernel.lds_bytes, INT32_MAX - 1, target.max_lds);
    kernel.name = "fft";
    for (const VectorSchedule& plan : plans)
        for (const AxisTuning& axis : plan.tuned.tuning.axes)
            kernel.name += fmt::format("_{}", fmt::join(axis.factors, "x"));
    kernel.source = fmt::format(
        "{}{}{}\nextern \"C\" void {}(const Buffers* given, char* scratch, int first, int end) {{\n"
        "    Buffers b = *given;\n{}"
        "    for (int block = first; block < end; ++block) {};\n}}\n",
        user_code(plans.front().vectors.load, plans.back().vectors.store, target.dialect),
        arguments_prelude(), kernel.source, kernel.name, setup, calls);
    kernel.threads = std::min(useful_threads(plans, kernel.blocks), target.units);
    kernel.tables = unit.tables();
    return kernel;
}

/// One group in a user's array, unless that is mostly gaps.
std::vector<Prefetch> group_box(const Pass& pass, bool stores, const Index& group) {
    const Port& port = stores ? pass.store : pass.load;
    const auto lengths = of_one_group(pass, stores ? stored_lengths(pass) : pass.lengths);
    const int64_t scalars = span_bytes(port, lengths) / scalar_bytes(port.precision);
    if (scalars > 4 * product(lengths) || port.function) return {};
    const bool planar = port.imaginary == Imaginary::plane;
    const Port flat{port.precision, {1}, planar ? Imaginary::plane : Imaginary::absent};
    // Another pass does the asking, and it may not know this one's 16-bit type.
    const char* const scalar = scalar_bytes(port.precision) > 2 ? "real" : "short";
    Index start;
    for (int64_t faster = 1; const int loop : pass.group_loops) {
        start = start + group / faster % pass.lengths[loop] * port.strides[loop];
        faster *= pass.lengths[loop];
    }
    return {{fmt::format("({}*)b.{}", scalar, stores ? "out" : "in"),
             flat,
             start,
             {std::min(scalars, port.strides[pass.group_loops.front()])}}};
}

Kernel one_pass(const VectorSchedule& plan, const Target& target) {
    Unit unit(plan.vectors.arithmetic(), target.dialect);
    const Index block = Index::named("block", plan.schedule.blocks() - 1);
    Lookahead lookahead;
    if (plan.tuned.tuning.streaming) lookahead.boxes = next_tile(plan, block);
    Code body;
    write_tile(plan, block, lookahead, body, unit);
    return assemble({.source = pass_source("pass", plan, "in", "out", body, unit),
                     .blocks = plan.schedule.blocks(),
                     .lds_bytes = plan.scratch_bytes()},
                    {&plan, 1}, "", "pass::run(b, scratch, block)", target, unit);
}

Kernel passes_by_group(std::span<const VectorSchedule> plans, const Target& target) {
    const Pass& first = plans.front().tuned.pass;
    const int64_t groups = groups_of(first);
    Unit unit(first.arithmetic(), target.dialect);
    const Index group = Index::named("block", groups - 1);
    std::string source;
    std::vector<std::string> calls;
    int64_t tiles = 0;
    for (const VectorSchedule& plan : plans) {
        const bool leads = &plan == &plans.front();
        const bool ends = &plan == &plans.back();
        const int64_t members = plan.schedule.blocks() / groups;
        Lookahead lookahead{.part = Index::named("member", members - 1), .parts = members};
        // The first pass fetches the group's output, and the last the next group's input.
        if (plan.tuned.tuning.streaming && (leads || ends))
            lookahead.boxes = leads ? group_box(plans.back().tuned.pass, true, group)
                                    : group_box(first, false, group + 1);
        Code body;
        body.block(fmt::format("for (int member = 0; member < {}; ++member)", members), [&] {
            write_tile(plan, group * members + lookahead.part, lookahead, body, unit);
        });
        const std::string name = fmt::format("pass{}", calls.size());
        source +=
            pass_source(name, plan, leads ? "in" : "between", ends ? "out" : "between", body, unit);
        calls.push_back(name + "::run(b, scratch, block)");
        tiles = std::max(tiles, round_up(plan.scratch_bytes(), cpu_line_bytes));
    }

    const int64_t plane =
        std::max(group_bytes(first), group_bytes(plans[plans.size() - 2].tuned.pass));
    const int planes = first.store.imaginary == Imaginary::plane ? 2 : 1;
    return assemble({.source = source, .blocks = groups, .lds_bytes = tiles + planes * plane},
                    plans,
                    fmt::format("    b.between = scratch + {}, b.between_imag = scratch + {};\n",
                                tiles, tiles + plane),
                    fmt::to_string(fmt::join(calls, ", ")), target, unit);
}

} // namespace

Tuning vector_tuning(Tuning tuning, Precision arithmetic, const Target& target) {
    const auto most = static_cast<int>(target.vector_bytes / (2 * scalar_bytes(arithmetic)));
    const int lanes = tuning.threads <= 0 ? most : std::min(most, tuning.threads);
    for (AxisTuning& axis : tuning.axes)
        axis.threads = 0;
    Tuning result{.axes = tuning.axes,
                  .threads = static_cast<int>(std::bit_floor(static_cast<unsigned>(lanes))),
                  .streaming = tuning.streaming,
                  .joined_points = tuning.joined_points};
    result.tile = static_cast<int>(
        round_up(tuning.tile > 0 ? tuning.tile : (tuning.axes.empty() ? 1024 : 1), result.threads));
    return result;
}

int64_t group_bytes(const Pass& pass) {
    const std::vector<int64_t> lengths = of_one_group(pass, stored_lengths(pass));
    return round_up(span_bytes(pass.store, lengths), cpu_line_bytes);
}

Kernel generate_vector(std::span<const TunedPass> passes, const Target& target) {
    std::vector<VectorSchedule> plans;
    for (const TunedPass& given : passes) {
        TunedPass tuned{given.pass, effective_tuning(given.pass, given.tuning, target)};
        // Scratch holds one group, so the array between passes does not step from one to the next.
        for (const int loop : given.pass.group_loops) {
            if (&given != &passes.front()) tuned.pass.load.strides[loop] = 0;
            if (&given != &passes.back()) tuned.pass.store.strides[loop] = 0;
        }
        plans.emplace_back(tuned);
    }
    return plans.size() == 1 ? one_pass(plans[0], target) : passes_by_group(plans, target);
}

} // namespace solfft
