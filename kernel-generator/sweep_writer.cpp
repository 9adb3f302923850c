#include "kernel-generator/sweep_writer.h"

#include "kernel-generator/code_length.h"
#include "kernel-generator/discard.h"
#include "kernel-generator/input_prefetch.h"
#include "kernel-generator/load_writer.h"
#include "kernel-generator/occupancy.h"
#include "kernel-generator/stage_writer.h"
#include "kernel-generator/store_writer.h"
#include "support/arithmetic.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace solfft {
namespace {

constexpr int64_t points_under_a_branch = 16;

std::string summary(const Schedule& schedule, const Sweep& sweep) {
    std::string text;
    for (const int digit : sweep.held)
        text += fmt::format("radix {} along dimension {}, ", schedule.digits[digit].n,
                            schedule.digits[digit].dim);
    if (sweep.mirror) text += fmt::format("mirror of dimension {}, ", sweep.mirror->dim);
    return fmt::format("{}{} round{}", text.empty() ? "copy, " : text, sweep.rounds(),
                       sweep.rounds() == 1 ? "" : "s");
}

/// The compiler cannot see through LDS that half of a butterfly is zero, or is never used.
std::string real_part_if(bool is_real, const std::string& value) {
    return is_real ? fmt::format("real_part({})", value) : value;
}

/// Whether it stages a range at both ends, which then have the same indices and guards.
bool stages_two_ranges(const Pass& pass, const Schedule& schedule) {
    const auto stages_range = [](const Port& port, const Sweep& sweep) {
        return sweep.points == 1 && !port.windows.empty() && !is_interleaved(port);
    };
    return schedule.sweeps.size() > 1 && stages_range(pass.load, schedule.sweeps.front()) &&
           stages_range(pass.store, schedule.sweeps.back());
}

/// Gives each element a place in the array x, and returns their number.
int name_registers(std::span<Round> rounds) {
    int count = 0;
    for (Round& round : rounds)
        for (Element& element : round.elements)
            element.value = fmt::format("x[{}]", count++);
    return count;
}

class SweepWriter {
public:
    SweepWriter(const TunedPass& tuned, const Schedule& schedule, const LdsLayout& layout,
                const BlockOrder& order, const Target& target, Duties duties, Code& code,
                Unit& unit)
        : tuned_(tuned), tuning_(tuned.tuning), schedule_(schedule), layout_(layout),
          registers_(thread_registers(tuning_.threads, tuning_.resident_blocks, target)),
          holds_input_(duties.frees_input), receiver_(duties.receiver), code_(code), unit_(unit),
          order_(order), geometry_(geometry_for("thread", tuning_.threads)),
          access_(tuned.pass, tuning_, schedule, geometry_, code, unit),
          loads_(tuned.pass, geometry_, access_, code, unit),
          stores_(tuned.pass, registers_, access_, code),
          prefetch_(tuned, schedule, order_, target, duties.is_from_memory, code, unit),
          stages_(schedule, tuning_, layout, geometry_, code, unit) {}

    void write_in_place(int64_t point_bytes) {
        for (const Sweep& sweep : schedule_.sweeps) {
            if (!is_first(sweep)) barrier();
            code_.line("// {}", summary(schedule_, sweep));
            prefetch_.write(sweep);
            const int64_t points =
                points_in_flight(registers_ - kept_points(sweep) * point_bytes / 4, point_bytes,
                                 calls_function(sweep));
            if (schedule_.sends(sweep)) return write_and_send(sweep, points);
            if (is_looped(sweep, schedule_))
                write_as_loop(sweep, points);
            else
                write_unless_looped(sweep, points);
        }
        if (holds_input_) barrier();
    }

    /// The tile stays in registers, and its real and imaginary parts take turns in LDS.
    void write_through_half_lds() {
        std::vector<Round> rounds = geometry_.rounds(schedule_.sweeps.front());
        name_registers(rounds);
        code_.line("cplx x[{}];", schedule_.most_points());
        prefetch_.write(schedule_.sweeps.front());
        read(schedule_.sweeps.front(), rounds, "");
        for (const Sweep& sweep : schedule_.sweeps) {
            code_.line("// {}", summary(schedule_, sweep));
            for (Round& round : rounds)
                code_.when(round.active, [&] {
                    compute(sweep, round);
                    if (is_last(sweep)) write(sweep, {&round, 1});
                });
            if (is_last(sweep)) break;
            const Sweep& next_sweep = *(&sweep + 1);
            std::vector<Round> next = geometry_.rounds(next_sweep);
            name_registers(next);
            // A thread writes the places that it last read, so the first write needs no barrier.
            for (const std::string_view part : {".x", ".y"}) {
                if (part == ".y") barrier();
                for (const Round& round : rounds)
                    code_.when(round.active, [&] { write_to_lds(sweep, round, part); });
                barrier();
                read(next_sweep, next, part);
            }
            rounds = std::move(next);
        }
        if (holds_input_) barrier();
    }

private:
    bool is_first(const Sweep& sweep) const { return &sweep == &schedule_.sweeps.front(); }
    bool is_last(const Sweep& sweep) const { return schedule_.ends_with(sweep); }
    bool loads(const Sweep& sweep) const { return schedule_.loads(sweep); }
    bool calls_function(const Sweep& sweep) const {
        return loads(sweep) && tuned_.pass.load.function;
    }

