#include "mpi/route.h"

#include <algorithm>
#include <tuple>

namespace solfft::mpi {
namespace {

/// Below this, a slice saves no memory to speak of, and its messages are mostly latency.
constexpr int64_t least_slice_bytes = 256 << 10;

// In place, a rank needs its own array, one between the phases and, at worst, six slices: before
// and after the transform, packed each way, and staged each way. These limits keep that to three
// shares. Out of place, Router::excess tells whether there is room for the array between phases.
constexpr int64_t most_shares = 3, slices_held = 6;
constexpr double most_shares_in_box = 1.25;
constexpr int64_t least_slices_in_share = 8;
/// Half the limit, which leaves room for the work buffers of the local plans.
constexpr int64_t usual_slices_in_share = 2 * least_slices_in_share;
/// Two are enough unless boxes are thin or too large.
constexpr int most_passes = 4;

/// Every way to deal `axes` out to phases. Those that begin with more and faster axes come first.
std::vector<std::vector<Axes>> groupings(Axes axes) {
    if (axes.none()) return {{}};
    std::vector<std::vector<Axes>> all;
    for (auto first = axes.to_ulong(); first != 0; first = (first - 1) & axes.to_ulong())
        for (std::vector<Axes>& rest : groupings(axes ^ Axes(first))) {
            rest.insert(rest.begin(), first);
            all.push_back(std::move(rest));
        }
    return all;
}

/// The elements that stay on their rank. Pencils whose cuts line up keep more, and also exchange
/// with fewer ranks.
int64_t staying(const Distribution& from, const Distribution& to) {
    int64_t elements = 0;
    for (size_t rank = 0; rank < std::min(from.size(), to.size()); ++rank)
        elements += volume(intersection(from[rank], to[rank]));
    return elements;
}

class Router {
public:
    Router(const Job& job, Aim aim)
        : job_(job), aim_(aim), grid_(job.grid(false)), input_(complex_boxes(job.input)),
          output_(complex_boxes(job.output)), apart_or_aligned_(!job.in_place || sides_coincide()) {
    }

    Route best() const {
        std::vector<Route> routes;
        for (const std::vector<Axes>& grouping : groupings(space_axes(job_.dimensions)))
            add_routes(grouping, routes);
        return *std::ranges::min_element(routes, {}, [&](const Route& route) {
            const Phase& first = route.phases.front();
            return std::tuple(overload(route), excess(route), route.exchanges(),
                              route.repeats(first) * first.axes.count(),
                              route.home == Home::own_array, route.phases.size(), route.passes);
        });
    }

private:
    /// No boxes at all if real rows are cut, since parts of those have no complex counterpart.
    Distribution complex_boxes(const Spread& side) const {
        Distribution boxes = side.boxes;
        if (!side.real) return boxes;
        if (!whole_axes(boxes, job_.lengths)[last_axis]) return {};
        for (Box& box : boxes)
            if (!is_empty(box)) box.length[last_axis] = grid_[last_axis];
        return boxes;
    }

    /// Whether, in place, each slice of the output would overwrite only that slice of the input.
    bool sides_coincide() const {
        if (input_ != output_) return false;
        for (int rank = 0; rank < job_.ranks(); ++rank)
            for (int axis = 0; axis < axis_count && !is_empty(input_[rank]); ++axis) {
                const int64_t in = job_.input.strides[rank][axis];
                const int64_t out = job_.output.strides[rank][axis];
                const bool same = axis == last_axis && job_.is_real()
                                      ? in == 1 && out == 1
                                      : input_[rank].length[axis] == 1 ||
                                            in * job_.element_bytes(job_.input.real) ==
                                                out * job_.element_bytes(job_.output.real);
                if (!same) return false;
            }
        return true;
    }

