#include "kernel-generator/vector/tile_writer.h"

#include "kernel-generator/vector/lane_stages.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <numeric>

namespace solfft {
namespace {

class TileWriter {
public:
    TileWriter(const VectorSchedule& plan, const Index& block, const Lookahead& lookahead,
               Code& code, Unit& unit)
        : plan_(plan), schedule_(plan.schedule), lanes_(plan.lanes), block_(block),
          lookahead_(lookahead), code_(code), corner_(Geometry(schedule_, block, 0).corner()),
          geometry_(schedule_, block, 0), access_(plan.tuned.pass, lanes_.count, geometry_, code),
          uniform_(schedule_, plan.tuned.tuning, plan.layout, geometry_, code, unit),
          stages_(uniform_, lanes_, plan.tuned.pass.lengths[lanes_.dim],
                  plan.vector_bytes() / lanes_.count, geometry_, access_, code, unit) {}

    void write() {
        if (lanes_.load.access != Access::direct) stage(false);
        for (const Sweep& sweep : schedule_.sweeps)
            write_sweep(sweep);
        if (lanes_.store.access != Access::direct) stage(true);
    }

private:
    using Body = std::function<void(const std::vector<Index>& counters, const Index& round)>;

    /// Nested loops, the fastest first.
    void repeat(const std::vector<int64_t>& counts, const Body& body) {
        std::vector<Index> counters;
        std::string head;
        Index round;
        int64_t rounds = 1;
        for (const int64_t count : counts) {
            const std::string name = fmt::format("c{}", counters.size());
            round = round + counters.emplace_back(Index::named(name, count - 1)) * rounds;
            rounds *= count;
            if (count > 1)
                head.insert(0, fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) ", name, count));
        }
        code_.block(head.substr(0, head.size() - 1), [&] { body(counters, round); });
    }

    /// The same, with its share of the prefetches.
    void cover_tile(const std::vector<int64_t>& counts, const Body& body) {
        const Index loop = lookahead_.part * plan_.loops() + loops_written_++;
        repeat(counts, [&](const std::vector<Index>& counters, const Index& round) {
            for (const Prefetch& box : lookahead_.boxes)
                box.write(code_, loop, lookahead_.parts * plan_.loops(), round, product(counts));
            body(counters, round);
        });
    }

    Condition in_array(const Element& element, const TileState& state,
                       Condition condition = {}) const {
        for (int dim = 0; dim < std::ssize(schedule_.widths); ++dim)
            if (!schedule_.transformed[dim])
                condition.below(geometry_.coordinate(element, dim, state), schedule_.ranges[dim]);
        return condition;
    }

    /// `state` with its lengths counted in elements.
    TileState in_elements(TileState state) const {
        if (lanes_.count > 1) state.lengths[lanes_.dim] = plan_.tuned.pass.lengths[lanes_.dim];
        return state;
    }

    /// The first lane of a vector.
    Element first_lane(Element element, const TileState& state) const {
        for (int dim = 0; dim < std::ssize(schedule_.widths); ++dim)
            element.whole[dim] = geometry_.coordinate(element, dim, state);
        element.whole[lanes_.dim] = *element.whole[lanes_.dim] * lanes_.count;
        return element;
    }

    std::string staged_place(const Element& element, const TileState& state, bool stores) {
        Linear strides = plan_.staged_strides(stores);
        strides.pop_back();
        const Index place =
            geometry_.sum(strides, element, state) - geometry_.sum(strides, corner_, state);
        return fmt::format("staged[{}]", code_.text(place + (stores ? plan_.store_place : 0)));
    }

