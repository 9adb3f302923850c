#include "mpi/job.h"

#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft::mpi {
namespace {

void check_same_terms(const Terms& first, const Terms& other, size_t rank) {
    const auto compare = [&](const char* name, auto get) {
        if (get(first) != get(other))
            throw Error(Status::invalid_argument,
                        "{} must be the same on every rank, but rank 0 has {} and rank {} has {}",
                        name, get(first), rank, get(other));
    };
    compare("kind", [](const Terms& t) {
        return std::array<std::string_view, 4>{"c2c forward", "c2c backward", "r2c", "c2r"}[t.kind];
    });
    compare("precision", [](const Terms& t) {
        return std::string_view(t.precision == SOLFFT_DOUBLE ? "double" : "single");
    });
    compare("placement", [](const Terms& t) {
        return std::string_view(t.in_place ? "in place" : "out of place");
    });
    compare("lengths", [](const Terms& t) {
        return std::vector(t.lengths.end() - t.dimensions, t.lengths.end());
    });
    compare("batch", [](const Terms& t) { return t.lengths[0]; });
    compare("scale", [](const Terms& t) { return t.scale; });
    compare("may_overwrite_input", [](const Terms& t) { return t.may_overwrite_input; });
    compare("slice_bytes", [](const Terms& t) { return t.slice_bytes; });
}

int64_t uncovered(const Box& region, const Distribution& boxes) {
    int64_t missing = volume(region);
    for (const Box& box : boxes)
        missing -= volume(intersection(region, box));
    return missing;
}

/// The first element that no box holds, by bisection.
Index first_hole(Box region, const Distribution& boxes) {
    for (int axis = 0; axis < axis_count; ++axis)
        while (region.length[axis] > 1) {
            Box lower = region;
            lower.length[axis] /= 2;
            region.start[axis] += lower.length[axis];
            region.length[axis] -= lower.length[axis];
            if (uncovered(lower, boxes) > 0) region = lower;
        }
    return region.start;
}

auto named_sides(const Job& job) {
    return std::array{std::pair("input", &job.input), std::pair("output", &job.output)};
}

} // namespace

Index Terms::grid(bool real) const {
    Index result = lengths;
    if (is_real() && !real) result[last_axis] = lengths[last_axis] / 2 + 1;
    return result;
}

Job::Job(std::span<const Request> requests)
    : Terms(requests[0].terms), input{.real = kind == SOLFFT_R2C},
      output{.real = kind == SOLFFT_C2R} {
    for (size_t rank = 0; rank < requests.size(); ++rank) {
        const Request& request = requests[rank];
        check_same_terms(*this, request.terms, rank);
        input.boxes.push_back(request.input.box);
        input.strides.push_back(request.input.strides);
        output.boxes.push_back(request.output.box);
        output.strides.push_back(request.output.strides);
    }
}

int64_t Job::share_bytes(int rank) const {
    return std::max({box_bytes(input, rank), box_bytes(output, rank),
                     ceil_div(product(grid(false)), ranks()) * element_bytes(false)});
}

void check_no_overlap(const Job& job, int rank) {
    for (const auto& [name, side] : named_sides(job))
        for (int other = 0; other < job.ranks(); ++other)
            if (other != rank && !is_empty(intersection(side->boxes[rank], side->boxes[other])))
                throw Error(Status::invalid_argument,
                            "its {} box {} overlaps {} of rank {}, but each element must belong to "
                            "one rank",
                            name, to_text(side->boxes[rank], job.dimensions),
                            to_text(side->boxes[other], job.dimensions), other);
}

void check_no_hole(const Job& job) {
    for (const auto& [name, side] : named_sides(job)) {
        const Box all{.length = job.grid(side->real)};
        const int64_t missing = uncovered(all, side->boxes) / job.lengths[0];
        if (missing == 0) continue;
        const Index hole = first_hole(all, side->boxes);
        throw Error(
            Status::invalid_argument,
            "the {} boxes leave a hole: they miss {} of the elements of {}, the first at ({})",
            name, missing, to_text(all, job.dimensions),
            fmt::join(hole.end() - job.dimensions, hole.end(), ", "));
    }
}

} // namespace solfft::mpi