    void add_routes(const std::vector<Axes>& grouping, std::vector<Route>& routes) const {
        if (job_.input.real && !grouping.front()[last_axis]) return;
        if (job_.output.real && !grouping.back()[last_axis]) return;
        std::vector<Phase> phases;
        for (const Axes axes : grouping) {
            Distribution boxes = boxes_for(axes, phases.empty() ? input_ : phases.back().boxes);
            if (boxes.empty()) return;
            phases.push_back({axes, std::move(boxes)});
        }
        // A single phase may need a work buffer as large as the grid.
        if (phases.size() == 1 && apart_or_aligned_ && aim_ == Aim::speed)
            routes.push_back(through({}, phases));
        if (phases.size() == 1) return;
        const Route direct = through(phases[1].boxes, phases);
        routes.push_back(direct);
        if (phases.size() == 2) routes.push_back(through(phases[0].boxes, phases));
        if (excess(direct) > 1) add_leaner_routes(direct, routes);
    }

    /// They pay for less memory with exchanges back to the caller's arrays, or with passes.
    void add_leaner_routes(const Route& direct, std::vector<Route>& routes) const {
        for (const Distribution* given : {&output_, &input_})
            if (!given->empty() && home_of(*given) != Home::own_array)
                routes.push_back(through(*given, direct.phases));
        for (int axis = 0; axis < axis_count; ++axis) {
            if (!direct.phases.front().axes[axis] && space_axes(job_.dimensions)[axis]) continue;
            for (int passes = 2; passes <= most_passes && passes <= grid_[axis]; ++passes) {
                Route& route = routes.emplace_back(direct);
                route.passes = passes;
                route.cut_axis = axis;
            }
        }
    }

    Route through(const Distribution& middle, const std::vector<Phase>& phases) const {
        Route route{phases, middle, home_of(middle)};
        for (Phase& phase : route.phases) {
            phase.gathers = phase.boxes != (&phase == &route.phases.front() ? input_ : middle);
            phase.scatters = phase.boxes != (&phase == &route.phases.back() ? output_ : middle);
        }
        return route;
    }

    Home home_of(const Distribution& middle) const {
        if (!apart_or_aligned_) return Home::own_array;
        if (middle.empty() || (middle == output_ && !job_.output.real)) return Home::output;
        const bool writable = job_.in_place || job_.may_overwrite_input;
        return writable && middle == input_ && !job_.input.real ? Home::input : Home::own_array;
    }

    /// Boxes in which `axes` are whole: best those that the data has, next those that it must get.
    Distribution boxes_for(Axes axes, const Distribution& before) const {
        for (const Distribution* given : {&before, &output_})
            if (!given->empty() && (axes & ~whole_axes(*given, grid_)).none()) return *given;

        // Rounding alone must not outweigh the longer runs of the earlier candidates.
        constexpr double clearly_more = 1.25;
        Distribution best;
        double least_overload = 0;
        double most_kept = 0;
        for (const Index& parts : process_grids(space_axes(job_.dimensions) ^ axes)) {
            Distribution boxes(job_.ranks());
            for (int rank = 0; rank < job_.ranks(); ++rank)
                boxes[rank] = balanced_box(grid_, parts, rank);
            const double load = overload(boxes);
            const auto kept = static_cast<double>(staying(before, boxes) + staying(boxes, output_));
            if (best.empty() || load < least_overload ||
                (load == least_overload && kept > clearly_more * most_kept))
                std::tie(best, least_overload, most_kept) = std::tuple(boxes, load, kept);
        }
        return best;
    }

    /// Every way to divide one or two axes among the ranks. Slabs of the slower axis come first.
    std::vector<Index> process_grids(Axes divided) const {
        std::vector<int> axes;
        for (int axis = 0; axis < axis_count; ++axis)
            if (divided[axis]) axes.push_back(axis);
        std::vector<Index> grids;
        for (int slower = job_.ranks(); slower >= 1 && !axes.empty(); --slower) {
            if (job_.ranks() % slower != 0) continue;
            Index& parts = grids.emplace_back(Index{1, 1, 1, 1});
            parts[axes.front()] *= slower;
            parts[axes.back()] *= job_.ranks() / slower;
            if (axes.size() == 1) break;
        }
        return grids;
    }

