#include "fixtures.h"
#include "solution_map/map_fixtures.h"
#include "solution_map/token.h"
#include "specification/candidates.h"

#include <set>

namespace solfft {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string refusal(std::string_view text) {
    return error_from([&] {
        for (const Section& section : read(text).sections)
            fft_problems(section);
    });
}

std::string repeated(std::string_view text, int count) {
    std::string all;
    while (count-- > 0)
        all += text;
    return all;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

/// All that a specification means.
std::string meaning(const Specification& specification) {
    std::string text;
    for (const Section& section : specification.sections) {
        for (const Problem& problem : fft_problems(section))
            text += full_token(problem) + '\n';
        for (const Parameter& parameter : section.space.parameters())
            text += parameter.heading().name + ' ' + parameter.describe_values() + '\n';
    }
    return text;
}

TEST(RealFiles, HaveTheirKnownCountsAndAreRefusedAsGemm) {
    const std::map<std::string, std::vector<int64_t>> expected{
        {"ranges.json", {11'340'000}},
        {"forks-contraction.yaml", {3456}},
        {"forks-gemm.yaml", {1728, 32, 1, 2}}};
    for (const auto& [name, counts] : expected) {
        if (!std::filesystem::exists(outside_file(name))) GTEST_SKIP() << name << " is missing";
        std::vector<int64_t> found;
        for (const Section& section : read_specification_file(outside_file(name)).sections) {
            found.push_back(section.space.size());
            EXPECT_THAT(error_from([&] { fft_problems(section); }),
                        HasSubstr("describes GEMM, not an FFT"));
        }
        EXPECT_EQ(found, counts) << name;
    }
}

TEST(Space, NumbersEveryCombinationOnce) {
    const SearchSpace space = read("g: {a: {min: -4, max: 9, step: 3, exclude: [5, -4, 3, 99]},"
                                   "    b: {values: [[1, 2], x, y], exclude: y}}")
                                  .sections[0]
                                  .space;
    std::vector<std::string> all;
    all.reserve(space.size());
    for (int64_t number = 0; number < space.size(); ++number)
        all.push_back(describe(space[number]));
    EXPECT_THAT(all, ElementsAre("a -1 b [1, 2]", "a -1 b x", "a 2 b [1, 2]", "a 2 b x",
                                 "a 8 b [1, 2]", "a 8 b x"));
}

TEST(Space, IsNeverExpanded) {
    const SearchSpace space =
        read("g: {a: {min: 1, max: 1e9}, b: {min: 0, max: 1e9, exclude: [7]}}").sections[0].space;
    ASSERT_EQ(space.size(), 1'000'000'000'000'000'000);
    EXPECT_EQ(describe(space[space.size() - 1]), "a 1000000000 b 1000000000");
    EXPECT_EQ(describe(space[7]), "a 1 b 8");
}

TEST(Shuffle, ComesToEachNumberOnceAndSpreadsEarly) {
    for (int64_t count = 1; count <= 200; ++count) {
        std::multiset<int64_t> seen;
        for (Shuffle order(count); !order.done();)
            seen.insert(order.next());
        for (int64_t number = 0; number < count; ++number)
            ASSERT_EQ(seen.count(number), 1) << number << " of " << count;
    }
    constexpr int64_t huge = specification_limits::candidates;
    Shuffle order(huge);
    std::set<int64_t> tenths;
    for (int i = 0; i < 20; ++i)
        tenths.insert(order.next() / (huge / 10));
    EXPECT_EQ(tenths.size(), 10);
}

TEST(Notations, AllFourFormsMeanTheSame) {
    const std::string expected = meaning(read(R"({"problem": {"token": {"values":
        ["8_6_dp_ip_real_fwd"]}, "batch": {"values": [3]}}, "g": {"tpb": {"values": [1, 2]}}})"));
    EXPECT_THAT(expected, AllOf(HasSubstr("8_6_dp_ip_real_fwd_batch_3_"), HasSubstr("tpb 1, 2")));
    for (const char* text : {
             "Problem: {length: [[6, 8]], precision: DOUBLE, type: R2C, InPlace: Yes, batch: 3.0}\n"
             "g: {tpb: [1, 2]}",
             "BenchmarkProblems:\n- - {OperationType: fft, DataType: d, Type: r2c, in_place: 1}\n"
             "  - ForkParameters: [tpb: [1, 2]]\n"
             "    ProblemSizes: [Exact: {length: [6, 8], batch: 3}]",
             R"({"BenchmarkProblems": [[{"Batch": 3}, {"ForkParameters": [{"tpb": [1, 2]}],
                "BenchmarkFinalParameters": [{"ProblemSizes": [{"Exact": "8_6_dp_ip_real_fwd"}]}]}]]})",
             "problem: {<<: {batch: 9, token: 8_6_dp_ip_real_fwd}, batch: 3}\n"
             "GlobalParameters: {Unused: &tiles [1, 2]}\ng: {tpb: *tiles}",
         })
        EXPECT_EQ(meaning(read(text)), expected) << text;
}

