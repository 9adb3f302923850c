#include "fixtures.h"
#include "solution_map/map_fixtures.h"
#include "solution_map/schemes.h"
#include "solution_map/token.h"
#include "specification/candidates.h"
#include "support/expect_correct.h"

namespace solfft {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Target target{.arch = "test", .units = 100};

/// The recipe of a group that has one candidate.
Recipe recipe_of(std::string_view token, std::string_view group) {
    const Specification file = read(fmt::format("g: {{{}}}", group));
    return RecipeMaker(problem_from_token(token, 3), target).recipe_for(file.sections[0].space[0]);
}

std::vector<Tuning> kernels_of(Recipe recipe) {
    std::vector<Tuning> kernels;
    for (const Recipe* leaf : leaves_of(recipe))
        kernels.push_back(std::get<Tuning>(leaf->rule));
    return kernels;
}

TEST(Candidate, AMapsKernelMeansWhatItDoesInTheMap) {
    const std::string group = fmt::format("scheme: {}, factors: [[5, 5, 4]], tpt: [[20, 0]], "
                                          "tpb: 6, wgs: 120, half_lds: true, dir_reg: true",
                                          scheme::sbrr);
    EXPECT_EQ(describe(recipe_of("100_dp_op_complex", group)),
              "pass: factors [5,5,4] tpt 20 tpb 6 wgs 120 half_lds\n");
}

TEST(Candidate, AnyTwoOfTptTpbAndWgsGiveTheThird) {
    for (const char* two : {"tpt: 20, tpb: 6", "tpt: 20, wgs: 120", "tpb: 6, wgs: 120"})
        EXPECT_THAT(describe(recipe_of("100_sp_op_complex", two)),
                    HasSubstr("tpt 20 tpb 6 wgs 120"));
}

TEST(Candidate, FactorsPickTheSplitAndTheKernel) {
    const Recipe recipe =
        recipe_of("10000_dp_op_complex", "scheme: sbcc, factors: [[5, 5, 5]], tpb: 7");
    EXPECT_EQ(std::get<Cut>(recipe.rule).split_length, 125);
    const std::vector<Tuning> kernels = kernels_of(recipe);
    ASSERT_EQ(kernels.size(), 2);
    EXPECT_THAT(kernels[0].axes[0].factors, ElementsAre(5, 5, 5));
    EXPECT_EQ(kernels[0].tile, 7);
    EXPECT_EQ(kernels[1], kernels_of(recipe_of("10000_dp_op_complex", "split: 125"))[1]);
}

TEST(Candidate, ANumberOverridesASchemeWhichOverridesNoPrefix) {
    std::vector<int> tiles;
    for (const Tuning& kernel : kernels_of(recipe_of(
             "128_128_128_sp_op_complex", "scheme: 3d_rc, kernel3.tpb: 5, sbcc.tpb: 4, tpb: 3")))
        tiles.push_back(kernel.tile);
    EXPECT_THAT(tiles, ElementsAre(3, 4, 5));
}

TEST(Candidate, AFlagWithoutAPrefixGoesOnlyWhereItCan) {
    const auto kernels = kernels_of(recipe_of("10000_dp_op_complex", "half_lds: 1, use_3steps: 1"));
    EXPECT_TRUE(kernels[0].half_lds && kernels[0].twiddles_in_lds);
    EXPECT_FALSE(kernels[1].half_lds || kernels[1].twiddles_in_lds);
}

TEST(Candidate, WhatIsLeftOutIsThePlanners) {
    for (const char* token :
         {"96_96_96_sp_op_real_bwd", "10007_dp_op_complex", "131_sp_ip_complex"}) {
        Recipe expected = plan_by_model(problem_from_token(token, 3), target).recipe;
        EXPECT_EQ(recipe_of(token, "scheme: planner"), expected) << token;
        std::get<Tuning>(leaves_of(expected)[0]->rule).streaming = true;
        EXPECT_EQ(recipe_of(token, "kernel1.streaming: true"), expected) << token;
    }
}

TEST(Candidate, JoinsAMirrorOrNotAsAsked) {
    for (const bool joined : {false, true}) {
        const Recipe recipe =
            recipe_of("240_sp_op_real_fwd", fmt::format("joined_mirror: {}", joined));
        EXPECT_EQ(kernels_of(recipe).at(0).axes.at(0).joined_mirror, joined);
    }
}

TEST(Candidate, IsRejectedWithTheReason) {
    for (const auto& [group, reason] : std::map<std::string, std::string>{
             {"factors: [[8, 8]]", "factors [8, 8] multiply to 64, but the length is 1024"},
             {"tpt: 100", "tpt 100 does not divide the length 1024"},
             {"tpt: 64, tpb: 2, wgs: 64", "wgs is 64, but tpt 64 times tpb 2 is 128"},
             {"half_lds: true, dir_reg: false", "half_lds needs dir_reg"},
             {"sbrc.half_lds: true", "sbrc kernels cannot have half_lds"},
             {"tpt: 16, tpb: 16", "bytes of LDS"},
             {"tpt: 512, tpb: 4", "2048 threads"},
             {"tpt: 1", "a thread would hold 1024 points"},
             {"factors: [[32, 32]]", "the scheme `planner` takes any"},
             {"scheme: 2D_RC", "no plan for 1024_sp_op_complex has the scheme 2D_RC"},
             {"split: 3", "has the split 3"},
             {"scheme: sbrr, kernel3.tpb: 1", "the scheme sbrr and a kernel3"},
         })
        EXPECT_THAT(error_from([&] { recipe_of("1024_sp_op_complex", group); }), HasSubstr(reason));
}

TEST(Source, InAMapsTermsGivesDifferentTreesOfVersion3) {
    const Specification file = read("g: {tpb: [1, 8], half_lds: [0, 1], dir_reg: [0, 1], "
                                    "buffer_inst: [0, 1], use_3steps: [0, 1]}");
    const SearchSpace& space = file.sections[0].space;
    for (const char* token :
         {"336_dp_ip_complex", "43008_sp_op_complex", "67108864_sp_op_complex",
          "26_64_sp_op_complex", "243_243_dp_op_complex", "200_200_200_sp_ip_complex",
          "486_dp_op_real_fwd", "81_sp_op_real_bwd", "65536_sp_op_real_bwd",
          "52_64_72_sp_op_real_bwd"}) {
        const Problem problem = problem_from_token(token, 2);
        int64_t rejected = 0;
        CandidateSource source(space, {problem, target}, [&](auto&&...) { ++rejected; });
        std::vector<Recipe> recipes;
        while (const std::optional<Recipe> recipe = source.next()) {
            EXPECT_TRUE(tree_for(token, *recipe)) << token << '\n' << describe(*recipe);
            EXPECT_EQ(std::ranges::count(recipes, *recipe), 0);
            recipes.push_back(*recipe);
        }
        ASSERT_FALSE(recipes.empty()) << token;
        EXPECT_EQ(std::ssize(recipes) + rejected, space.size());
        EXPECT_NO_THROW(build_plan(problem, recipes[0], target)) << token;
    }
}

TEST(Source, GivesUpOnAHugeSpaceOfRejectsWhenTold) {
    const Specification file = read("g: {factors: [[3]], tpb: {min: 1, max: 30000}, "
                                    "wgs: {min: 1, max: 30000}}");
    int rejected = 0;
    CandidateSource source(file.sections[0].space, {problem_from_token("8_sp_op_complex"), target},
                           [&](auto&&...) { ++rejected; });
    EXPECT_FALSE(source.next([&] { return rejected == 50; }));
    EXPECT_EQ(rejected, 50);
}

TEST(Candidate, ComputesTheTransform) {
    for (const auto& [token, group] : std::vector<std::pair<const char*, const char*>>{
             {"12_10_sp_op_real_bwd", "factors: [[5, 2, 3, 2]], tpt: [[2, 3]]"},
             {"12_10_sp_op_real_bwd", "scheme: planner, factors: [[5, 2, 3, 2]], tpb: 2"},
             {"360_dp_op_complex", "scheme: L1D_TRTRT, split: 30"},
             {"1024_sp_op_complex", "scheme: planner, factors: [[32, 32]], tpt: 32"},
             {"1024_sp_op_complex", "split: 16, lag_bytes: 8192"},
             {"131_dp_ip_complex", "factors: [[13, 10]]"},
         }) {
        SCOPED_TRACE(group);
        expect_correct(problem_from_token(token, 3), recipe_of(token, group));
    }
}

} // namespace
} // namespace solfft
