#include "kernel-generator/pass_writer.h"

#include "kernel-generator/dealing.h"
#include "kernel-generator/global_access.h"
#include "kernel-generator/occupancy.h"
#include "kernel-generator/stage_writer.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

/// Most rounds are written out, so a kernel past this would take the compiler minutes.
constexpr int64_t max_points_per_thread = 512;

std::optional<Roots> twiddles_in_lds(const TunedPass& tuned) {
    for (const Stage& stage : tuned.pass.stages)
        if (const auto* twiddle = std::get_if<Twiddle>(&stage);
            twiddle && tuned.tuning.twiddles_in_lds)
            return twiddle_digits(*twiddle, true);
    return std::nullopt;
}

/// Leaves the spectrum of the tile's filters in registers, and LDS free for the input.
void write_filter_pass(const FilterPass& filter, const Tuning& tuning, const LdsLayout& layout,
                       const BlockOrder& order, const Target& target, Duties duties, Code& code,
                       Unit& unit) {
    const auto& [pass, schedule] = filter;
    const Sweep& product = schedule.sweeps.back();
    code.line("cplx spectrum[{}][{}];", product.rounds(), schedule.elements_in(product));
    code.block("", [&] {
        code.line("const real* in = filter;");
        mark_streams(pass, tuning, schedule, code, unit);
        write_sweeps({pass, tuning}, schedule, layout, order, target, duties, code, unit);
    });
    if (schedule.sweeps.size() > 1) code.line("__syncthreads();");
}

} // namespace

PassFunction write_pass(const std::string& name, const TunedPass& tuned, const Target& target,
                        Unit& unit, Duties duties) {
    const auto& [pass, tuning] = tuned;
    Schedule schedule = make_schedule(pass, tuning);
    const int64_t complex_bytes = 2 * scalar_bytes(pass.arithmetic());
    const int64_t element_bytes = tuning.half_lds ? complex_bytes / 2 : complex_bytes;
    const std::optional<Roots> twiddles = twiddles_in_lds(tuned);
    const int64_t twiddle_bytes = twiddles ? table_bytes(*twiddles, pass.arithmetic()) : 0;
    const int64_t dense_bytes = twiddle_bytes + dense_layout(schedule).size * element_bytes;
    if (dense_bytes > target.max_lds)
        throw Error(Status::unsupported,
                    "a kernel needs {} bytes of LDS, but {} has {}; use a smaller tile or split "
                    "the transform",
                    dense_bytes, target.arch, target.max_lds);
    if (schedule.most_points() > max_points_per_thread)
        throw Error(Status::unsupported,
                    "a kernel has {} points for each of its {} threads, but the limit is {}; use "
                    "more threads",
                    schedule.most_points(), tuning.threads, max_points_per_thread);
    const LdsLayout layout =
        fitted_layout(schedule, element_bytes, twiddle_bytes, tuning.resident_blocks, target);
    for (size_t i = 0; Sweep& sweep : schedule.sweeps)
        sweep.lanes = possible_deals(schedule, sweep)[layout.deals[i++]].lanes;

    Code code;
    code.line("const int thread = threadIdx.x;");
    code.line("const char* const tables = b.tables;");
    if (count_stages<Filter>(pass) > 0)
        code.line("const real* const filter = (const real*)b.filter;");
    mark_streams(tuned.pass, tuning, schedule, code, unit);
    if (dense_bytes > 0) unit.need(Helper::lds);
    if (layout.size > 0)
        code.line("{0}* const lds = ({0}*)(block_memory() + {1});",
                  tuning.half_lds ? "real" : "cplx", twiddle_bytes);
    if (twiddles) {
        code.line("cplx* const lds_twiddles = (cplx*)block_memory();");
        code.line("for (int i = thread; i < {}; i += {}) lds_twiddles[i] = lookup({} + i);",
                  twiddle_bytes / complex_bytes, tuning.threads, unit.table(*twiddles));
        if (std::ranges::any_of(schedule.sweeps.front().operations, is_stage<Twiddle>))
            code.line("__syncthreads();");
    }
    const BlockOrder order(pass, schedule, target, duties.is_from_memory, code, unit);
    if (const auto filter = filter_pass_of(pass, schedule))
        write_filter_pass(*filter, tuning, layout, order, target, duties, code, unit);
    write_sweeps(tuned, schedule, layout, order, target, duties, code, unit);

    return {fmt::format("\n// A tile is {3}.\n"
                        "DEVICE void {0}(const {1}* in, const {1}* in_imag, {2}* out, {2}* "
                        "out_imag, const Buffers& b, int block{5}) {{\n{4}}}\n",
                        name, scalar_type(pass.load.precision, unit),
                        scalar_type(pass.store.precision, unit), fmt::join(schedule.widths, " x "),
                        code.source(), duties.frees_input ? ", unsigned* readers" : ""),
            twiddle_bytes + layout.size * element_bytes,
            {pass, schedule, layout}};
}

} // namespace solfft