    /// Moves the vector at `element`, or the square of vectors that starts there.
    void stage_square(Element element, const TileState& state, bool stores) {
        const LanePort& port = stores ? lanes_.store : lanes_.load;
        const int side = port.access == Access::transposed ? lanes_.count : 1;
        const TileState lengths = in_elements(state);
        const auto move_buffer = [&] {
            Element vector = element;
            for (int i = 0; i < side; ++i) {
                vector.whole[port.run_dim] = *element.whole[port.run_dim] + i;
                const std::string place = staged_place(vector, state, stores);
                code_.line(fmt::runtime(stores ? "x[{0}] = {1};" : "{1} = x[{0}];"), i, place);
            }
        };
        const auto move_array = [&] {
            for (int i = 0; i < side; ++i) {
                VectorAccess::Run run{first_lane(element, state), port.run_dim, no_sweep_, lengths};
                run.first.value = fmt::format("x[{}]", i);
                const Index lane =
                    *(run.first.whole[lanes_.dim] = *run.first.whole[lanes_.dim] + i);
                code_.when(
                    Condition().below(lane, i == 0 ? INT64_MAX : lengths.lengths[lanes_.dim]),
                    [&] { stores ? access_.store(run) : void(access_.load(run)); });
            }
        };
        code_.line("cplx x[{}] = {{}};", side);
        stores ? move_buffer() : move_array();
        if (side > 1) code_.line("transpose(x);");
        stores ? move_array() : move_buffer();
    }

    /// Copies the tile between its array and the staging buffer, in the array's order.
    void stage(bool stores) {
        const LanePort& port = stores ? lanes_.store : lanes_.load;
        const Linear& strides = (stores ? plan_.vectors.store : plan_.vectors.load).strides;
        const TileState& state =
            stores ? schedule_.sweeps.back().after : schedule_.sweeps.front().before;
        const std::vector<int64_t> extents = plan_.extents(stores);
        std::vector<int> dims(extents.size());
        std::iota(dims.begin(), dims.end(), 0);
        std::ranges::stable_sort(dims, {},
                                 [&](int d) { return d == port.run_dim ? -1 : strides[d]; });
        std::vector<int64_t> counts(dims.size());
        std::ranges::transform(dims, counts.begin(), [&](int dim) { return extents[dim]; });

        const int side = port.access == Access::transposed ? lanes_.count : 1;
        const int64_t whole = counts[0] / side;
        const auto squares_from = [&](int64_t first) -> Body {
            return [&, first](const std::vector<Index>& counters, const Index&) {
                Element element = corner_;
                for (size_t i = 0; i < dims.size(); ++i)
                    element.whole[dims[i]] = *element.whole[dims[i]] +
                                             (i == 0 ? (counters[i] + first) * side : counters[i]);
                code_.when(in_array(element, state), [&] { stage_square(element, state, stores); });
            };
        };
        const bool ragged = counts[0] % side != 0;
        counts[0] = std::max<int64_t>(whole, 1);
        cover_tile(counts, squares_from(0));
        counts[0] = 1;
        if (ragged && whole > 0) repeat(counts, squares_from(whole));
    }

    std::string tile_place(const Sweep& sweep, Element element, bool writes) {
        const TileState& state = writes ? sweep.after : sweep.before;
        if (&sweep == (writes ? &schedule_.sweeps.back() : &schedule_.sweeps.front()))
            return staged_place(element, state, writes);
        if (const auto& order = sweep.order) {
            const int64_t last = order->order.prime - 1;
            const Index coordinate = geometry_.coordinate(element, order->dim, state);
            element.whole[order->dim] =
                Index::named(uniform_.lookup(order->order, coordinate), last);
        }
        return fmt::format("lds[{}]",
                           code_.text(geometry_.place(element, state, plan_.layout.strides)));
    }

    void read(const Sweep& sweep, Element& element) {
        if (&sweep == &schedule_.sweeps.front() && lanes_.load.access == Access::direct) {
            element.is_zero = !access_.load(
                {first_lane(element, sweep.before), lanes_.dim, sweep, in_elements(sweep.before)});
            return;
        }
        const Condition exists = geometry_.exists(element, sweep, sweep.before);
        element.is_zero = exists.never();
        if (!exists.always()) code_.line("{} = {{}};", element.value);
        code_.when(exists, [&] {
            code_.line("{} = {};", element.value, tile_place(sweep, element, false));
        });
    }

    void compute(const Sweep& sweep, const Operation& operation, Round& round) {
        const auto* filter = stage_if<Filter>(operation);
        if (filter == nullptr) return stages_.write(sweep, operation, round);
        const TileState& state = operation.before;
        for (int i = 0; const Element& element : round.elements)
            if (filter->has_samples)
                code_.line("{0} = {0} * conjugate_if({1}, kept[{2}]);", element.value,
                           filter->conjugated, i++);
            else
                access_.multiply(
                    {first_lane(element, state), lanes_.dim, sweep, in_elements(state)});
    }