TEST(Notations, AForkOverridesACommonParameter) {
    const Specification file = read("BenchmarkProblems: [[{}, {BenchmarkCommonParameters: "
                                    "[tpb: [1], wgs: [64]], ForkParameters: [tpb: [2, 4]]}]]");
    EXPECT_EQ(describe(file.sections[0].space[1]), "wgs 64 tpb 4");
    EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("tpb is ignored here")));
}

TEST(SavedFiles, MeanTheSameAsCleanOnes) {
    for (const char* name : {"groups.json", "forks.yaml"}) {
        const std::string clean = file_text(example(name));
        EXPECT_THAT(read(clean).warnings, IsEmpty());
        std::string utf16 = "\xFF\xFE";
        for (const char c : clean)
            utf16 += {c, '\0'};
        for (const std::string& text :
             {"\xEF\xBB\xBF" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
              replaced(clean, "\n", "  \n\n"), replaced(clean, " ", "\xC2\xA0"), utf16,
              "---\n" + clean + "...\n",
              replaced(replaced(clean, "values", "VALUES"), "ForkParameters", "fork_parameters")})
            EXPECT_EQ(meaning(read(text)), meaning(read(clean))) << text;
    }
    const std::string json = file_text(example("groups.json"));
    EXPECT_EQ(meaning(read(replaced(json, "    ", "\t"))), meaning(read(json)));
    const Specification page = read("Skip to content\n[Home] Raw: 2 KB\n" + json + "Footer\n");
    EXPECT_EQ(meaning(page), meaning(read(json)));
    EXPECT_THAT(page.warnings, testing::Contains(HasSubstr("skipped 2 lines above the JSON")));
}

TEST(Settings, AreHonouredOrNamed) {
    const Specification file = read(R"(TestParameters: {marks: [skip-gfx90a, SKIP-sm_90, xfail]}
GlobalParameters:
  EnqueuesPerSync: 30
  syncsperbenchmark: 0
  NumElementsToValidate: -1
  BoundsCheck: 2
  PrintSolutionRejectionReason: True
  PrintWinnersOnly: 000
  MaxWorkspaceSize: 13421772800
  Device: cuda:1
  SleepPercent: 0
  EnquuesPerSynch: 3
g: {tpb: 1})");
    const Settings& settings = file.settings;
    EXPECT_EQ(settings.launches_per_sample, 30);
    EXPECT_EQ(settings.samples, std::nullopt);
    EXPECT_TRUE(settings.check_results && settings.check_bounds && settings.print_rejections);
    EXPECT_FALSE(settings.print_winners_only);
    EXPECT_EQ(settings.max_work_bytes, 13421772800);
    EXPECT_EQ(settings.device, "cuda:1");
    EXPECT_TRUE(settings.skips("gfx90a") && settings.skips("sm_90"));
    EXPECT_FALSE(settings.skips("gfx90"));
    EXPECT_THAT(file.warnings,
                ElementsAre(HasSubstr("the mark xfail is ignored"),
                            "spec:11: SleepPercent is ignored",
                            "spec:12: EnquuesPerSynch is ignored; did you mean EnqueuesPerSync?"));
}

TEST(Mistakes, TabsAreNamedWhereverTheParserStumbles) {
    for (const char* text : {"g:\n\ttpb: 1\n\twgs: 64\n", "g:\n  \ttpb: 1\n  \twgs: 64\n",
                             "g:\n  - tpb:\n  \t- 1\n  \twgs: 64\n"})
        EXPECT_THAT(refusal(text), HasSubstr("spaces, not tabs")) << text;
}

