#include "solution_map/lookup.h"

#include "map_fixtures.h"
#include "solution_map/edit.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "solution_map/write.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::HasSubstr;

Lookup in_gfx90a(const Problem& problem) {
    return look_up({open_map("gfx90a.dat")}, "gfx90a", problem);
}

Recipe marked(int tile) { return {Tuning{.tile = tile}, {}}; }

TEST(Lookup, FindsEveryRoot) {
    for (const Place root : gfx90a().roots())
        EXPECT_EQ(in_gfx90a(problem_from_token(root.entry->token,
                                               is_full_token(root.entry->token) ? 1 : 2))
                      .token,
                  root.entry->token);
}

TEST(Lookup, AnExcerptOfABuiltinMapAnswersAsTheWholeDoes) {
    for (const BuiltinMap& builtin : builtin_maps()) {
        const auto whole = open_map(builtin.name());
        for (const Place root : whole->roots()) {
            const Lookup found = look_up({&builtin}, builtin.arch, problem_of(root));
            EXPECT_TRUE(found.recipe) << whole->where(root) << ": " << found.why_not;
            EXPECT_EQ(found.recipe, look_up({whole}, builtin.arch, problem_of(root)).recipe);
        }
        EXPECT_TRUE(builtin.excerpt("1_sp_op_complex").entries().empty());
    }
}

TEST(Lookup, AFullTokenServesOnlyItsOwnDirectionAndBatch) {
    const std::string minimal = "56_336_336_dp_op_complex";
    EXPECT_THAT(in_gfx90a(problem_from_token(minimal)).token, HasSubstr("_fwd_batch_1_"));
    EXPECT_EQ(in_gfx90a(problem_from_token(minimal + "_bwd")).token, minimal);
}

TEST(Lookup, AMinimalTokenServesPaddedDataAndAxesInAnyOrder) {
    const Problem problem{.axes = {{26, 64, 30}, {1, 7, 7}, {52, 1, 1}},
                          .loops = {{5, 2000, 900}},
                          .precision = Precision::f64};
    EXPECT_EQ(minimal_token(canonical(problem)), "52_26_dp_op_complex");
    Problem real = problem;
    std::swap(real.axes[0], real.axes[2]);
    real.kind = Kind::r2c;
    EXPECT_EQ(in_gfx90a(real).token, "52_26_dp_op_real_fwd");
}

TEST(Lookup, SaysWhyThereIsNoRecipe) {
    EXPECT_EQ(in_gfx90a(problem_from_token("100_dp_ip_complex")).why_not,
              "100_dp_ip_complex is not a root for gfx90a in gfx90a.dat");
    Problem strided = problem_from_token("10000_dp_op_complex");
    strided.axes[0].in = 2;
    EXPECT_FALSE(in_gfx90a(strided).recipe);
    EXPECT_THAT(in_gfx90a(strided).why_not, HasSubstr("contiguous rows, but these have strides 2"));
    Problem transposed = problem_from_token("81_81_81_dp_op_complex");
    std::swap(transposed.axes[1].out, transposed.axes[2].out);
    EXPECT_THAT(in_gfx90a(transposed).why_not, HasSubstr("in the order of the input's"));
    EXPECT_EQ(look_up({}, "gfx1", strided).why_not, "there is no map for gfx1");
}

TEST(Lookup, TakesTheNearestBatchThatIsNearEnough) {
    const auto at = [](int64_t batch) { return problem_from_token("1024_sp_op_complex", batch); };
    const auto map = std::make_shared<SolutionMap>();
    for (const int batch : {8, 64, 32768})
        record(*map, "any", at(batch), marked(batch), 1);
    for (const auto& [wanted, tuned] :
         {std::pair{2, 8}, {20, 8}, {30, 64}, {256, 64}, {8192, 32768}, {100000000, 32768}})
        EXPECT_EQ(look_up({map}, "sm_90", at(wanted)).recipe, marked(tuned)) << wanted;
    for (const int far : {1, 257, 8191})
        EXPECT_THAT(look_up({map}, "sm_90", at(far)).why_not,
                    HasSubstr("is tuned at batch 8 and 64 and 32768, which is far from"));
}

TEST(Lookup, NeverTakesAnEntryOfAnotherKind) {
    const std::vector<std::string> kinds{"complex",   "complex_conv", "real_fwd",
                                         "real_conv", "real_dct2",    "real_dct2_dst2"};
    for (const std::string& stored : kinds) {
        const auto map = std::make_shared<SolutionMap>();
        record(*map, "any", problem_from_token("8_6_sp_op_" + stored, 2), marked(1), 1);
        for (const std::string& wanted : kinds)
            EXPECT_EQ(look_up({map}, "any", problem_from_token("8_6_sp_op_" + wanted, 2))
                          .recipe.has_value(),
                      wanted == stored)
                << stored << " for " << wanted;
    }
}

