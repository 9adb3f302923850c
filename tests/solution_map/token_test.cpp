#include "solution_map/token.h"

#include "map_fixtures.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::HasSubstr;
using Dims = std::vector<Dim>;

TEST(Token, MinimalFormIsPackedWithTheFastestAxisFirst) {
    const Problem problem = problem_from_token("56_336_dp_op_complex", 3);
    EXPECT_EQ(problem, (Problem{.axes = {{56, 1, 1}, {336, 56, 56}},
                                .loops = {{3, 18816, 18816}},
                                .precision = Precision::f64}));
}

TEST(Token, RealRowsArePaddedInPlace) {
    const Problem problem = problem_from_token("10_4_sp_ip_real_bwd");
    EXPECT_EQ(problem.kind, Kind::c2r);
    EXPECT_EQ(problem.sign, Sign::backward);
    EXPECT_EQ(problem.axes, (Dims{{10, 1, 1}, {4, 6, 12}}));
    EXPECT_EQ(problem.loops, (Dims{{1, 24, 48}}));
}

TEST(Token, FullFormKeepsItsLayoutAndBatch) {
    const std::string token = "8_4_half_op_complex_bwd_batch_5_istride_2_20_ostride_4_1_idist_90_"
                              "odist_32_ioffset_0_ooffset_0";
    const Problem problem = problem_from_token(token);
    EXPECT_EQ(problem.axes, (Dims{{8, 2, 4}, {4, 20, 1}}));
    EXPECT_EQ(problem.loops, (Dims{{5, 90, 32}}));
    EXPECT_EQ(problem.sign, Sign::backward);
    EXPECT_EQ(full_token(problem), token);
    EXPECT_EQ(minimal_token(problem), "8_4_half_op_complex");
    EXPECT_EQ(batch(problem_from_token(token, 2)), 2);
}

TEST(Token, EveryRootSpellsItself) {
    for (const Place root : gfx90a().roots()) {
        const std::string& token = root.entry->token;
        const Problem problem = problem_from_token(token);
        EXPECT_EQ(is_full_token(token) ? full_token(problem) : minimal_token(problem), token);
        EXPECT_EQ(problem_from_token(full_token(problem)), problem);
    }
}

TEST(Token, NamesConvolutionsWithOnePackedSpectrum) {
    const Problem problem = problem_from_token("6_4_sp_ip_real_conv", 3);
    EXPECT_EQ(problem, (Problem{.axes = {{.n = 6, .in = 1, .out = 1, .filter = 1, .taps = 6},
                                         {.n = 4, .in = 6, .out = 6, .filter = 4, .taps = 4}},
                                .loops = {{3, 24, 24}},
                                .kind = Kind::real_convolution,
                                .in_place = true}));
    EXPECT_EQ(problem_from_token("8_sp_op_complex_conv").kind, Kind::complex_convolution);
}

TEST(Token, NamesOneSymmetryOrOneForEachAxis) {
    const Problem mixed = problem_from_token("8_6_4_sp_op_real_dct2_dst1_dct4");
    EXPECT_EQ(mixed.kind, Kind::r2r);
    EXPECT_EQ(mixed.axes[0].symmetry, Symmetry::dct2);
    EXPECT_EQ(mixed.axes[1].symmetry, Symmetry::dst1);
    EXPECT_EQ(mixed.axes[2].symmetry, Symmetry::dct4);
    EXPECT_EQ(problem_from_token("8_6_sp_op_real_dst3_dst3"),
              problem_from_token("8_6_sp_op_real_dst3"));
    for (const char* token : {"8_6_4_sp_op_real_dct2_dst1_dct4", "8_6_dp_ip_real_dst4",
                              "8_sp_op_complex_conv", "8_6_half_op_real_conv"}) {
        const Problem problem = problem_from_token(token, 5);
        EXPECT_EQ(minimal_token(problem), token);
        EXPECT_EQ(problem_from_token(full_token(problem)), problem);
    }
}

TEST(Token, LetterCaseDoesNotMatter) {
    EXPECT_EQ(problem_from_token("64_BF16_Ip_Real_FWD"), problem_from_token("64_bf16_ip_real_fwd"));
}

TEST(Token, ErrorsNameTheWordAndWhatBelongsThere) {
    for (const auto& [token, expected] : std::vector<std::pair<std::string, std::string>>{
             {"", "has \"\" where it needs a length"},
             {"0_sp_op_complex", "has \"0\" where it needs a length"},
             {"64x64_sp_op_complex", "has \"64x64\" where it needs a length"},
             {"99999999999999999999_sp_op_complex", "up to 2^56"},
             {"4294967296_4294967296_sp_op_complex", "up to 2^56"},
             {"64_single_op_complex", "has \"single\" where it needs half or bf16 or sp or dp"},
             {"64_sp_op_real", "ends where it needs fwd or bwd"},
             {"64_sp_op_complex_dct2", "has \"dct2\" where it needs fwd or bwd, or conv"},
             {"8_8_8_sp_op_real_dct2_dst2", "ends where it needs dct1 or"},
             {"8_sp_op_real_dct2_dst2", "has \"dst2\""},
             {"8_8_sp_op_real_fwd_batch_1_istride_1_ostride_1", "a number for istride"}})
        EXPECT_THAT(error_from([&] { problem_from_token(token); }), HasSubstr(expected));
}

} // namespace
} // namespace solfft
