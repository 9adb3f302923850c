#include "solution_map/exercise.h"

#include "solution_map/kernels.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <set>

namespace solfft {
namespace {

/// A problem with the kernel's kind and direction, and no dimensions yet.
Problem blank_problem(const KernelNode& kernel) {
    Problem problem{.sign = Sign(kernel.direction), .precision = kernel.precision};
    for (const Kind kind : {Kind::r2c, Kind::c2r})
        if (kernel.ebtype == ebtype_for(kind)) {
            problem.kind = kind;
            problem.sign = kind == Kind::r2c ? Sign::forward : Sign::backward;
        }
    return problem;
}

/// `width` transforms lie side by side along the dimension that the kernel tiles.
Problem laid_out(const KernelNode& kernel, int64_t width) {
    Problem problem = blank_problem(kernel);
    std::vector<int64_t> lengths = lengths_of(kernel);
    if (problem.kind == Kind::c2r) std::ranges::reverse(lengths);
    if (problem.kind != Kind::c2c) lengths[0] *= 2;
    problem = packed(problem, lengths, width);

    Dim& axis = problem.axes[0];
    Dim tiled = problem.loops[0];
    Dim outer{2, tiled.in * width, tiled.out * width};
    const KernelKind& kind = *find_kernel_kind(kernel.scheme);
    if (!kind.reads_columns && !kind.turns_rows) return problem;
    if (kind.reads_columns) std::tie(axis.in, tiled.in) = std::pair(width, 1);
    if (kernel.scheme != scheme::sbcr) std::tie(axis.out, tiled.out) = std::pair(width, 1);
    if (kernel.scheme == scheme::sbrc_xy_z)
        std::tie(outer.in, tiled.in) = std::pair(axis.n, 2 * axis.n);
    if (kernel.scheme == scheme::sbrc_z_xy)
        std::tie(outer.out, axis.out) = std::pair(width, 2 * width);
    problem.loops = {tiled, outer};
    return problem;
}

/// The kernel as the first half of a split length, where it has a large twiddle to apply.
Exercise with_large_twiddle(const KernelNode& kernel, int64_t width) {
    while (largest_prime_factor(width) > 7 || (kernel.tpb > 1 && width % kernel.tpb == 0))
        ++width;
    const Problem problem = packed(blank_problem(kernel), {kernel.lengths[0] * width}, 2);
    Shape shape = shapes("CS_L1D_CC", root_slot(problem).step, kernel.lengths[0]).at(0);
    const std::vector<int64_t> factors = prime_factors(width);
    shape.skeleton.children[0].rule = tuning_of(kernel, shape.slots[0]);
    shape.skeleton.children[1].rule = Tuning{.axes = {{{factors.begin(), factors.end()}}}};
    return {problem, shape.skeleton};
}

} // namespace

Exercise exercise_for(const KernelNode& kernel) {
    const int64_t width = kernel.tpb + 1;
    if (kernel.use_3steps) return with_large_twiddle(kernel, width);
    const Problem problem = laid_out(kernel, width);
    return {problem, {tuning_of(kernel, root_slot(problem)), {}}};
}

std::vector<Place> kernels_of(const SolutionMap& map) {
    std::vector<Place> kernels = map.places();
    std::erase_if(kernels, [](Place place) {
        const auto* kernel = std::get_if<KernelNode>(&place.node());
        return kernel == nullptr || find_kernel_kind(kernel->scheme) == nullptr;
    });
    return kernels;
}

std::vector<Place> one_of_each_kind(const std::vector<Place>& kernels) {
    std::set<std::tuple<std::string, std::string, bool, bool, bool, bool>> seen;
    std::vector<Place> sample;
    for (const Place place : kernels) {
        const auto& k = std::get<KernelNode>(place.node());
        const bool plain = k.ebtype == "NONE";
        if (seen.emplace(k.scheme, k.ebtype, plain && k.dir_reg, plain && k.half_lds, k.use_3steps,
                         k.buffer_inst)
                .second)
            sample.push_back(place);
    }
    return sample;
}

} // namespace solfft