TEST(Lookup, IgnoresWhatChangesNoRecipeAndHasNoRanges) {
    const auto map = std::make_shared<SolutionMap>();
    for (const char* token : {"8_6_sp_op_real_conv", "8_6_sp_op_real_dct3"}) {
        Problem problem = problem_from_token(token, 4);
        problem.loops[0].in = 50; // so that it is kept under a full token
        record(*map, "any", problem, marked(1), 1);

        problem.scale = 3;
        problem.load_function = problem.store_function = "text";
        problem.loops = {{2, 50, 48}, {2, 100, 96}};
        problem.orthogonal = !is_convolution(problem);
        if (is_convolution(problem)) {
            problem.correlates = true;
            problem.filter = FilterForm::real_spectrum;
            problem.axes[0].taps = 3;
            problem.loops[0].filter = 30;
        }
        EXPECT_EQ(look_up({map}, "any", problem).recipe, marked(1)) << token;
        EXPECT_NE(recorded(*map, "any", problem), nullptr) << token;

        problem.axes[1].read = {0, 6};
        EXPECT_TRUE(look_up({map}, "any", problem).recipe);
        problem.axes[1].read = {0, 5};
        EXPECT_THAT(look_up({map}, "any", problem).why_not, HasSubstr("padding"));
        EXPECT_THAT(error_from([&] { record(*map, "any", problem, marked(1), 1); }),
                    HasSubstr("padding"));
    }
}

using MapFiles = WithFolder;

TEST_F(MapFiles, ThePathComesBeforeTheBuiltinMapAndIsReadAgainWhenChanged) {
    const Problem problem = problem_from_token("10000_dp_op_complex");
    const auto found = [&] { return look_up(default_maps("gfx90a"), "gfx90a", problem); };
    setenv("SOLFFT_MAP_PATH", (":" + path("")).c_str(), 1);
    write("notes.txt", "not a map");
    EXPECT_EQ(found().file, "gfx90a.dat");
    for (const int tile : {3, 4}) { // the same size, and likely the same clock tick
        SolutionMap map;
        record(map, "gfx90a", problem, marked(tile), 1);
        save(map, path("mine.dat"));
        EXPECT_EQ(found().recipe, marked(tile));
    }
    setenv("SOLFFT_MAP_PATH", path("typo.dat").c_str(), 1);
    EXPECT_THAT(error_from(found), HasSubstr("SOLFFT_MAP_PATH: " + path("typo.dat") + ": no such"));
    unsetenv("SOLFFT_MAP_PATH");
}

TEST_F(MapFiles, OnlyVersion4HoldsAConvolution) {
    const Problem problem = problem_from_token("65536_sp_op_complex_conv", 512);
    const Recipe recipe{Cut{.split_axis = 0, .split_length = 256, .lag_bytes = 4 << 20},
                        {marked(1), marked(2), marked(3)}};
    SolutionMap map;
    record(map, "any", problem, recipe, 1);
    save(in_oldest_version(map), path("m.dat"));
    EXPECT_EQ(look_up({open_map(path("m.dat"))}, "any", problem).recipe, recipe);
    EXPECT_THAT(error_from([&] { as_version_3(map); }), HasSubstr("version 3 has no convolutions"));

    write("tree.dat",
          R"({"Version":3, "Data":[{"Problem":{"arch":"any", "token":"8_sp_op_real_dct2"},
        "Solutions":[{"sol_node_type":"SOL_DUMMY", "using_scheme":"CS_NONE", "solution_childnodes":[]}]}]})");
    EXPECT_THAT(error_from([&] { open_map(path("tree.dat")); }), HasSubstr("only recipes"));
}

TEST(ChooseArch, NeedsHelpOnlyWithSeveralArchs) {
    EXPECT_EQ(choose_arch(gfx90a(), "", "sm_90"), "gfx90a");
    EXPECT_EQ(choose_arch(gfx90a(), "GFX90A"), "gfx90a");
    EXPECT_THAT(error_from([] { choose_arch(gfx90a(), "gfx908"); }),
                HasSubstr("has entries for gfx90a but none for gfx908"));
    SolutionMap two = gfx90a();
    record(two, "sm_90", problem_from_token("8_sp_op_complex"), marked(1), 1);
    EXPECT_EQ(choose_arch(two, "", "sm_90"), "sm_90");
    EXPECT_THAT(error_from([&] { choose_arch(two, ""); }), HasSubstr("gfx90a, sm_90"));
}

} // namespace
} // namespace solfft
