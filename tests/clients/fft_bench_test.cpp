#include "common/suite.h"
#include "support/error.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <fstream>

namespace solfft {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class FftBench : public testing::Test {
protected:
    void SetUp() override { std::filesystem::create_directories(folder_); }
    void TearDown() override { std::filesystem::remove_all(folder_); }

    std::filesystem::path write(const std::string& name, std::string_view bytes) const {
        std::ofstream(folder_ / name, std::ios::binary) << bytes;
        return folder_ / name;
    }

    std::string read(const std::string& name) const {
        std::ifstream stream(folder_ / name, std::ios::binary);
        return {std::istreambuf_iterator<char>(stream), {}};
    }

    /// Standard output; or standard error, if `status` is not 0.
    std::string run(const std::string& arguments, int status = 0) const {
        const std::string command =
            fmt::format("cd '{}' && '{}' {} >out 2>err", folder_.string(), FFT_BENCH, arguments);
        const int result = std::system(command.c_str()); // NOLINT(bugprone-command-processor)
        EXPECT_TRUE(WIFEXITED(result) && WEXITSTATUS(result) == status)
            << arguments << " ended with " << result << "\n"
            << read("out") << read("err");
        return read(status == 0 ? "out" : "err");
    }

    std::vector<float> transform(const std::string& arguments,
                                 const std::vector<float>& data) const {
        write("x", {reinterpret_cast<const char*>(data.data()), 4 * data.size()});
        EXPECT_THAT(run(arguments + " --input x --output y"), Not(HasSubstr("time ")));
        const std::string bytes = read("y");
        const auto* first = reinterpret_cast<const float*>(bytes.data());
        return {first, first + bytes.size() / 4};
    }

private:
    std::filesystem::path folder_ = testing::TempDir() + fmt::format("fft-bench-{}", getpid());
};

TEST_F(FftBench, ReportsDevicePlanTimeAndError) {
    EXPECT_THAT(run("--length 100 --precision double"),
                ContainsRegex("device +[a-z]+.*100_dp_op_complex.*plan +from the.*time +[0-9.]+ us"
                              ".*passed against FFTW: error [0-9.]+e-16"));
}

TEST_F(FftBench, LengthsAreSlowestFirstAndValuesAreInAnyCase) {
    const std::string flags = " --map NONE --no-time --json";
    const std::string token = R"("token":"10_6_dp_ip_real_bwd","batch":3)";
    EXPECT_THAT(run("--length 6 010 --type C2R --precision Double --in-place --batch 3" + flags),
                HasSubstr(token));
    EXPECT_THAT(run("--token 10_6_DP_ip_real_bwd --batch 3" + flags), HasSubstr(token));
    EXPECT_THAT(
        run("--length 2 4 --inverse --istride 1 3 --odist 9 --batch 2" + flags),
        HasSubstr("4_2_sp_op_complex_bwd_batch_2_istride_3_1_ostride_1_4_idist_12_odist_9"));
}

TEST_F(FftBench, JsonHasThePromisedKeys) {
    const std::string line = run("--length 6 10 --type c2r --compare fftw --json");
    EXPECT_EQ(std::ranges::count(line, '\n'), 1);
    for (const char* key :
         {"token", "batch", "device", "origin", "kernels", "factors", "tpb", "wgs", "plan_ms",
          "time_us", "copy_us", "work_bytes", "error", "peer_us"})
        EXPECT_THAT(line, HasSubstr(fmt::format("\"{}\":", key)));
    EXPECT_THAT(line, ContainsRegex(R"("peer_error":[0-9.]+e-0[78])"));
}

TEST_F(FftBench, JsonEscapesTextFromFilesAndTheirNames) {
    write("suite", "a\\$(b)*/\x1b\xff 4_sp_op_complex 1\n");
    write("m\"\\\n\x1b\xff", R"({"Version":3,"Data":[]})");
    const std::string line =
        run("--suite suite --map 'm\"\\\n\x1b\xff' --explain --no-time --json");
    EXPECT_THAT(line,
                AllOf(HasSubstr(R"("group":"a\\$(b)*/\\x1b\\xff")"), HasSubstr(R"(m\"\\\n\u001b)"
                                                                               "\uFFFD")));
    EXPECT_EQ(std::ranges::count(line, '\n'), 1);
}

TEST_F(FftBench, SetsTheThreadsOfTheCpu) {
    EXPECT_THAT(run("--length 8 --device cpu --threads 3 --no-time"), HasSubstr(", 3 threads)"));
}

TEST_F(FftBench, ExplainsWhereAPlanCameFrom) {
    EXPECT_THAT(run("--token 486_dp_op_real_fwd --map gfx90a.dat --explain --no-time"),
                ContainsRegex("origin: map .*486_dp_op_real_fwd.*tree:.*kernel 1: .*bytes of LDS"));
    EXPECT_THAT(run("--length 100 --precision double --map gfx90a.dat --explain --no-time"),
                ContainsRegex("origin: planner .*100_dp_op_complex"));
}

TEST_F(FftBench, TransformsAFile) {
    using testing::ElementsAre;
    EXPECT_THAT(transform("--length 4 --type r2c", {2, 3, -1, 4}), ElementsAre(8, 0, 3, 1, -6, 0));
    EXPECT_THAT(transform("--length 4 --type r2c --in-place", {2, 3, -1, 4, 9, 9}),
                ElementsAre(8, 0, 3, 1, -6, 0));
    EXPECT_THAT(transform("--length 2 --ostride 2", {1, 2, 3, 5}), ElementsAre(4, 7, 0, 0, -2, -3));
    EXPECT_THAT(run("--length 4 --input x --output y", 1), HasSubstr("has 16 bytes"));
    EXPECT_THAT(run("--length 1 --input x --output y", 1), HasSubstr("has over 8 bytes"));
    EXPECT_THAT(run("--length 2 --input x --output no/y", 1), HasSubstr("--output no/y"));
    EXPECT_EQ(read("y").size(), 24);
}

TEST_F(FftBench, SuiteEndsWithAMeanForEachGroup) {
    write("suite", "one 4_sp_op_real_fwd 1\ntwo 2_sp_op_complex 1\none 4_sp_op_complex 1\n");
    EXPECT_THAT(run("--suite suite --check --compare fftw"),
                ContainsRegex("one: 2 problems, geometric mean.*two: 1 problems.*0 of 3 problems"));
    EXPECT_THAT(
        run("--suite suite --group TWO --time-plans --json"),
        AllOf(HasSubstr(R"("group":"two")"), Not(HasSubstr(R"("one")")), Not(HasSubstr("mean"))));
    EXPECT_THAT(run("--suite suite --group three", 1), HasSubstr("it has one, two"));
}

TEST_F(FftBench, SuiteGoesOnAfterAFailure) {
    write("suite", "g 2_half_op_complex 1\ng 2_sp_op_complex 1\n");
    run("--suite suite --compare fftw", 1);
    EXPECT_THAT(read("out"), ContainsRegex("FAILED: .*16-bit.*2_sp_op_complex.*1 of 2 problems"));
}

TEST_F(FftBench, BadUsageIs2AndBadInputIs1) {
    for (const char* arguments :
         {"", "--bogus", "--length x", "--length 8.5", "--length 99999999999999999999",
          "--length 8 --precision quad", "--length 8 --token 8_sp_op_complex",
          "--length 8 8 --istride 1", "--length 8 --input x", "--length 8 --threads 0",
          "--suite s --batch 2"})
        EXPECT_THAT(run(arguments, 2), HasSubstr("--"));
    for (const auto& [arguments, words] :
         {std::pair{"--length 0", "length of axis 0 is 0"},
          {"--length 8 --istride -1", "negative"},
          {"--length 8 --batch 2 --odist 4", "overlap"},
          {"--length 8 --type r2c --inverse", "always forward"},
          {"--token 8_sp_op_cmplx", "cmplx"},
          {"--suite missing", "missing"},
          {"--length 8 --map missing.dat", "missing.dat"},
          {"--length 8 --device abacus", "abacus"},
          {"--length 2 --device emulator --compare cufft", "cuda"}})
        EXPECT_THAT(run(arguments, 1), HasSubstr(words));
    EXPECT_THAT(run("--help"), HasSubstr("slowest axis first"));
}

using Suite = FftBench;

TEST_F(Suite, ReadsFilesAsPeopleSaveThem) {
    for (const char* text : {
             "a 8_sp_op_complex 3\nb 6_4_dp_ip_real_fwd 1000\n",
             "\xEF\xBB\xBF"
             "a 8_sp_op_complex 3\r\n\r\nb 6_4_dp_ip_real_fwd 1000",
             "# mine\r  A\t8_SP_OP_COMPLEX\t3 # small\rb\xC2\xA0"
             "6_4_dp_ip_real_fwd 1000\r",
             "Group,Token,Batch\n\"a\",\"8_sp_op_complex\",3\n,,\nb;6_4_dp_ip_real_fwd;1000;\n",
         }) {
        const std::vector<NamedProblem> problems = read_suite(write("suite", text));
        ASSERT_EQ(problems.size(), 2) << text;
        EXPECT_EQ(problems[0].group, "a");
        EXPECT_EQ(problems[0].problem, packed({}, {8}, 3));
        EXPECT_EQ(problems[1].problem,
                  packed({.kind = Kind::r2c, .precision = Precision::f64, .in_place = true}, {6, 4},
                         1000));
    }
}

TEST_F(Suite, NamesTheLineAndTheCause) {
    using namespace std::string_literals;
    for (const auto& [text, words] :
         {std::pair{"\r\na 8_sp_op_complex\r\n"s, "suite:2: expected 3 words"},
          {"a 8_sp_op_complex 1,000", "suite:1: expected 3 words"},
          {"a 8_sp_op_complex 1.000", "the batch is '1.000'"},
          {"a 8_sp_op_complex 1\x1a\xa0", R"(the batch is '1\x1a\xa0')"},
          {"a 8_sp_xp_complex 1", "xp"},
          {"\xFF\xFE"
           "a\0 \0"s,
           "UTF-8"},
          {"# nothing\n", "no line"}}) {
        const std::filesystem::path file = write("suite", text);
        EXPECT_THAT([&] { read_suite(file); }, testing::ThrowsMessage<Error>(HasSubstr(words)));
    }
}

TEST_F(Suite, TheShippedOneIsValid) {
    EXPECT_EQ(read_suite(SOLFFT_SOURCE_DIR "/benchmarks/suite.txt").size(), 272);
}

} // namespace
} // namespace solfft