    void write(const Sweep& sweep, const Round& round) {
        for (int i = 0; const Element& element : round.elements)
            if (schedule_.keeps_tile && schedule_.ends_with(sweep))
                code_.line("kept[{}] = {};", i++, element.value);
            else
                write(sweep, element);
    }

    void write(const Sweep& sweep, const Element& element) {
        if (&sweep == &schedule_.sweeps.back() && lanes_.store.access == Access::direct)
            return access_.store(
                {first_lane(element, sweep.after), lanes_.dim, sweep, in_elements(sweep.after)});
        code_.when(geometry_.exists(element, sweep, sweep.after), [&] {
            code_.line("{} = {};", tile_place(sweep, element, true), element.value);
        });
    }

    /// The loops' counters are the digits of a GPU thread's number, so its divisions all cancel.
    void write_sweep(const Sweep& sweep) {
        std::vector<int64_t> counts;
        for (const Counter& counter : sweep.lanes.front().counters)
            counts.push_back(counter.n);
        cover_tile(counts, [&](const std::vector<Index>&, const Index& thread) {
            Round round = Geometry(schedule_, block_, thread).rounds(sweep).front();
            // A GPU's later sweeps may work on stale data. Here that could be slow subnormals.
            round.active = in_array(round.elements.front(), sweep.before, round.active);
            code_.when(round.active, [&] {
                code_.line("cplx x[{}];", round.elements.size());
                if (sweep.has_kept_filter)
                    code_.line("cplx* const kept = staged + {};",
                               code_.text(thread * std::ssize(round.elements) + plan_.staged_size));
                for (int i = 0; Element& element : round.elements) {
                    element.value = fmt::format("x[{}]", i++);
                    read(sweep, element);
                }
                code_.when(round.live, [&] {
                    for (const Operation& operation : sweep.operations)
                        compute(sweep, operation, round);
                });
                write(sweep, round);
            });
        });
    }

    const VectorSchedule& plan_;
    const Schedule& schedule_;
    const Lanes& lanes_;
    const Index& block_;
    const Lookahead& lookahead_;
    Code& code_;
    Element corner_;
    Sweep no_sweep_;
    Geometry geometry_;
    VectorAccess access_;
    StageWriter uniform_;
    LaneStages stages_;
    int64_t loops_written_ = 0;
};

} // namespace

std::vector<Prefetch> next_tile(const VectorSchedule& plan, const Index& block) {
    const Element corner = Geometry(plan.schedule, block + 1, 0).corner();
    std::vector<Prefetch> boxes;
    const auto add_box = [&](const char* base, const Port& port, const Port& of_vectors,
                             bool stores) {
        // Half of the box may not exist, or lie elsewhere.
        if (!port.bounds.empty() || port.fold || !port.windows.empty() || port.function) return;
        Index origin;
        for (size_t dim = 0; dim < port.strides.size(); ++dim)
            origin = origin + *corner.whole[dim] * of_vectors.strides[dim];
        std::vector<int64_t> widths = plan.extents(stores);
        widths[plan.lanes.dim] *= plan.lanes.count;
        boxes.emplace_back(base, port, origin, widths);
    };
    const Pass& pass = plan.tuned.pass;
    add_box("in", pass.load, plan.vectors.load, false);
    add_box("out", pass.store, plan.vectors.store, true);
    if (const Port* samples = samples_of(pass))
        add_box("filter", *samples, *samples_of(plan.vectors), false);
    return boxes;
}

void write_tile(const VectorSchedule& plan, const Index& block, const Lookahead& lookahead,
                Code& code, Unit& unit) {
    code.line("cplx *const lds = (cplx*)scratch, *const staged = lds + {};", plan.layout.size);
    if (const auto filter = plan.filter_pass())
        code.block("", [&] {
            code.line("const real* const in = filter;");
            TileWriter(*filter, block, {}, code, unit).write();
        });
    TileWriter(plan, block, lookahead, code, unit).write();
}

} // namespace solfft
