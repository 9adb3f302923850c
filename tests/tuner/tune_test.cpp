// `solmap-tool tune` from end to end, on the emulator. Which plan wins there is chance, so nothing
// here depends on it.

#include "plan/chain.h"
#include "runtime/choose_plan.h"
#include "solution_map/edit.h"
#include "solution_map/map_fixtures.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "solution_map/write.h"
#include "support/expect_correct.h"
#include "tuner/mutate.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sys/wait.h>

#include <csignal>
#include <set>

namespace solfft {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Tune : public WithFolder {
protected:
    /// Runs in the test's folder, and returns all that the tool printed. It is interrupted after a
    /// line that has `last_words`.
    std::string run(std::string_view arguments, int expected_status = 0,
                    std::string_view last_words = {}) const {
        const std::string command =
            fmt::format("cd '{}' && echo $$ && SOLFFT_DEVICE=emulator exec '{}' {} 2>&1", path(""),
                        SOLMAP_TOOL, arguments);
        FILE* pipe = popen(command.c_str(), "r"); // NOLINT(bugprone-command-processor)
        std::string output;
        for (std::array<char, 1024> line{}; fgets(line.data(), line.size(), pipe) != nullptr;) {
            output += line.data();
            if (!last_words.empty() &&
                std::string(line.data()).find(last_words) != std::string::npos)
                kill(std::stoi(output), SIGINT);
        }
        const int status = pclose(pipe);
        EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == expected_status)
            << arguments << " ended with " << status << '\n'
            << output;
        return output;
    }

    /// Plans as a program would that has the map in SOLFFT_MAP_PATH, and checks the result.
    void expect_planned_from_map(std::string_view token, int64_t count) const {
        const Problem problem = problem_from_token(token, count);
        setenv("SOLFFT_MAP_PATH", path("out.dat").c_str(), 1);
        const ChosenPlan chosen = choose_plan(problem, emulator->target());
        unsetenv("SOLFFT_MAP_PATH");
        ASSERT_EQ(chosen.origin, Origin::map) << chosen.reason;
        EXPECT_THAT(chosen.reason, HasSubstr("out.dat"));
        expect_correct(problem, chosen.plan.recipe, emulator);
    }

    std::shared_ptr<Device> emulator = open_device("emulator");
};

TEST_F(Tune, AProblemFromTheCommandLine) {
    EXPECT_THAT(run("tune --length 6 10 --type r2c --batch 4 --budget 0.5 --output out.dat"),
                HasSubstr("times the planner's speed"));
    expect_planned_from_map("10_6_sp_op_real_fwd", 4);
}

TEST_F(Tune, AConvolutionAndADctServeEveryCommand) {
    write("suite", "g 12_sp_op_real_conv 2\ng 6_4_sp_op_real_dct2_dst3 2");
    EXPECT_THAT(run("tune --suite suite --budget 0.2 -o out.dat"), HasSubstr("has map version 4"));
    expect_planned_from_map("12_sp_op_real_conv", 2);
    expect_planned_from_map("6_4_sp_op_real_dct2_dst3", 2);
    run("merge out.dat out.dat -o merged.dat");
    EXPECT_THAT(run("verify merged.dat"), HasSubstr("2 passed, 0 failed"));
    EXPECT_THAT(run("list merged.dat"), HasSubstr("12_sp_op_real_conv at batch 2"));
    EXPECT_THAT(run("show merged.dat 6_4_sp_op_real_dct2_dst3"), HasSubstr("pass: factors"));
    EXPECT_THAT(run("emit merged.dat 12_sp_op_real_conv --arch sm_90"), HasSubstr("__global__"));
    EXPECT_THAT(run("convert merged.dat --to 3 -o old.dat", 1),
                HasSubstr("version 3 has no convolutions"));
    write("spec.yaml", "problem: {token: 12_sp_op_real_conv}");
    EXPECT_THAT(run("tune spec.yaml -o out.dat", 1), HasSubstr("--token or --suite"));
}

