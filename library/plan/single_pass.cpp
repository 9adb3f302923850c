#include "plan/single_pass.h"

#include "plan/real_to_real.h"
#include "plan/windows.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

constexpr int max_radix = 128;
constexpr int64_t max_tile_length = 1 << 20;

int64_t checked_product(const std::vector<int>& factors) {
    int64_t length = 1;
    for (const int radix : factors)
        if (length *= radix; radix < 2 || radix > max_radix || length > max_tile_length)
            throw Error(Status::unsupported,
                        "factors [{}] must each be from 2 to {}, and multiply to at most {}",
                        fmt::join(factors, ", "), max_radix, max_tile_length);
    return length;
}

void append_convolution(std::vector<Stage>& stages, int dim, const AxisTuning& tuning,
                        Stage product) {
    stages.emplace_back(Transform{dim, Sign::forward, tuning.factors, tuning.threads});
    stages.push_back(std::move(product));
    stages.emplace_back(Transform{dim, Sign::backward, tuning.factors, tuning.threads});
}

/// The complex DFT of length n, by the algorithm that the factors are those of.
void append_dft(std::vector<Stage>& stages, const Task& task, int dim, int64_t n, Sign sign,
                const AxisTuning& tuning) {
    const int64_t length = checked_product(tuning.factors);
    if (length == n) {
        if (n > 1) stages.emplace_back(Transform{dim, sign, tuning.factors, tuning.threads});
    } else if (length == n - 1 && n > 2 && is_prime(n) && is_lone_dft(task)) {
        stages.emplace_back(Permute{dim, {n, false}});
        append_convolution(stages, dim, tuning, RaderProduct{dim, {n, sign}});
        stages.emplace_back(Permute{dim, {n, true}});
    } else if (length >= 2 * n - 1 && n > 1) {
        const Multiply chirp{Chirp{n, sign, length}, task.unit(dim)};
        stages.insert(stages.end(), {Resize{dim, length}, chirp});
        append_convolution(stages, dim, tuning,
                           Multiply{ChirpSpectrum{n, sign, length}, task.unit(dim)});
        stages.insert(stages.end(), {chirp, Resize{dim, n}});
    } else {
        throw Error(Status::unsupported, "factors [{}] multiply to {}, but the length is {}",
                    fmt::join(tuning.factors, ", "), length, n);
    }
}

/// Only a DFT that is its radix steps and no more has one of them beside its mirror.
bool joins_mirror(const AxisTuning& tuning, int64_t n) {
    return tuning.joined_mirror && n > 1 && checked_product(tuning.factors) == n;
}

/// An even length is transformed as pairs. An odd one is transformed with zero imaginary parts,
/// which costs arithmetic but no traffic.
void append_real_dft(Pass& pass, const Task& task, Sign sign, const AxisTuning& tuning) {
    const int dim = task.axes[0];
    const int64_t n = transformed_length(task, 0);
    const bool paired = n != task.lengths[dim];
    const bool reflected = pairs_its_ends(sign == Sign::forward ? pass.load : pass.store, dim);
    const bool joined = paired && joins_mirror(tuning, n);
    if (sign == Sign::forward) {
        pass.lengths[dim] = n;
        append_dft(pass.stages, task, dim, n, sign, tuning);
        if (paired) {
            pass.load = as_pairs(pass.load, dim, 2 * n);
            pass.stages.emplace_back(Mirror{dim, Mirror::Kind::separate, n, reflected, joined});
        } else {
            pass.stages.emplace_back(Resize{dim, n / 2 + 1});
        }
    } else {
        if (paired) pass.store = as_pairs(pass.store, dim, 2 * n);
        if (n > 2 || paired)
            pass.stages.emplace_back(Mirror{
                dim, paired ? Mirror::Kind::combine : Mirror::Kind::unfold, n, reflected, joined});
        append_dft(pass.stages, task, dim, n, sign, tuning);
    }
}

/// A further axis of a DCT or DST.
void append_cosines(std::vector<Stage>& stages, const Task& task, int axis,
                    const AxisTuning& tuning) {
    auto [before, after] = flanks_of(task, axis);
    std::get<Mirror>(after ? *after : before.value()).joined =
        joins_mirror(tuning, task.lengths[axis]);
    if (before) stages.push_back(*before);
    append_dft(stages, task, axis, task.lengths[axis], Sign::forward, tuning);
    if (after) stages.push_back(*after);
}

/// Whether a pass ends with its first axis. A way back ends with the halved axis, and retraces a
/// convolution's steps.
bool goes_back(const Task& task, Sign sign) {
    if (!task.has_flanks()) return sign == Sign::backward && (task.is_halved() || task.filter);
    if (task.is_flanked(task.axes[0])) return false;
    // A DCT-IV can then store in a zigzag. The short rest of a split can share a sweep with the
    // flanks' mirror, which in type III comes first.
    if (task.kind == Kind::c2c) return sign == Sign::forward;
    // The real step adds a row, which weighs on the flanked axes if there are only a few.
    return task.kind == Kind::c2r || task.is_split();
}

void append_axes(Pass& pass, const Task& task, const std::vector<AxisTuning>& axes, Sign sign) {
    for (size_t step = 0; step < axes.size(); ++step) {
        const size_t position = goes_back(task, sign) ? axes.size() - 1 - step : step;
        const int axis = task.axes[position];
        if (task.is_halved() && position == 0)
            append_real_dft(pass, task, sign, axes[0]);
        else if (task.is_flanked(axis))
            append_cosines(pass.stages, task, axis, axes[position]);
        else
            append_dft(pass.stages, task, axis, transformed_length(task, position), sign,
                       axes[position]);
    }
}

/// Real samples are loaded in pairs wherever the input is.
Stage product_of(const Task& task) {
    Stage product = task.filter.value();
    if (!task.has_samples() || !task.is_halved()) return product;
    const int dim = task.axes[0];
    Port& samples = std::get<Filter>(product).port;
    if (transformed_length(task, 0) != task.lengths[dim])
        samples = as_pairs(samples, dim, task.lengths[dim]);
    return product;
}

} // namespace

bool is_lone_dft(const Task& task) {
    return task.axes.size() == 1 && !task.filter && !task.has_flanks();
}

int64_t transformed_length(const Task& task, size_t position) {
    const int64_t n = task.lengths[task.axes[position]];
    return task.is_halved() && position == 0 && n % 2 == 0 && n > 2 ? n / 2 : n;
}

Pass single_pass(const Task& task, const std::vector<AxisTuning>& axes) {
    if (axes.size() != task.axes.size())
        throw Error(Status::unsupported,
                    "a kernel has factors for {} axes, but its place in the plan has {}",
                    axes.size(), task.axes.size());
    if (task.kind == Kind::r2r) {
        if (may_share_a_pass(task)) return single_pass(as_dft(task), axes);
        throw Error(Status::unsupported,
                    "a kernel takes a DCT or DST of type I only on its first axis; with a load "
                    "function, it takes type III on another only if the first has that too");
    }
    Pass pass{task.complex_lengths(), task.in.port, task.out.port, task.in.stages,
              task.group_loops};
    append_axes(pass, task, axes, task.sign);
    if (task.filter) {
        pass.stages.push_back(product_of(task));
        append_axes(pass, task, axes, Sign::backward);
    }
    std::ranges::copy(task.out.stages, std::back_inserter(pass.stages));
    return with_loops_joined(std::move(pass));
}

} // namespace solfft