    /// How far the worst rank is over its limit, as a factor, or 1 if none is.
    double overload(const Distribution& boxes) const {
        double worst = 1;
        for (int rank = 0; rank < job_.ranks(); ++rank)
            worst = std::max(worst, bytes_of(volume(boxes[rank])) /
                                        (most_shares_in_box * job_.share_bytes(rank)));
        return worst;
    }

    double overload(const Route& route) const {
        double worst = 1;
        for (const Phase& phase : route.phases) {
            if (phase.boxes != input_ && phase.boxes != output_)
                worst = std::max(worst, overload(phase.boxes));
            for (int rank = 0; rank < job_.ranks() && (phase.gathers || phase.scatters); ++rank) {
                const int64_t limit = std::max({job_.share_bytes(rank) / least_slices_in_share,
                                                least_slice_bytes, job_.slice_bytes});
                if (!is_empty(phase.boxes[rank]))
                    worst = std::max(worst, thinnest_slice_bytes(phase) / limit);
            }
        }
        return worst;
    }

    /// The same for all of a rank's memory, by a cautious estimate, where it has a third array.
    double excess(const Route& route) const {
        if (aim_ == Aim::speed || job_.in_place || route.home != Home::own_array) return 1;
        const Distribution middle = route.middle_in(0);
        double worst = 1;
        for (int rank = 0; rank < job_.ranks(); ++rank) {
            auto slice = static_cast<double>(slice_bytes(job_, rank));
            for (const Phase& phase : route.phases)
                if (phase.gathers || phase.scatters || route.repeats(phase) > 0)
                    slice = std::max(slice, thinnest_slice_bytes(phase));
            worst = std::max(worst, (bytes_of(volume(middle[rank])) + slices_held * slice) /
                                        most_plan_bytes(job_, rank));
        }
        return worst;
    }

    double thinnest_slice_bytes(const Phase& phase) const {
        int64_t elements = 1;
        for (int axis = 0; axis < axis_count; ++axis)
            if (phase.axes[axis]) elements *= grid_[axis];
        return bytes_of(elements);
    }

    double bytes_of(int64_t elements) const {
        return static_cast<double>(elements * job_.element_bytes(false));
    }

    const Job& job_;
    Aim aim_;
    Index grid_;
    Distribution input_, output_;
    bool apart_or_aligned_; ///< writing the output spoils no input that is still to be read
};

} // namespace

Distribution Route::middle_in(int pass) const {
    Index parts = {1, 1, 1, 1};
    parts[cut_axis] = passes;
    Distribution boxes;
    for (const Box& whole : middle) {
        Box& box = boxes.emplace_back(balanced_box(whole.length, parts, pass));
        for (int axis = 0; axis < axis_count && !is_empty(box); ++axis)
            box.start[axis] += whole.start[axis];
    }
    return boxes;
}

int Route::exchanges() const {
    int count = 0;
    for (const Phase& phase : phases)
        count += (phase.gathers ? 1 + repeats(phase) : 0) + (phase.scatters ? 1 : 0);
    return count;
}

Route choose_route(const Job& job, Aim aim) { return Router(job, aim).best(); }

double most_plan_bytes(const Job& job, int rank) {
    const Index grid = job.grid(false);
    const int64_t line = *std::max_element(grid.begin() + 1, grid.end()) * job.element_bytes(false);
    const double slice = std::max(slice_bytes(job, rank), line);
    const int64_t input = job.box_bytes(job.input, rank);
    const int64_t output = job.box_bytes(job.output, rank);
    return most_shares * std::max<double>(job.share_bytes(rank), usual_slices_in_share * slice) -
           (job.in_place ? std::max(input, output) : input + output);
}

int64_t slice_bytes(const Job& job, int rank) {
    if (job.slice_bytes > 0) return job.slice_bytes;
    return std::max(least_slice_bytes, job.share_bytes(rank) / usual_slices_in_share);
}

} // namespace solfft::mpi
