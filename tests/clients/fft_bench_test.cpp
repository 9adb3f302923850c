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

    void write_floats(const std::string& name, const std::vector<float>& data) const {
        write(name, {reinterpret_cast<const char*>(data.data()), 4 * data.size()});
    }

    std::vector<float> transform(const std::string& arguments,
                                 const std::vector<float>& data) const {
        write_floats("x", data);
        return transform(arguments);
    }

    /// Of the file x.
    std::vector<float> transform(const std::string& arguments) const {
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

auto is_near(const std::vector<float>& expected) {
    return testing::Pointwise(testing::FloatNear(1e-4), expected);
}

TEST_F(FftBench, ConvolvesAFile) {
    write_floats("h", {1, 10, 2, 0});
    const std::string linear = "--length 3 --batch 2 --filter-length 2 --filter-form samples "
                               "--filter-per-batch --filter h --mode full --type ";
    EXPECT_THAT(transform(linear + "convolve-real", {1, 2, 3, 4, 5, 6}),
                is_near({1, 12, 23, 30, 8, 10, 12, 0}));
    EXPECT_THAT(transform(linear + "correlate-real"), is_near({10, 21, 32, 3, 0, 8, 10, 12}));
    EXPECT_THAT(run("--length 3 --type convolve --input x --output y --filter h", 1),
                HasSubstr("--filter h: it has 16 bytes, but this problem's filter has 24"));
}

TEST_F(FftBench, FunctionsChangeTheTypesOfAFile) {
    write("load",
          "\xEF\xBB\xBF__device__ real load(const void* input, element at, void* user) {\r\n"
          "  return ((const signed char*)input)[at.offset] * ((const real*)user)[at.index];\r\n}");
    write("store", "__device__ void store(void* output, element at, complex v, void*) {"
                   "  ((real*)output)[at.offset] = v.x * v.x + v.y * v.y; }");
    write("x", "\x02\x03\xff\x02");
    write_floats("window", {1, 1, 1, 2});
    EXPECT_THAT(
        transform("--length 4 --type r2c --load-function load --load-user window --ibytes 1 "
                  "--store-function store --obytes 4"),
        is_near({64, 10, 36}));
    write("load", "__device__ real load(oops");
    EXPECT_THAT(run("--length 4 --type r2c --load-function load", 1), HasSubstr("oops"));
    write("load", std::string("\xFF\xFE_\0", 4));
    EXPECT_THAT(run("--length 4 --load-function load", 1), HasSubstr("UTF-8"));
}

TEST_F(FftBench, GivesAFunctionANullPointerOnlyIfAsked) {
    write("load",
          "__device__ real load(const void*, element, void* user) { return user ? 1 : 2; }");
    write_floats("x", {0, 0});
    const std::string problem = "--length 2 --type r2c --load-function load";
    EXPECT_THAT(transform(problem), is_near({2, 0, 0, 0}));
    EXPECT_THAT(transform(problem + " --no-user"), is_near({4, 0, 0, 0}));
    EXPECT_THAT(run(problem + " --no-user --load-user x", 2), HasSubstr("excludes"));
}

TEST_F(FftBench, TimesTheShippedWindowsButCannotCheckThem) {
    const std::string window =
        " --length 4 --load-function '" SOLFFT_SOURCE_DIR "/benchmarks/window";
    EXPECT_THAT(
        run("--type r2c --compare plain" + window + ".hip'"),
        ContainsRegex("with +load function.*check +none: .*cannot know.*plain +[0-9.]+ us"));
    EXPECT_THAT(run("--no-time --json" + window + "-complex.hip'"),
                HasSubstr(R"("with":"load function")"));
    EXPECT_THAT(run("--type r2c --no-time --no-user" + window + "-hamming.hip'"),
                ContainsRegex("with +load function"));
    const std::string store =
        " --length 4 --no-time --store-function '" SOLFFT_SOURCE_DIR "/benchmarks/window-store";
    EXPECT_THAT(run("--type c2r" + store + ".hip'"), ContainsRegex("with +store function"));
    EXPECT_THAT(run(store + "-complex.hip'"), ContainsRegex("with +store function"));
    EXPECT_THAT(run("--check" + window + ".hip'", 2), HasSubstr("cannot know"));
    EXPECT_THAT(run("--type r2c --compare fftw" + window + ".hip'", 1), HasSubstr("unsupported"));
}

/// At this length a DCT-I needs a work buffer, and r2c does not.
TEST_F(FftBench, ThePlainPeerOfADctIsR2cButTheBareOneIsThatDct) {
    const std::string windowed = "--length 12000 --type dct1 --device emulator --no-time --json "
                                 "--load-function '" SOLFFT_SOURCE_DIR "/benchmarks/window.hip'";
    EXPECT_THAT(run(windowed + " --compare plain"), HasSubstr(R"("peer_work_bytes":0,)"));
    EXPECT_THAT(run(windowed + " --compare bare"),
                ContainsRegex(R"("peer":"bare","peer_work_bytes":[1-9])"));
}

TEST_F(FftBench, ChecksFusedProblemsAndTheirPeers) {
    for (const auto& [arguments, words] :
         {std::pair{"--length 6 4 --type DST1 dct2 --compare fftw", "4_6_sp_op_real_dct2_dst1,"},
          {"--token 6_sp_op_real_dct4 --orthogonal --compare plain", "with +orthogonal"},
          {"--length 12 --type convolve --batch 2 --compare fftw", "12_sp_op_complex_conv,"},
          {"--length 8 --icount 3 --ifirst -1 --ocount 2 --compare fftw",
           "with +input 3 from -1, output 2 from 0"}})
        EXPECT_THAT(run(fmt::format("{} --no-time", arguments)),
                    ContainsRegex(fmt::format(
                        "{}.*passed against FFTW.*\n(fftw|plain) +error [0-9.]+e-0[789]", words)));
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
    for (const char* arguments : {"",
                                  "--bogus",
                                  "--length x",
                                  "--length 8.5",
                                  "--length 99999999999999999999",
                                  "--length 8 --precision quad",
                                  "--length 8 --token 8_sp_op_complex",
                                  "--length 8 8 --istride 1",
                                  "--length 8 --input x",
                                  "--length 8 --threads 0",
                                  "--suite s --batch 2",
                                  "--length 8 8 --type c2c r2c",
                                  "--length 8 --type dct1 dct2",
                                  "--length 8 --type dct2 --inverse",
                                  "--length 8 --orthogonal",
                                  "--length 8 --mode full",
                                  "--length 8 --icount 0",
                                  "--length 8 --ocount 2 2",
                                  "--token 8_sp_op_complex --icount 2",
                                  "--length 8 --type convolve --input x --output y",
                                  "--length 8 --ibytes 1"})
        EXPECT_THAT(run(arguments, 2), HasSubstr("--"));
    for (const auto& [arguments, words] :
         {std::pair{"--length 0", "length of axis 0 is 0"},
          {"--length 8 --istride -1", "negative"},
          {"--length 8 --batch 2 --odist 4", "overlap"},
          {"--length 8 --type r2c --inverse", "always forward"},
          {"--token 8_sp_op_cmplx", "cmplx"},
          {"--suite missing", "missing"},
          {"--length 8 --icount 9", "range"},
          {"--length 8 --type convolve --mode valid --filter-length 9", "valid mode"},
          {"--length 8 --load-function missing", "--load-function missing"},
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

TEST_F(Suite, TheShippedOnesAreValid) {
    EXPECT_EQ(read_suite(SOLFFT_SOURCE_DIR "/benchmarks/convolution-suite.txt").size(), 12);
    EXPECT_EQ(read_suite(SOLFFT_SOURCE_DIR "/benchmarks/dct-suite.txt").size(), 37);
    EXPECT_EQ(read_suite(SOLFFT_SOURCE_DIR "/benchmarks/pairs-suite.txt").size(), 20);
    EXPECT_EQ(read_suite(SOLFFT_SOURCE_DIR "/benchmarks/suite.txt").size(), 272);
}

} // namespace
} // namespace solfft