    /// Of a filter's spectrum, that a thread has beside those of a sweep.
    int64_t kept_points(const Sweep& sweep) const {
        const auto product = std::ranges::find_if(schedule_.sweeps, &Sweep::has_kept_filter);
        if (schedule_.keeps_tile || product == schedule_.sweeps.end() || &*product < &sweep)
            return 0;
        return product->rounds() * product->points;
    }

    Geometry geometry_for(const std::string& thread, int64_t threads) const {
        return {schedule_, order_.tile(), Index::named(thread, threads - 1)};
    }

    /// NVIDIA's compiler would keep the first sweep's indices for the last, and spill them, if it
    /// could tell that the thread is the same.
    Geometry last_geometry() {
        if (!stages_two_ranges(tuned_.pass, schedule_)) return geometry_;
        unit_.need(Helper::opaque_thread);
        return geometry_for(code_.let("int", "thread", "thread_anew()"), tuning_.threads);
    }

    void write_as_loop(const Sweep& sweep, int64_t points) {
        const int64_t seats = sweep.lanes.front().seats();
        const std::string head =
            fmt::format("for (int item = thread; item < {}; item += {})", seats, tuning_.threads);
        code_.line("#pragma unroll 1");
        code_.block(head, [&] {
            write_rounds(sweep, {geometry_for("item", seats).sole_round(sweep)}, points);
        });
    }

    /// The compiler is told whether the user's function is too long to be written out.
    void write_unless_looped(const Sweep& sweep, int64_t points) {
        const std::vector<std::string> macros = looping_macros(sweep, schedule_, tuned_.pass);
        if (macros.empty()) return write_each_round(sweep, points);
        code_.line("#if defined {}", fmt::join(macros, " || defined "));
        write_as_loop(sweep, points);
        code_.line("#else");
        code_.block("", [&] { write_each_round(sweep, points); });
        code_.line("#endif");
    }

    void write_each_round(const Sweep& sweep, int64_t points) {
        const Geometry geometry = is_last(sweep) ? last_geometry() : geometry_;
        // Guards keep rounds from overlapping, so many small ones go without where they can.
        const Condition is_inner = geometry.is_within_array();
        if (is_inner.always() || is_inner.never() || !sweep.held.empty() || sweep.rounds() < 4 ||
            !(is_first(sweep) || is_last(sweep)))
            return write_sweep(sweep, geometry.rounds(sweep), points);
        code_.when(is_inner, [&] { write_sweep(sweep, geometry.rounds(sweep, false), points); });
        code_.block("else", [&] { write_sweep(sweep, geometry.rounds(sweep), points); });
    }

    /// The other blocks write over this one's tile, so it must be in registers before they begin.
    /// While they catch up, it computes its first rounds.
    void write_and_send(const Sweep& sweep, int64_t points) {
        std::vector<Round> rounds = geometry_.rounds(sweep);
        if (loads(sweep)) {
            code_.line("free_lds(), await_free_lds();"); // until all have started
            return write_rounds(sweep, std::move(rounds), points);
        }
        code_.line("cplx x[{}] = {{}};", name_registers(rounds));
        read(sweep, rounds, "");
        code_.line("free_lds();");

        // Without a branch between them, rounds share twiddles, for which no registers are left.
        unit_.need(Helper::opaque_truth);
        const size_t at_once = std::max<int64_t>(1, points_under_a_branch / sweep.points);
        const auto group_at = [&](size_t start) {
            return std::span(rounds).subspan(start, std::min(at_once, rounds.size() - start));
        };
        const auto for_first_rounds = [&](const auto& work) {
            code_.block("if (always())", [&] {
                for (Round& round : group_at(0))
                    code_.when(round.active, [&] { work(round); });
            });
        };
        for_first_rounds([&](Round& round) { compute(sweep, round); });
        code_.line("await_free_lds();");
        for_first_rounds([&](Round& round) { write(sweep, {&round, 1}); });
        for (size_t start = at_once; start < rounds.size(); start += at_once)
            code_.block("if (always())", [&] { compute_and_write(sweep, group_at(start)); });
    }

