#include "plan/chain.h"

#include "plan/cut.h"
#include "plan/interleave.h"
#include "plan/rules.h"
#include "plan/single_pass.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <numeric>

namespace solfft {
namespace {

constexpr int64_t scratch_alignment = 256;

/// Puts a cut's passes into one launch.
void share_launch(std::span<Link> links, int64_t lag_bytes) {
    const Pipeline pipeline =
        pipeline_of(links[0].tuned.pass, links[0].stored, std::ssize(links), lag_bytes);
    for (Link& link : links.first(links.size() - 1))
        link.pipeline = pipeline;
}

/// A cluster has read all of its group before it writes any, and in a user's array each group
/// keeps to its own elements, unless a window moves it.
bool keeps_groups_apart(const Task& task, std::span<const Link> links) {
    const auto moves_groups = [](const Pass& pass, const Port& port) {
        for (const Window& window : port.windows)
            for (const int loop : pass.group_loops)
                if (window.index[loop] != 0) return true;
        return false;
    };
    const Pass& first = links.front().tuned.pass;
    const Pass& last = links.back().tuned.pass;
    return task.in.array.home == task.out.array.home &&
           task.in.array.home != Array::Home::temporary && !moves_groups(first, first.load) &&
           !moves_groups(last, last.store);
}

/// Puts a cut's passes into one cluster.
void share_cluster(const Task& task, std::span<Link> links, size_t parts) {
    require(links.size() == parts, "each part in a cluster must be one pass");
    for (const Link& link : links) {
        const auto& [pass, tuning] = link.tuned;
        require(tuning.threads == links[0].tuned.tuning.threads,
                "the passes of a cluster must have as many threads");
        require(count_stages<Transform>(pass) > 0 && count_stages<Permute>(pass) == 0,
                "each pass of a cluster must transform, and not by Rader's algorithm");
        for (const Port* port : {&pass.load, &pass.store})
            require(!port->in_cluster || !is_real_array(*port),
                    "the array in a cluster must be complex");
    }
    links.back().safe_in_place = keeps_groups_apart(task, links);
}

void unfold(const Task& task, const Recipe& recipe, std::vector<Link>& links) {
    const std::vector<Task> tasks = apply_rule(task, recipe.rule);
    if (tasks.size() != recipe.children.size())
        throw Error(Status::unsupported, "a rule in the plan's tree has {} children, but needs {}",
                    recipe.children.size(), tasks.size());
    if (const auto* tuning = std::get_if<Tuning>(&recipe.rule)) {
        Link& link =
            links.emplace_back(Link{{single_pass(task, tuning->axes), *tuning}, task.out.array});
        link.safe_in_place = is_safe_in_place(link.tuned.pass);
    }

    const size_t first = links.size();
    for (size_t child = 0; child < tasks.size(); ++child)
        unfold(tasks[child], recipe.children[child], links);
    const auto* cut = std::get_if<Cut>(&recipe.rule);
    if (cut == nullptr) return;
    if (cut->in_cluster)
        share_cluster(task, std::span(links).subspan(first), tasks.size());
    else if (!tasks[0].group_loops.empty() && links.size() == first + tasks.size())
        share_launch(std::span(links).subspan(first), cut->lag_bytes);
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
                        bytes == span_bytes(problem, side) && nests(extents(problem, side), 1) &&
                        !has_function(problem, Side::output);
    return usable ? bytes : 0;
}

std::optional<Route> find_route(const Problem& problem, const std::vector<Link>& links) {
    const int64_t spare_bytes = spare_output_bytes(problem);
    std::vector<PassNeeds> needs;
    bool loads_ring = false;
    for (const auto& [tuned, stored, pipeline, safe_in_place] : links) {
        const Port& store = tuned.pass.store;
        const bool stores_ring = pipeline.ring > 0;
        const int64_t bytes =
            stores_ring ? pipeline.ring * group_pitch(tuned.pass) * scalar_bytes(store.precision)
                        : stored.bytes;
        const bool is_spare =
            stored.home == Array::Home::temporary && bytes <= spare_bytes && !stores_ring;
        needs.push_back({.safe_in_place = loads_ring == stores_ring && safe_in_place,
                         .fits_output = stored.home == Array::Home::output || is_spare,
                         .fits_input = stored.home == Array::Home::input,
                         .bytes = (store.imaginary == Imaginary::plane ? 2 : 1) *
                                  round_up(bytes, scratch_alignment),
                         .stores = !store.in_cluster});
        loads_ring = stores_ring;
    }
    return assign_buffers(needs, problem.in_place ? Buffer::output : Buffer::input);
}

/// An array as a pass sees it.
struct View {
    const Port& port;
    std::vector<int64_t> lengths;
};

/// Whether each group keeps to the same part of a buffer in both.
bool agree(const View& a, const View& b, const Pass& pass) {
    if (a.port.strides == b.port.strides && a.port.precision == b.port.precision &&
        a.port.imaginary == b.port.imaginary && a.port.imaginary_offset == b.port.imaginary_offset)
        return true;
    std::vector<Extent> loops;
    for (const int loop : pass.group_loops) {
        const int64_t stride = a.port.strides[loop] * scalar_bytes(a.port.precision);
        if (stride != b.port.strides[loop] * scalar_bytes(b.port.precision)) return false;
        loops.push_back({pass.lengths[loop], stride});
    }
    return nests(loops, std::max(span_bytes(a.port, of_one_group(pass, a.lengths)),
                                 span_bytes(b.port, of_one_group(pass, b.lengths))));
}

/// In one launch, a later pass of a group runs while an earlier one is at work on later groups. So
/// wherever two use one buffer, each group must keep to its own part of it.
bool can_share_launch(std::span<const Link> links, std::span<const Buffer> buffers) {
    for (size_t later = 1; later < links.size(); ++later) {
        const auto& [pass, tuning] = links[later].tuned;
        if (tuning.threads != links[0].tuned.tuning.threads || buffers[later] != buffers[1])
            return false;
        for (size_t earlier = 0; earlier < later; ++earlier)
            if (const Pass& other = links[earlier].tuned.pass;
                buffers[earlier] == buffers[later + 1] &&
                !agree({other.load, other.lengths}, {pass.store, stored_lengths(pass)}, pass))
                return false;
    }
    return true;
}

/// Gives passes that cannot share their launch one each. False if there were none.
bool separate_unsafe_launch(std::span<Link> links, const Route& route) {
    for (size_t first = 0, count = 0; first < links.size(); first += count) {
        count = passes_in_launch(links.subspan(first));
        if (links[first].pipeline.lag == 0 ||
            can_share_launch(links.subspan(first, count), std::span(route.buffers).subspan(first)))
            continue;
        for (Link& link : links.subspan(first, count))
            link.pipeline = {};
        return true;
    }
    return false;
}

} // namespace

Pipeline pipeline_of(const Pass& first, const Array& between, int64_t passes, int64_t lag_bytes) {
    const int64_t groups = groups_of(first);
    const int64_t scalar = scalar_bytes(first.arithmetic());
    const int64_t group_bytes = product(stored_lengths(first)) / groups * 2 * scalar;
    const int64_t lag = std::max<int64_t>(1, (lag_bytes + group_bytes / 2) / group_bytes);
    const int64_t ring = passes * lag + 1;
    const bool groups_are_apart = between.home == Array::Home::temporary &&
                                  group_pitch(first) * scalar * groups == between.bytes;
    return {lag, groups_are_apart && ring < groups ? ring : 0};
}

size_t passes_in_launch(std::span<const Link> links) {
    size_t count = 1;
    while (links[count - 1].pipeline.lag > 0 || links[count - 1].tuned.pass.store.in_cluster)
        ++count;
    return count;
}

Chain make_chain(const Problem& problem, const Recipe& recipe) {
    std::vector<Link> links;
    const Task task = root_task(problem);
    unfold(task, recipe, links);
    for (size_t i = 1; i < links.size(); ++i)
        interleave_between(links[i - 1], links[i]);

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
        pass.load.also_stored = i > 0 || problem.in_place;
        pass.store.read_soon = i + 1 < links.size();
        pass.finds_end_cached =
            i > 0 && !pass.has_groups() && !links[i - 1].tuned.pass.finds_end_cached;
    }
    return {std::move(links), *route};
}

} // namespace solfft