TEST(Mistakes, AreRefusedWithTheirLineAndCause) {
    for (const auto& [line, cause] : std::map<std::string, std::string>{
             {"g: {facters: [[4]]}", "did you mean factors?"},
             {"g: {tbp: [4]}", "did you mean tpb?"},
             {"g: {colour: [4]}", "use one of scheme, split"},
             {"g: {sbcc.split: [4]}", "not a parameter of an FFT kernel"},
             {"g: {rows.tpb: [4]}", "picks no kernel"},
             {"g: {scheme: [L1D_CCC]}", "did you mean L1D_CC?"},
             {"g: {factors: [4, 16]}", "a list of radices for each value"},
             {"g: {half_lds: [maybe]}", "half_lds has maybe where it needs true or false"},
             {"g: {tpb: [1.5]}", "tpb has 1.5 where it needs a whole number"},
             {"g: {tpb: {min: 0, max: 4}}", "tpb has 0 where"},
             {"g: {tpt: [0]}", "at least 1 thread"},
             {"g: {tpb: {min: 1, max: 4, stpe: 2}}", "did you mean step?"},
             {"g: {tpb: {min: 1, max: 4, step: 0}}", "step has 0 where"},
             {"g: {tpb: {min: 4, max: 1}}", "max 1, below its min 4"},
             {"g: {tpb: {min: 1, max: 1e300}}", "max has 1e300 where"},
             {"g: {tpb: {min: 1, max: nan}}", "max has nan where"},
             {"g: {tpb: {min: 1}}", "both min and max"},
             {"g: {tpb: {min: 1, values: [1]}}", "both values and a range"},
             {"g: {tpb: {values: [1], exclude: [1]}}", "no value"},
             {"g: {tpb: 1, TPB: 2}", "given again"},
             {"g: [tpb: 1, tpb: 2]", "given again"},
             {"g: {tile_m: 64}", "describes GEMM, not an FFT"},
             {"g: {tpb: [1, 2}", "not whole, valid JSON or YAML"},
             {"\tg: {tpb: 1}", "spaces, not tabs"},
             {"--- {g: {tpb: 1}}", "a second document"},
             {"GlobalParameters: {EnqueuesPerSync: many}", "EnqueuesPerSync has many where"},
         })
        EXPECT_THAT(refusal("problem: {length: 64}\n" + line),
                    AllOf(HasSubstr("spec:2: "), HasSubstr(cause)));

    for (const auto& [text, cause] : std::map<std::string, std::string>{
             {"", "the file has nothing where"},
             {"g: {tpb: 1}", "no problem to tune"},
             {"problem: {lenght: 8}", "did you mean length?"},
             {"problem: {length: 8, precision: dubble}", "did you mean double?"},
             {"problem: {length: [[1e15, 1e15]]}", "overflows"},
             {"problem: {length: 8, token: 8_sp_op_complex}", "both give the size"},
             {"problem: {token: 8_sp_op_complex, precision: double}", "contradicts"},
             {"problem: {token: 8_sp}", "a token looks like"},
             {"BenchmarkProblem: [[{}, {}]]", "did you mean BenchmarkProblems?"},
             {"BenchmarkProblems: [[{OperationType: GEMM}, {}]]", "describes GEMM, not an FFT"},
         })
        EXPECT_THAT(refusal(text), AllOf(HasSubstr("spec:1: "), HasSubstr(cause)));
}

TEST(HostileFiles, AreRefusedAtTheLimits) {
    std::string doubling = "a0: &a0 [x, x]\n";
    std::string deepening = "a0: &a0 [x]\n";
    std::string wide = "g:\n";
    for (int i = 1; i < 300; ++i) {
        doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
        deepening += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
        wide += fmt::format("  p{}: 1\n", i);
    }
    for (const auto& [text, cause] : std::map<std::string, std::string>{
             {doubling, "spec:15: with its aliases expanded"},
             {deepening, "spec:64: lists and maps nest more than 64 deep"},
             {"a: &a " + repeated("x", 4000) + "\nb: [" + repeated("*a,", 999) + "]",
              "spec:2: with its aliases expanded"},
             {"a: " + repeated("x", 5000), "longer than 4096 bytes"},
             {"a: &a [*a]", "an alias is inside"},
             {"a: " + repeated("[", 100'000), "nest more than 64 deep"},
             {repeated("- ", 100'000), "nest more than 64 deep"},
             {",", "stray text"},
             {repeated(" ", 300'000), "larger than the limit of 256 KiB"},
             {wide, "spec:258: there are more than 256 parameters"},
             {"g: {a: {min: 0, max: 1e15}, b: {min: 0, max: 1e15}}", "more than 10^18"},
             {"problem: {length: {min: 1, max: 1e12}}", "but the limit is 10000"},
             {"BenchmarkProblems: [[{}" + repeated(", {}", 300) + "]]", "more than 256 sections"},
         })
        EXPECT_THAT(refusal(text), HasSubstr(cause));
}

TEST(HostileFiles, AwkwardTextInAnyStringIsQuotedInPlainCharacters) {
    const std::string clean = R"({"TestParameters": {"marks": ["skip-a"]}, "GlobalParameters":
        {"Device": "cpu"}, "problem": {"length": [8], "type": "r2c"}, "g": {"scheme": "sbrr"}})";
    for (const std::string& text : with_awkward_strings(clean)) {
        std::vector<std::string> shown;
        const std::string message = error_from([&] {
            const Specification specification = read(text);
            shown = specification.warnings;
            shown.push_back(fmt::to_string(fmt::join(specification.settings.skipped_archs, " ")));
            for (const Parameter& parameter : specification.sections[0].space.parameters())
                shown.push_back(parameter.heading().name + parameter.describe_values());
            fft_problems(specification.sections[0]);
        });
        shown.push_back(message);
        EXPECT_THAT(shown, testing::Each(testing::Truly(is_plain)));
    }
    EXPECT_THAT(refusal("problem: {length: 8\xff}"), HasSubstr(R"(8\xff)"));
}

TEST(HostileFiles, EveryTruncatedJsonIsRefused) {
    const std::string json = file_text(example("groups.json"));
    for (size_t size = 0; size <= json.rfind('}'); ++size)
        EXPECT_THAT(refusal(json.substr(0, size)), testing::StartsWith("spec:")) << size;
}

} // namespace
} // namespace solfft
