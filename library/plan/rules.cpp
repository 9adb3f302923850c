#include "plan/rules.h"

#include "plan/cut.h"
#include "plan/windows.h"

#include <algorithm>

namespace solfft {
namespace {

bool is_real_transform(const Task& task) {
    return task.is_halved() && !task.filter && !task.has_flanks();
}

std::vector<Task> children(const Task& task, const Cut& cut) { return cut_task(task, cut); }

std::vector<Task> children(const Task& task, HalfLength /*unused*/) {
    require(is_real_transform(task) && task.axes.size() == 1 &&
                task.lengths[task.axes[0]] % 2 == 0 && task.lengths[task.axes[0]] > 2,
            "only one even real axis can be halved");
    const int axis = task.axes[0];
    const int64_t half = task.lengths[axis] / 2;
    const bool forward = task.kind == Kind::r2c;

    Task complex = task;
    complex.kind = Kind::c2c;
    complex.lengths[axis] = half;
    Port& real = forward ? complex.in.port : complex.out.port;
    const bool reflected = pairs_its_ends(real, axis);
    real = as_pairs(real, axis, 2 * half);
    const End between = array_between(complex, Cut{}, complex.lengths);

    Task mirror = complex;
    mirror.axes.clear();
    if (forward) {
        complex.out = mirror.in = between;
        mirror.in.stages.emplace_back(Mirror{axis, Mirror::Kind::separate, half, reflected});
        return {complex, mirror};
    }
    complex.in = mirror.out = between;
    complex.may_overwrite_input = true;
    mirror.lengths[axis] = half + 1;
    mirror.out.stages.emplace_back(Mirror{axis, Mirror::Kind::combine, half, reflected});
    return {mirror, complex};
}

std::vector<Task> children(Task task, AsComplex /*unused*/) {
    require(is_real_transform(task), "only a real transform can be made complex");
    const int axis = task.axes[0];
    if (task.kind == Kind::r2c)
        task.out.port.bounds.push_back({task.unit(axis), task.lengths[axis] / 2 + 1});
    else
        fold(task, task.in, 1);
    task.kind = Kind::c2c;
    return {task};
}

/// With c(k) = exp(sign i pi k^2 / n), the DFT of x is c times the convolution of c x with 1 / c.
std::vector<Task> children(Task task, Bluestein rule) {
    require(task.kind == Kind::c2c && task.axes.size() == 1 && !task.has_flanks(),
            "Bluestein's algorithm takes one complex axis");
    const int axis = task.axes[0];
    const int64_t n = task.lengths[axis];
    require(rule.padded >= 2 * n - 1 && rule.padded / 8 < n,
            "Bluestein's algorithm needs 2 to 8 times the length");

    const Linear index = task.unit(axis);
    for (Port* port : {&task.in.port, &task.out.port}) {
        const auto own = std::ranges::find_if(
            port->bounds, [&](const Bound& bound) { return bound.index[axis] != 0; });
        require(own == port->bounds.end() || own->index == index,
                "a truncated axis cannot be padded in part");
        if (own == port->bounds.end()) port->bounds.push_back({index, n});
    }
    const Multiply chirp{Chirp{n, task.sign, rule.padded}, index};
    task.in.stages.emplace_back(chirp);
    task.out.stages.emplace(task.out.stages.begin(), chirp);
    task.filter = Multiply{ChirpSpectrum{n, task.sign, rule.padded}, index};
    task.lengths[axis] = rule.padded;
    task.kind = Kind::complex_convolution;
    task.sign = Sign::forward;
    return {task};
}

std::vector<Task> children(Task task, const Reorder& rule) {
    require(task.kind == Kind::r2r, "only a DCT or DST of several axes can be reordered");
    require(std::ranges::is_permutation(rule.axes, task.axes),
            "an order must name each axis that is left once");
    task.axes = rule.axes;
    return {task};
}

std::vector<Task> children(const Task& /*unused*/, const Tuning& /*unused*/) { return {}; }

} // namespace

std::vector<Task> apply_rule(const Task& task, const Rule& rule) {
    return std::visit([&](const auto& choice) { return children(task, choice); }, rule);
}

} // namespace solfft