TEST_F(Tune, TimesWithTheUsersFunctionsAndRecordsUnderThePlainToken) {
    // Neither function is a copy, and the store's elements are larger than the transform's.
    write("load",
          "__device__ real load(const void* in, element at, void* window) {"
          "  return ((const signed char*)in)[at.offset] * ((const real*)window)[at.index]; }");
    write("store", "__device__ void store(void* out, element at, complex z, void*) {"
                   "  ((double*)out)[32 * at.offset + 31] = z.x; }");
    constexpr std::string_view problem = "tune --length 24 --type r2c --batch 99 --budget 0.2 ";
    EXPECT_THAT(run(fmt::format("{}--load-function load --ibytes 1 --store-function store "
                                "--obytes 256 -o out.dat",
                                problem)),
                HasSubstr("times the planner's speed"));
    expect_planned_from_map("24_sp_op_real_fwd", 99);

    write("load", "oops");
    EXPECT_THAT(run(fmt::format("{}--load-function load -o other.dat", problem), 1),
                AllOf(HasSubstr("load function does not compile"), HasSubstr("oops")));
    EXPECT_FALSE(std::filesystem::exists(path("other.dat")));
    write("spec.yaml", "problem: {length: 8}");
    run("tune spec.yaml --load-function load -o other.dat", 2);
}

TEST(Mutation, KeepsThreePassesInOneLaunchAndRangesWidely) {
    const Target target = target_for_arch("sm_90");
    const Problem problem = canonical(problem_from_token("65536_sp_op_complex_conv", 512));
    const Recipe pass{Tuning{.axes = {{{16, 16}}}, .tile = 16, .threads = 256}};
    const Recipe start{Cut{.split_axis = 0, .split_length = 256, .lag_bytes = 5 << 20},
                       {pass, pass, pass}};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    std::set<int64_t> lags;
    int least_of_largest_tiles = INT32_MAX;
    for (int attempt = 0; attempt < 500; ++attempt) {
        std::optional<Recipe> recipe = mutated(start, problem, target, random);
        if (!recipe) continue;
        EXPECT_EQ(passes_in_launch(make_chain(problem, *recipe).links), 3) << describe(*recipe);
        lags.insert(std::get<Cut>(recipe->rule).lag_bytes >> 20);
        least_of_largest_tiles = std::min(
            least_of_largest_tiles, std::ranges::max(tunings_of(*recipe), {}, &Tuning::tile)->tile);
    }
    EXPECT_THAT(lags, testing::IsSupersetOf({1, 2, 4, 8, 16}));
    EXPECT_EQ(least_of_largest_tiles, 4);
}

TEST_F(Tune, TheExampleOfGroups) {
    run("tune '" SOLFFT_SOURCE_DIR "/specifications/groups.json' --budget 0.5 -o out.dat");
    expect_planned_from_map("100_sp_op_complex", 1000);
    expect_planned_from_map("100_dp_op_complex", 1000);
}

TEST_F(Tune, TheExampleOfForks) {
    run("tune '" SOLFFT_SOURCE_DIR "/specifications/forks.yaml' --budget 0.5 -o out.dat");
    expect_planned_from_map("8192_dp_op_complex", 8);
    expect_planned_from_map("80_40_sp_op_real_fwd", 16);
}

TEST_F(Tune, GoesOnAfterAnInterruption) {
    constexpr auto text = "BenchmarkProblems: [[{{}}, {{ProblemSizes: [Exact: 8]}}, "
                          "{{ForkParameters: {{{}}}, ProblemSizes: [Exact: 12]}}]]";
    write("spec.yaml",
          fmt::format(text, "tpt: 5, tpb: {min: 1, max: 30000}, wgs: {min: 1, max: 30000}"));
    EXPECT_THAT(run("tune spec.yaml --budget 600 -o out.dat", 1, "8_sp_op_complex"),
                AllOf(HasSubstr("interrupted"), Not(HasSubstr("12_sp_op_complex"))));
    EXPECT_EQ(read_map_file(path("out.dat")).roots().size(), 1);

    write("spec.yaml", fmt::format(text, "tpb: 1"));
    EXPECT_THAT(run("tune spec.yaml --budget 600 -o out.dat"),
                AllOf(ContainsRegex("8_sp_op_complex +x 1 +is tuned already"),
                      ContainsRegex("12_sp_op_complex .* best of 1")));
    expect_planned_from_map("8_sp_op_complex", 1);
    expect_planned_from_map("12_sp_op_complex", 1);
}