    /// Rounds overlap, and share indices and lookups, only under one guard. That matters to the
    /// many small ones of a sweep without a radix step, and to those that are trimmed to rows.
    /// Loads stay together, to wait only once.
    void write_sweep(const Sweep& sweep, std::vector<Round> rounds, int64_t points) {
        const bool is_trimmed = sweep.lanes.size() == 1 && sweep.lanes[0].threads < tuning_.threads;
        // Every thread must come to the points that keep a function's groups in order.
        const bool shares_guard = sweep.held.empty() || (is_trimmed && !calls_function(sweep));
        if (!shares_guard || rounds.size() == 1)
            return write_rounds(sweep, std::move(rounds), points);
        code_.when(take_common_guard(rounds), [&] {
            if (loads(sweep) || !sweep.held.empty())
                return write_rounds(sweep, std::move(rounds), points);
            for (std::vector<Round>& alike : grouped_by_guard(std::move(rounds)))
                code_.when(take_common_guard(alike),
                           [&] { write_rounds(sweep, std::move(alike), points); });
        });
    }

    /// Reads as many rounds as make `points` in flight, then computes and writes each.
    ///
    /// To NVIDIA's compiler, a value that is set under one guard and used under another is alive
    /// from the kernel's start. It then spills, and issues a function's loads one by one. So a
    /// guarded round has one guard for all its work, unless it has to wait for global memory.
    void write_rounds(const Sweep& sweep, std::vector<Round> rounds, int64_t points) {
        const auto lone_rounds = std::ranges::stable_partition(
            rounds, [&](const Round& round) { return loads(sweep) || round.active.always(); });
        // A place that comes from a table takes a register of its own.
        write_in_groups(sweep, {rounds.begin(), lone_rounds.begin()},
                        std::max<int64_t>(1, points / (sweep.order ? 2 : 1) / sweep.points));
        for (Round& round : lone_rounds)
            write_under_one_guard(sweep, round);
    }

    /// A function's loads need all the registers that there are. Those that lack them wait for one
    /// another in a chain, so neither the group before nor a lone round's zeros may be alive.
    void write_in_groups(const Sweep& sweep, std::span<Round> rounds, size_t at_once) {
        const bool is_tight = calls_function(sweep) && !sweep.held.empty();
        for (size_t start = 0; start < rounds.size(); start += at_once) {
            const auto group = rounds.subspan(start, std::min(at_once, rounds.size() - start));
            const bool prefetches =
                is_first(sweep) && start + at_once >= rounds.size() && has_fresh_filter();
            if (is_tight && start > 0) {
                unit_.need(Helper::ordering);
                code_.line("keep_order();");
            }
            if (is_tight && group.size() == 1 && !group[0].active.always() && !prefetches) {
                write_under_one_guard(sweep, group[0]);
                continue;
            }
            code_.block("", [&] {
                // Zeros start the life of values that a thread may skip, after the group before.
                code_.line("cplx x[{}]{};", name_registers(group),
                           loads(sweep) && start > 0 ? " = {}" : "");
                read(sweep, group, "");
                if (prefetches) prefetch_filter();
                compute_and_write(sweep, group);
            });
        }
    }

    void write_under_one_guard(const Sweep& sweep, Round& round) {
        code_.when(std::exchange(round.active, {}), [&] {
            code_.line("cplx x[{}];", name_registers({&round, 1}));
            read(sweep, {&round, 1}, "");
            compute_and_write(sweep, {&round, 1});
        });
    }

    void compute_and_write(const Sweep& sweep, std::span<Round> rounds) {
        const size_t at_once = is_last(sweep) ? stores_.rounds_at_once(sweep) : 1;
        while (!rounds.empty()) {
            const std::span<Round> alike = first_alike(rounds, at_once);
            code_.when(alike.front().active, [&] {
                for (Round& round : alike)
                    compute(sweep, round);
                write(sweep, alike);
            });
            rounds = rounds.subspan(alike.size());
        }
    }

    /// After the first, the whole tile has been read. A signal then has no stores to wait for.
    void barrier() {
        code_.line("__syncthreads();");
        if (!std::exchange(holds_input_, false)) return;
        discard_input(tuned_, schedule_, geometry_, code_, unit_);
        code_.line("if (thread == {}) release(readers);", tuning_.threads - 1);
    }

    std::string lds_place(const Sweep& sweep, Element element, const TileState& state) {
        if (const auto& order = sweep.order) {
            const int64_t last = order->order.prime - 1;
            const Index coordinate = geometry_.coordinate(element, order->dim, state);
            // The image of 0 in a mirror is one past the table. Its place is never used.
            const Index entry = coordinate.high() > last ? coordinate % (last + 1) : coordinate;
            element.whole[order->dim] = Index::named(stages_.lookup(order->order, entry), last);
        }
        return fmt::format("lds[{}]",
                           code_.text(geometry_.place(element, sweep, state, layout_.strides)));
    }

