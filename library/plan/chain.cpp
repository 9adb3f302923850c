#include "plan/chain.h"

#include "plan/rules.h"
#include "plan/single_pass.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <numeric>

namespace solfft {
namespace {

constexpr int64_t scratch_alignment = 256;

void unfold(const Task& task, const Recipe& recipe, std::vector<Link>& links) {
    const std::vector<Task> tasks = apply_rule(task, recipe.rule);
    if (tasks.size() != recipe.children.size())
        throw Error(Status::unsupported, "a rule in the plan's tree has {} children, but needs {}",
                    recipe.children.size(), tasks.size());
    if (const auto* tuning = std::get_if<Tuning>(&recipe.rule))
        links.push_back({{single_pass(task, tuning->axes), *tuning}, task.out.array});

    const size_t first = links.size();
    for (size_t child = 0; child < tasks.size(); ++child)
        unfold(tasks[child], recipe.children[child], links);

    const auto* cut = std::get_if<Cut>(&recipe.rule);
    if (const auto loop = cut ? tasks[0].outermost : std::nullopt;
        loop && links.size() == first + 2) {
        const Pass& pass = links[first].tuned.pass;
        const int64_t group_bytes = product(stored_lengths(pass)) / pass.lengths[*loop] * 2 *
                                    scalar_bytes(pass.arithmetic());
        Pipeline& pipeline = links[first].pipeline;
        pipeline.lag = std::max<int64_t>(1, (cut->lag_bytes + group_bytes / 2) / group_bytes);
        const bool groups_are_apart =
            links[first].stored.home == Array::Home::temporary &&
            pass.store.strides[*loop] * scalar_bytes(pass.arithmetic()) == group_bytes;
        if (groups_are_apart && 2 * pipeline.lag + 1 < pass.lengths[*loop])
            pipeline.ring = 2 * pipeline.lag + 1;
    }
}

/// The bytes at the start of the output that a temporary may use: all of them if it has no gaps.
int64_t spare_output_bytes(const Problem& problem) {
    // In place, the padding of real rows belongs to the spectrum.
    const Side side = problem.in_place && problem.kind == Kind::c2r ? Side::input : Side::output;
    int64_t bytes = element_bytes(problem, side);
    for (const Extent& extent : extents(problem, side))
        bytes *= extent.n;
    // A 16-bit array need not be aligned for the floats of a temporary.
    const bool usable = problem.precision == arithmetic_of(problem.precision) &&
                        bytes == span_bytes(problem, side) && nests(extents(problem, side), 1);
    return usable ? bytes : 0;
}

std::optional<Route> find_route(const Problem& problem, const std::vector<Link>& links) {
    const int64_t spare_bytes = spare_output_bytes(problem);
    std::vector<PassNeeds> needs;
    bool loads_ring = false;
    for (const auto& [tuned, stored, pipeline] : links) {
        const Port& store = tuned.pass.store;
        const bool stores_ring = pipeline.ring > 0;
        const int64_t bytes = stores_ring
                                  ? pipeline.ring * store.strides[tuned.pass.outermost.value()] *
                                        scalar_bytes(store.precision)
                                  : stored.bytes;
        const bool is_spare =
            stored.home == Array::Home::temporary && bytes <= spare_bytes && !stores_ring;
        needs.push_back(
            {.safe_in_place = !loads_ring && !stores_ring && is_safe_in_place(tuned.pass),
             .fits_output = stored.home == Array::Home::output || is_spare,
             .fits_input = stored.home == Array::Home::input,
             .bytes = (store.imaginary == Imaginary::plane ? 2 : 1) *
                      round_up(bytes, scratch_alignment)});
        loads_ring = stores_ring;
    }
    return assign_buffers(needs, problem.in_place ? Buffer::output : Buffer::input);
}

/// In one launch, the second pass of a group runs while the first is at work on later groups. So
/// wherever the two use one buffer, each group must keep to its own part of it.
bool can_share_launch(const TunedPass& first, const TunedPass& second, bool ends_where_it_starts) {
    const int loop = first.pass.outermost.value();
    const auto agree = [&](const Port& a, std::vector<int64_t> a_lengths, const Port& b,
                           std::vector<int64_t> b_lengths) {
        if (a.strides == b.strides && a.precision == b.precision && a.imaginary == b.imaginary &&
            a.imaginary_offset == b.imaginary_offset)
            return true;
        const int64_t stride = a.strides[loop] * scalar_bytes(a.precision);
        a_lengths[loop] = b_lengths[loop] = 1;
        return stride == b.strides[loop] * scalar_bytes(b.precision) &&
               std::max(span_bytes(a, a_lengths), span_bytes(b, b_lengths)) <= stride;
    };
    return first.tuning.threads == second.tuning.threads &&
           (!ends_where_it_starts || agree(first.pass.load, first.pass.lengths, second.pass.store,
                                           stored_lengths(second.pass)));
}

/// Gives two passes that cannot share their launch one each. False if there were none.
bool separate_unsafe_launch(std::vector<Link>& links, const Route& route) {
    for (size_t i = 0; i < links.size(); ++i)
        if (links[i].pipeline.lag > 0 &&
            !can_share_launch(links[i].tuned, links[i + 1].tuned,
                              route.buffers[i] == route.buffers[i + 2])) {
            links[i].pipeline = {};
            return true;
        }
    return false;
}

} // namespace

Chain make_chain(const Problem& problem, const Recipe& recipe) {
    std::vector<Link> links;
    const Task task = root_task(problem);
    unfold(task, recipe, links);

    std::optional<Route> route = find_route(problem, links);
    while (route && separate_unsafe_launch(links, *route))
        route = find_route(problem, links);
    if (!route) {
        const Recipe copy{Tuning{}};
        return make_chain(problem,
                          problem.kind == Kind::r2c
                              ? Recipe{Cut{.first = task.axes, .order = {0}}, {recipe, copy}}
                              : Recipe{Cut{.order = {0}}, {copy, recipe}});
    }
    for (size_t i = 0; i < links.size(); ++i) {
        Pass& pass = links[i].tuned.pass;
        pass.load.aligned = route->buffers[i] >= Buffer::scratch0;
        pass.store.aligned = route->buffers[i + 1] >= Buffer::scratch0;
        pass.store.read_soon = i + 1 < links.size();
    }
    return {std::move(links), *route};
}

} // namespace solfft
