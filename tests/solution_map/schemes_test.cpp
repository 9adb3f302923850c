// Whole trees, from a map's text to FFTW's result.

#include "map_fixtures.h"
#include "solution_map/lookup.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "support/expect_correct.h"
#include "support/parallel.h"

#include <algorithm>
#include <set>

namespace solfft {
namespace {

std::vector<const Tree*> leaves_of(const Tree& tree) {
    if (std::holds_alternative<LeafNode>(tree.node)) return {&tree};
    std::vector<const Tree*> leaves;
    for (const Tree& child : tree.children)
        std::ranges::copy(leaves_of(child), std::back_inserter(leaves));
    return leaves;
}

/// A launch for each leaf, in the tree's order and with the listed workgroup.
void expect_launches_as_listed(const Tree& tree, const Plan& plan) {
    const std::vector<const Tree*> leaves = leaves_of(tree);
    ASSERT_EQ(plan.launches.size(), leaves.size());
    for (size_t i = 0; i < leaves.size(); ++i) {
        const Tuning& effective = plan.launches[i].passes.at(0).tuning;
        const auto* kernel = std::get_if<KernelNode>(&leaves[i]->children.at(0).node);
        ASSERT_EQ(effective.axes.empty(), kernel == nullptr);
        if (kernel == nullptr) continue;
        std::vector<int> factors;
        for (const AxisTuning& axis : effective.axes)
            factors.insert(kernel->ebtype == "C2R_PRE" ? factors.begin() : factors.end(),
                           axis.factors.begin(), axis.factors.end());
        EXPECT_EQ(factors, kernel->factors);
        EXPECT_EQ(effective.tile, kernel->tpb);
        EXPECT_EQ(effective.threads, kernel->wgs);
    }
}

void expect_root_runs(const SolutionMap& map, Place root, const Problem& problem) {
    SCOPED_TRACE(map.where(root));
    const Recipe recipe = translate(map, root).recipe;
    expect_launches_as_listed(tree_at(map, root),
                              build_plan(problem, recipe, test_device()->target()));
    expect_correct(problem, recipe);
}

void collect_schemes(const Tree& tree, std::set<std::string>& schemes) {
    schemes.emplace(scheme_of(tree.node));
    for (const Tree& child : tree.children)
        collect_schemes(child, schemes);
}

/// Going from the smallest root up to `max_points`, those that bring a scheme not yet seen.
std::vector<Place> roots_covering_schemes(const SolutionMap& map, int64_t max_points,
                                          std::set<std::string>& seen) {
    const auto size = [](Place root) { return points(problem_of(root)); };
    std::vector<Place> roots = map.roots();
    std::ranges::stable_sort(roots, {}, size);
    std::vector<Place> chosen;
    for (const Place root : roots) {
        if (size(root) > max_points) break;
        const size_t before = seen.size();
        collect_schemes(tree_at(map, root), seen);
        if (seen.size() > before) chosen.push_back(root);
    }
    return chosen;
}

void expect_roots_run(const SolutionMap& map, const std::vector<Place>& roots) {
    parallel_for(roots.size(),
                 [&](size_t i) { expect_root_runs(map, roots[i], problem_of(roots[i])); });
}

TEST(MapRoots, EachBuildsForItsOwnGpuAsListed) {
    for (const Place root : gfx90a().roots()) {
        SCOPED_TRACE(root.entry->token);
        expect_launches_as_listed(tree_at(gfx90a(), root),
                                  build_plan(problem_of(root), translate(gfx90a(), root).recipe,
                                             target_for_arch("gfx90a")));
    }
}

TEST(MapRoots, EverySchemeOfGfx90aMatchesFftwAtFullSize) {
    std::set<std::string> seen;
    std::vector<Place> roots = roots_covering_schemes(gfx90a(), INT64_MAX, seen);
    EXPECT_EQ(seen.size(), 13 + 9 + 6 + 1) << "internal, built-in and tuned schemes, and none";
    roots.push_back({gfx90a().find("gfx90a", "96_96_96_sp_op_real_fwd"), 0}); // its ebtype is wrong
    expect_roots_run(gfx90a(), roots);
}

TEST(MapRoots, Gfx908RunsInEveryVersion) {
    if (outside_map_text("gfx908-v0.dat").empty()) GTEST_SKIP() << "the gfx908 maps are not here";
    for (const char* name : {"gfx908-v0.dat", "gfx908-v1.dat", "gfx908-v3.dat"}) {
        const SolutionMap map = read_map(outside_map_text(name), name);
        std::set<std::string> seen;
        const std::vector<Place> roots = roots_covering_schemes(map, 1 << 20, seen);
        EXPECT_FALSE(roots.empty());
        expect_roots_run(map, roots);
    }
}

using Roots = std::vector<std::pair<std::string, Tree>>;

Tree sbrr(int length) { return tuned_leaf("sbrr", {length}); }
Tree sbcc(int length) { return tuned_leaf("sbcc", {length}); }
Tree root(std::string_view scheme, std::vector<Tree> children) {
    return internal(scheme, "", std::move(children));
}

void expect_small_roots_run(const Roots& roots) {
    parallel_for(roots.size(), [&](size_t i) {
        const auto& [token, tree] = roots[i];
        const SolutionMap map = read_map(map_text(token, tree), "small");
        Problem problem = problem_from_token(token, 2);
        if (problem.kind == Kind::c2c && i % 2 == 1) problem.sign = Sign::backward;
        expect_root_runs(map, map.roots().at(0), problem);
        EXPECT_TRUE(tree_for(token, translate(map, map.roots().at(0)).recipe)) << token;
    });
}

// The forms that gfx90a.dat lacks, or has only at sizes too large for a test. Unequal lengths
// expose a swap of axes.
TEST(SmallTrees, ComplexFormsMatchFftw) {
    const Tree turn = builtin_leaf("TRANSPOSE");
    const Tree z_xy = builtin_leaf("TRANSPOSE_Z_XY");
    const Tree xy_z = builtin_leaf("TRANSPOSE_XY_Z");
    const Tree split = internal("L1D_CC", "24", {sbcc(4), tuned_leaf("sbrc", {6})});
    const auto stage = [](const char* kind, int length) { return tuned_leaf(kind, {length}); };
    expect_small_roots_run({
        {"12_sp_op_complex", sbrr(12)},
        {"6_10_sp_ip_complex", tuned_leaf("2d_single", {6, 10})},
        {"60_sp_op_complex", root("L1D_CRT", {sbcc(6), sbrr(10), turn})},
        {"120_sp_ip_complex", root("L1D_TRTRT", {turn, split, turn, sbrr(5), turn})},
        {"24_24_sp_ip_complex", root("2D_RTRT", {split, turn, split, turn})},
        {"6_10_4_sp_op_complex", root("3D_RC", {tuned_leaf("2d_single", {6, 10}), sbrr(4)})},
        {"6_10_4_sp_ip_complex",
         root("3D_BLOCK_RC", {sbrr(6), xy_z, stage("sbrc_xy_z", 4), sbrr(10), xy_z})},
        {"6_10_4_sp_op_complex",
         root("3D_BLOCK_RC", {stage("sbrc_z_xy", 6), sbrr(10), z_xy, stage("sbrc_z_xy", 4)})},
    });
}

TEST(SmallTrees, RealFormsMatchFftw) {
    const Tree turn = builtin_leaf("TRANSPOSE");
    const Tree z_xy = builtin_leaf("TRANSPOSE_Z_XY");
    const Tree xy_z = builtin_leaf("TRANSPOSE_XY_Z");
    const Tree forward =
        internal("REAL_TRANSFORM_EVEN", "12", {tuned_leaf("sbrr", {6}, "R2C_POST")});
    const Tree backward =
        internal("REAL_TRANSFORM_EVEN", "7", {tuned_leaf("sbrr", {6}, "C2R_PRE")});
    const Tree unfused =
        internal("REAL_TRANSFORM_EVEN", "7", {builtin_leaf("CMPLX_TO_R"), sbrr(6)});
    expect_small_roots_run({
        {"12_10_sp_op_real_fwd",
         root("REAL_2D_EVEN", {tuned_leaf("2d_single", {6, 10}, "R2C_POST")})},
        {"12_10_sp_ip_real_bwd",
         root("REAL_2D_EVEN", {tuned_leaf("2d_single", {10, 6}, "C2R_PRE")})},
        {"12_10_sp_op_real_bwd", root("REAL_2D_EVEN", {sbcc(10), unfused})},
        {"12_10_sp_ip_real_fwd", root("REAL_2D_EVEN", {forward, turn, sbrr(10), turn})},
        {"12_10_sp_op_real_bwd", root("REAL_2D_EVEN", {turn, sbrr(10), turn, backward})},
        {"12_10_4_sp_op_real_bwd", root("REAL_3D_EVEN", {sbcc(4), sbcc(10), backward})},
        {"12_10_4_sp_op_real_bwd",
         root("REAL_3D_EVEN", {tuned_leaf("sbcr", {4}), tuned_leaf("sbcr", {10}),
                               tuned_leaf("sbcr", {6}, "C2R_PRE")})},
        {"12_10_4_sp_op_real_fwd",
         root("REAL_3D_EVEN", {forward, z_xy, sbrr(10), z_xy, sbrr(4), z_xy})},
        {"12_10_4_sp_ip_real_bwd",
         root("REAL_3D_EVEN", {xy_z, sbrr(4), xy_z, sbrr(10), xy_z, backward})},
    });
}

TEST(MapRoots, ATreeServesPaddedPlanarAndBatchedData) {
    Problem problem = problem_from_token("52_26_dp_op_real_fwd");
    problem.axes[1] = {26, 55, 30};
    problem.loops = {{3, 1501, 800}};
    problem.planar_output = true;
    const Lookup found = look_up({open_map("gfx90a.dat")}, "gfx90a", problem);
    ASSERT_TRUE(found.recipe) << found.why_not;
    expect_correct(problem, found.recipe.value_or(Recipe{}));
}

} // namespace
} // namespace solfft