    void read(const Sweep& sweep, std::span<Round> rounds, std::string_view part) {
        if (loads(sweep)) return loads_.load(sweep, rounds);
        for (Round& round : rounds)
            code_.when(round.active, [&] {
                for (Element& element : round.elements) {
                    const Condition exists = geometry_.exists(element, sweep, sweep.before);
                    element.is_zero = exists.never();
                    if (!exists.always()) code_.line("{}{} = {{}};", element.value, part);
                    if (element.is_zero) continue;
                    const std::string place = lds_place(sweep, element, sweep.before);
                    code_.line("{}{}{} = {};", code_.prefix(exists), element.value, part,
                               real_part_if(sweep.takes_reals && part.empty(), place));
                }
            });
    }

    /// A filter that no other transform shares comes from memory, while the first sweeps compute.
    /// So does one that is read in bands, but only a lone pass gains by asking for that.
    bool has_fresh_filter() const {
        return std::ranges::any_of(tuned_.pass.stages, [&](const Stage& stage) {
            const auto* filter = std::get_if<Filter>(&stage);
            if (!filter || filter->has_samples) return false;
            return (order_.has_bands_for(filter->port.strides) && !tuned_.pass.store.read_soon) ||
                   (tuning_.streaming && !filter->port.read_soon);
        });
    }

    /// The same thread has the same element of the filter in the same round.
    static std::string kept_factor(const Round& round, size_t element) {
        return fmt::format("spectrum[{}][{}]", round.number, element);
    }

    void keep(const Round& round) {
        for (size_t i = 0; i < round.elements.size(); ++i)
            code_.line("{} = {};", kept_factor(round, i), round.elements[i].value);
    }

    void multiply(const Filter& filter, const Sweep& sweep, const TileState& state,
                  const Round& round) {
        if (!filter.has_samples) return loads_.multiply(filter, sweep, state, round);
        for (size_t i = 0; i < round.elements.size(); ++i) {
            const Element& element = round.elements[i];
            const Condition exists = geometry_.exists(element, sweep, state);
            if (exists.never()) continue;
            code_.line("{0}{1} = {1} * conjugate_if({2}, {3});", code_.prefix(exists),
                       element.value, filter.conjugated, kept_factor(round, i));
        }
    }

    void prefetch_filter() {
        for (const Sweep& sweep : schedule_.sweeps | std::views::drop(1))
            for (const Operation& operation : sweep.operations)
                if (const auto* filter = stage_if<Filter>(operation))
                    loads_.prefetch(*filter, sweep, operation.before);
    }

    void compute(const Sweep& sweep, Round& round) {
        code_.when(round.live, [&] {
            for (const Operation& operation : sweep.operations)
                if (const auto* filter = stage_if<Filter>(operation))
                    multiply(*filter, sweep, operation.before, round);
                else
                    stages_.write(sweep, operation, round);
        });
    }

    void write(const Sweep& sweep, std::span<const Round> rounds) {
        if (is_last(sweep) && !schedule_.sends_tile && !schedule_.keeps_tile)
            return stores_.store(sweep, rounds);
        for (const Round& round : rounds)
            if (!is_last(sweep))
                write_to_lds(sweep, round, "");
            else if (schedule_.keeps_tile)
                keep(round);
            else
                ClusterWriter(tuned_.pass, geometry_, *receiver_, code_).send(sweep, round);
    }

    void write_to_lds(const Sweep& sweep, const Round& round, std::string_view part) {
        for (const Element& element : round.elements) {
            const Condition exists = geometry_.exists(element, sweep, sweep.after);
            if (exists.never()) continue;
            const std::string place = lds_place(sweep, element, sweep.after);
            code_.line("{}{} = {}{};", code_.prefix(exists), place,
                       real_part_if(sweep.gives_reals && part.empty(), element.value), part);
        }
    }

    const TunedPass& tuned_;
    const Tuning& tuning_;
    const Schedule& schedule_;
    const LdsLayout& layout_;
    int64_t registers_; ///< that a thread may use
    bool holds_input_;  ///< and has yet to free it
    const Tiling* receiver_;
    Code& code_;
    Unit& unit_;
    const BlockOrder& order_;
    Geometry geometry_;
    GlobalAccess access_;
    LoadWriter loads_;
    StoreWriter stores_;
    InputPrefetch prefetch_;
    StageWriter stages_;
};

} // namespace

void write_sweeps(const TunedPass& tuned, const Schedule& schedule, const LdsLayout& layout,
                  const BlockOrder& order, const Target& target, Duties duties, Code& code,
                  Unit& unit) {
    SweepWriter writer(tuned, schedule, layout, order, target, duties, code, unit);
    if (tuned.tuning.half_lds)
        writer.write_through_half_lds();
    else
        writer.write_in_place(2 * scalar_bytes(tuned.pass.arithmetic()));
}

} // namespace solfft