TEST_F(Tune, EndsInVersion3IfEveryPlanFitsItAndStillKnowsWhatIsDone) {
    const Problem problem = problem_from_token("100_sp_op_complex", 8);
    const auto finish = [&](int tpt) {
        SolutionMap map;
        const Recipe recipe{Tuning{.axes = {{{10, 10}, tpt}}, .tile = 4, .threads = 40}};
        record(map, emulator->target().arch, problem, recipe, 2.5);
        save(map, path("out.dat"));
        for (int time = 0; time < 2; ++time)
            EXPECT_THAT(run("tune --length 100 --batch 8 -o out.dat"), HasSubstr("tuned already"));
        const SolutionMap saved = read_map_file(path("out.dat"));
        EXPECT_EQ(translate(saved, saved.roots().at(0)).recipe, recipe);
        return saved.version;
    };
    EXPECT_EQ(finish(10), 3);
    EXPECT_EQ(finish(0), 4);
}

TEST_F(Tune, PrintsAndCapsAsTheSettingsAsk) {
    constexpr std::string_view sections =
        "BenchmarkProblems: [[{in_place: true}, "
        "{ForkParameters: {tpt: [4, 5]}, ProblemSizes: [Exact: 16]}, "
        "{ForkParameters: {scheme: L1D_TRTRT}, ProblemSizes: [Exact: 16]}]]\n";
    write("spec.yaml", fmt::format("{}GlobalParameters: {{PrintSolutionRejectionReason: 1, "
                                   "PrintWinnersOnly: 0, MaxWorkspaceSize: 0, Device: 0, "
                                   "SleepPercent: 5}}",
                                   sections));
    EXPECT_THAT(run("tune spec.yaml --budget 600 -o out.dat"),
                AllOf(HasSubstr("SleepPercent is ignored"),
                      ContainsRegex("rejected tpt 5: .* does not divide"),
                      ContainsRegex("rejected cut: .* bytes of work buffer"),
                      ContainsRegex("us  pass: factors .* tpt 4"), HasSubstr("best of 1")));
}

TEST_F(Tune, WritesNothingWhereItHasNothingToTune) {
    write("none.yaml", "problem: {length: 8}\ng: {factors: [[3, 3]]}");
    EXPECT_THAT(run("tune none.yaml -o out.dat", 1),
                AllOf(HasSubstr("multiply to 9, but the length is 8"), Not(HasSubstr("rejected"))));
    write("skip.yaml", fmt::format("problem: {{length: 8}}\nTestParameters: {{marks: [skip-{}]}}",
                                   emulator->target().arch));
    EXPECT_THAT(run("tune skip.yaml -o out.dat"), HasSubstr("skipped"));
    write("device.yaml", "problem: {length: 8}\nGlobalParameters: {Device: abacus}");
    EXPECT_THAT(run("tune device.yaml -o out.dat", 1), HasSubstr("unknown device 'abacus'"));
    write("gemm.json", R"({"tile_config": {"tile_m": {"min": 64, "max": 256000064, "step": 64}}})");
    EXPECT_THAT(run("tune gemm.json -o out.dat", 1), HasSubstr("describes GEMM, not an FFT"));
    EXPECT_THAT(run("space gemm.json"), HasSubstr("4,000,001 candidates"));
    run("tune none.yaml --length 8 -o out.dat", 2);
    EXPECT_FALSE(std::filesystem::exists(path("out.dat")));
}

} // namespace
} // namespace solfft
