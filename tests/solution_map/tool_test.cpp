#include "map_fixtures.h"
#include "solution_map/edit.h"
#include "solution_map/token.h"
#include "solution_map/write.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sys/wait.h>

namespace solfft {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Tool : public WithFolder {
protected:
    /// Runs in the test's folder, with a cache there, and returns all that the tool printed.
    std::string run(std::string_view arguments, int expected_status = 0) const {
        const std::string command =
            fmt::format("cd '{}' && SOLFFT_CACHE_DIR=$PWD/cache '{}' {} >log 2>&1", path(""),
                        SOLMAP_TOOL, arguments);
        const int status = std::system(command.c_str()); // NOLINT(bugprone-command-processor)
        std::string output = file_text(path("log"));
        EXPECT_EQ(WEXITSTATUS(status), expected_status) << arguments << '\n' << output;
        return output;
    }

    void write_recipe(std::vector<int> factors) const {
        SolutionMap map;
        record(map, "sm_90", problem_from_token("100_sp_op_complex", 8),
               {Tuning{.axes = {{std::move(factors)}}}, {}}, 2.5);
        save(map, path("tuned.dat"));
    }
};

TEST_F(Tool, ValidatesABuiltinMapByItsBareName) {
    EXPECT_THAT(run("validate gfx90a.dat"), AllOf(HasSubstr("366 entries, 280 kernels, 122 roots"),
                                                  HasSubstr("valid, with 4 warnings")));
}

TEST_F(Tool, TellsBadInputFromBadUsage) {
    write("cut.dat", gfx90a_text().substr(0, 5000));
    EXPECT_THAT(run("validate cut.dat", 1), HasSubstr("cut.dat: is not whole, valid JSON"));
    EXPECT_THAT(run("validate absent.dat", 1), HasSubstr("absent.dat: no such file"));
    EXPECT_THAT(run("show gfx90a.dat 81_81_81_dp", 1), HasSubstr("81_81_81_dp_op_complex"));
    EXPECT_THAT(run("emit gfx90a.dat 100_dp_ip_complex", 1), HasSubstr("only a step"));
    EXPECT_THAT(run("valdiate", 2), HasSubstr("valdiate"));
    run("validate", 2);
    run("convert gfx90a.dat --to 2", 2);
    EXPECT_THAT(run("verify --help"), HasSubstr("--max-points"));
}

TEST_F(Tool, ValidateBuildsEachRecipe) {
    write_recipe({10, 10});
    EXPECT_THAT(run("validate tuned.dat"), HasSubstr("1 entry, 0 kernels, 1 root"));
    write_recipe({10, 5});
    EXPECT_THAT(run("validate tuned.dat", 1), HasSubstr("tuned.dat: 100_sp_op_complex[0]: "));
    EXPECT_THAT(run("emit tuned.dat 100_sp_op_complex", 1),
                HasSubstr("tuned.dat: 100_sp_op_complex[0]: "));
}

TEST_F(Tool, ListsShowsAndEmits) {
    EXPECT_EQ(std::ranges::count(run("list gfx90a.dat"), '\n'), 122);
    EXPECT_EQ(std::ranges::count(run("list gfx90a.dat --kernels"), '\n'), 280);
    EXPECT_THAT(
        run("show gfx90a.dat 81_81_81_DP_op_complex"),
        StartsWith("81_81_81_dp_op_complex: CS_3D_RC\n  81_81_dp_ip_complex#1: CS_2D_RC\n"));
    EXPECT_THAT(run("show gfx90a.dat 81_81_81_dp_op_complex --dot"),
                HasSubstr(R"("81_81_81_dp_op_complex#0" -> "81_81_dp_ip_complex#1" [label=0];)"));
    EXPECT_THAT(run("emit gfx90a.dat 81_81_81_dp_op_complex"),
                AllOf(HasSubstr("launch 3 of 3"), HasSubstr("__global__")));
}

TEST_F(Tool, VerifySaysWhatItSkipped) {
    EXPECT_THAT(run("verify gfx90a.dat 486_dp_op_real_fwd 10000_dp_op_complex --max-points 500"),
                AllOf(HasSubstr("ok   486_dp_op_real_fwd"), HasSubstr("skip 10000_dp_op_complex"),
                      HasSubstr("1 passed, 0 failed, 1 skipped")));
    write_recipe({10, 5});
    EXPECT_THAT(run("verify tuned.dat", 1), HasSubstr("FAIL 100_sp_op_complex at batch 8"));
}

TEST_F(Tool, PrecompileSparesALaterRunTheCompiler) {
    setenv("SOLFFT_LOG", "1", 1);
    EXPECT_THAT(run("precompile --map gfx90a.dat --token 486_dp_op_real_fwd"),
                HasSubstr("compiled 1 kernel of 1 problem"));
    EXPECT_THAT(run("verify gfx90a.dat 486_dp_op_real_fwd"), Not(HasSubstr("compil")));
    EXPECT_THAT(run("verify gfx90a.dat 486_dp_op_real_bwd"), HasSubstr("compil"));
    unsetenv("SOLFFT_LOG");
}

TEST_F(Tool, PrecompileCompilesTheUsersFunctionsIn) {
    const std::string plain = "precompile --length 24 --type r2c";
    const std::string windowed =
        plain + " --load-function '" SOLFFT_SOURCE_DIR "/benchmarks/window.hip'";
    run(windowed);
    setenv("SOLFFT_LOG", "1", 1);
    EXPECT_THAT(run(windowed), Not(HasSubstr("compiling")));
    EXPECT_THAT(run(plain), HasSubstr("compiling"));
    unsetenv("SOLFFT_LOG");

    write("load", "oops");
    EXPECT_THAT(run(plain + " --load-function load", 1),
                testing::ContainsRegex("the load function does not compile.*oops"));
}

TEST_F(Tool, NothingThatAMapOrItsNameSaysReachesAGraphSourceOrCompiler) {
    write_recipe({10, 10});
    const auto outputs = [&](const std::string& file) {
        std::vector<std::string> texts;
        for (const char* command : {"show {} 100_sp_op_complex --dot", "emit {} 100_sp_op_complex",
                                    "list {}", "convert {} -o copy.dat"})
            texts.push_back(run(fmt::format(fmt::runtime(command), file)));
        texts.push_back(file_text(path("copy.dat")));
        return texts;
    };
    const auto clean = outputs("tuned.dat");
    run("verify tuned.dat");

    std::string name;
    for (const std::string& text : awkward_texts())
        name += text;
    std::erase(name, '/');
    const std::string note = R"("zq\"\\\n\u001b$(touch made)*/")";
    write(name, edited(file_text(path("tuned.dat")), "", "\"batch\"",
                       fmt::format("{0}:{0},\"batch\"", note)));
    EXPECT_EQ(outputs('\'' + name + '\''), clean);
    // The cache's key is the source and the compiler's options.
    setenv("SOLFFT_LOG", "1", 1);
    EXPECT_THAT(run("verify '" + name + '\''), Not(HasSubstr("compil")));
    unsetenv("SOLFFT_LOG");
    EXPECT_FALSE(std::filesystem::exists(path("made")));
}

TEST_F(Tool, PrunesMergesDiffsAndConverts) {
    run("prune gfx90a.dat --keep 10000_dp_op_complex -o one.dat");
    run("prune gfx90a.dat --drop 10000_dp_op_complex -o rest.dat");
    EXPECT_THAT(run("diff gfx90a.dat rest.dat", 1),
                HasSubstr("removed gfx90a 10000_dp_op_complex\n1 root differs"));
    run("merge one.dat rest.dat -o one.dat");
    EXPECT_THAT(run("diff gfx90a.dat one.dat"), HasSubstr("0 roots differ"));
    run("convert gfx90a.dat --to 4 -o four.dat");
    run("convert four.dat --to 3 -o three.dat");
    EXPECT_TRUE(file_text(path("three.dat")) == gfx90a_text());
}

} // namespace
} // namespace solfft
