#include "map_fixtures.h"
#include "solution_map/builtin_maps.h"
#include "solution_map/edit.h"
#include "solution_map/graph.h"
#include "solution_map/map_limits.h"
#include "solution_map/printable.h"
#include "solution_map/write.h"
#include "support/error.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

namespace solfft {
namespace {

using boost::replace_all_copy;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

template <class NodeType>
auto count(const std::vector<Place>& places) {
    return std::ranges::count_if(
        places, [](Place place) { return std::holds_alternative<NodeType>(place.node()); });
}

/// Entries, kernels, unreachable kernels, leaves, internal nodes, dummies and roots.
std::vector<int64_t> census(const SolutionMap& map) {
    const std::vector<Place> all = map.places();
    return {std::ssize(map.entries()),
            count<KernelNode>(all),
            count<KernelNode>(unreachable_nodes(map)),
            count<LeafNode>(all),
            count<InternalNode>(all),
            count<DummyNode>(all),
            std::ssize(map.roots())};
}

std::string refusal(const std::string& text) {
    return error_from([&] { read_map(text, "m.dat"); });
}

TEST(RealMaps, Gfx90aHasItsKnownNodesAndExceptions) {
    EXPECT_THAT(census(gfx90a()), ElementsAre(366, 280, 27, 288, 193, 89, 122));
    EXPECT_THAT(gfx90a().warnings,
                ElementsAre(HasSubstr("kernel_len128_single_sbrr[1]: ebtype C2R_PRE contradicts"),
                            AllOf(HasSubstr("kernel_len48_single_sbrr[1]: ebtype is C2R_PRE"),
                                  HasSubstr("96_96_96_sp_op_real_fwd")),
                            HasSubstr("256_sp_ip_complex[2]"), HasSubstr("that do so: 10")));
}

// The library skips these checks when it opens a built-in map.
TEST(RealMaps, BuiltinMapsAreTheirFilesAndPassEveryCheck) {
    ASSERT_FALSE(builtin_maps().empty());
    for (const auto& [arch, text] : builtin_maps()) {
        EXPECT_TRUE(text ==
                    file_text(fmt::format("{}/solution_maps/{}.dat", SOLFFT_SOURCE_DIR, arch)));
        const SolutionMap map = read_map(text, "built in");
        EXPECT_THAT(map.archs(), ElementsAre(arch));
        EXPECT_TRUE(write_map(map) == text) << arch << ": rewrite it with solmap-tool convert";
    }
}

TEST(RealMaps, Gfx908ReadsInEveryVersion) {
    if (outside_map_text("gfx908-v0.dat").empty()) GTEST_SKIP() << "the gfx908 maps are not here";
    const SolutionMap v0 = read_map(outside_map_text("gfx908-v0.dat"), "v0");
    const SolutionMap v1 = read_map(outside_map_text("gfx908-v1.dat"), "v1");
    const SolutionMap v3 = read_map(outside_map_text("gfx908-v3.dat"), "v3");
    EXPECT_THAT(census(v0), ElementsAre(78, 59, 23, 62, 26, 10, 18));
    EXPECT_THAT(v0.warnings, Contains(HasSubstr("(16 kernels in all)")));
    EXPECT_THAT(census(v3), ElementsAre(78, 50, 14, 53, 26, 10, 18));
    EXPECT_EQ(census(v1), census(v3));
    EXPECT_TRUE(differences(v1, v3).empty());
}

const std::string& split_map() {
    static const std::string text =
        map_text("96_sp_op_complex",
                 internal("L1D_CC", "", {tuned_leaf("sbcc", {8}), tuned_leaf("sbrc", {12})}));
    return text;
}

TEST(Versions, ZeroIsABareListWhoseImpossibleHalfLdsIsCleared) {
    std::string text = edited(split_map(), "kernel_len12", "half_lds\":false", "half_lds\":true");
    text = replace_all_copy(text,
                            R"(,"ebtype":"NONE","direction":-1,"static_dim":0,)"
                            R"("placement":"NA","iAryType":"CI","oAryType":"CI")",
                            "");
    text = text.substr(text.find('['), text.rfind('}') - text.find('['));
    const SolutionMap map = read_map(text, "m.dat");
    EXPECT_EQ(map.version, 0);
    EXPECT_THAT(map.warnings, ElementsAre(HasSubstr("kernel_len12_single_sbrc[0]: cleared")));
    EXPECT_EQ(write_map(map), split_map());
}

TEST(Versions, TwoLosesItsCallbackLeaves) {
    const Tree rows = tuned_leaf("sbrr", {8});
    const Tree post = builtin_leaf("R_TO_CMPLX");
    const std::string token = "16_sp_op_real_fwd";
    const std::string old = map_text(
        token, internal("REAL_TRANSFORM_EVEN", "", {builtin_leaf("APPLY_CALLBACK"), rows, post}));
    const SolutionMap map = read_map(edited(old, "Version", "3", "2"), "m.dat");
    Tree expected = internal("REAL_TRANSFORM_EVEN", "", {rows, post});
    expected.token = token;
    EXPECT_TRUE(tree_at(map, map.roots().at(0)) == expected);
    EXPECT_TRUE(map.warnings.empty());
}

TEST(SavedFiles, ReadAsTheCleanOneDoes) {
    const std::string& clean = split_map();
    for (const std::string& text :
         {"\xEF\xBB\xBF" + clean, replace_all_copy(clean, "\n", "\r\n") + "\r\n",
          replace_all_copy(clean, "\n", ""), "\n\n  " + replace_all_copy(clean, ",", " ,\n\t"),
          edited(edited(clean, "", "\"Version\":3,", ""), "", " ]\n}", "],\"Version\":3}")}) {
        const SolutionMap map = read_map(text, "m.dat");
        EXPECT_EQ(write_map(map), clean);
        EXPECT_TRUE(map.warnings.empty());
    }
}

TEST(SavedFiles, LinesOfAWebPageAreSkippedAloud) {
    const std::string page = "File: m.dat\n[Home] {menu}\n\n" + split_map() + "\nContact us\n";
    const SolutionMap map = read_map(page, "m.dat");
    EXPECT_EQ(write_map(map), split_map());
    EXPECT_THAT(map.warnings, ElementsAre("m.dat: skipped 3 lines above the JSON",
                                          HasSubstr("skipped the text after the JSON")));
    EXPECT_THAT(refusal(edited(page, "", "\"Data\":", "\"Data\";")), HasSubstr("line 5"));
}

TEST(SavedFiles, Gfx90aFromTheWeb) {
    const std::string page = outside_map_text("gfx90a-saved-from-web.txt");
    if (page.empty()) GTEST_SKIP() << "the saved page is not here";
    EXPECT_TRUE(read_map(page, "page").entries() == gfx90a().entries());
}

struct Damage {
    const char *anchor, *from, *to, *message;
};

TEST(BrokenMaps, GetTheTokenTheOptionAndTheFault) {
    const char* columns = "kernel_len8_single_sbcc";
    const char* rows = "kernel_len12_single_sbrc";
    const char* root = "96_sp_op_complex";
    for (const auto& [anchor, from, to, message] : std::vector<Damage>{
             {columns, "[ 2,2,2 ]", "[ 2,2,3 ]",
              "kernel_len8_single_sbcc[0]: factors [2, 2, 3] multiply to 12, but the length is 8"},
             {columns, "[ 2,2,2 ]", "[ 1,8 ]", "sbcc[0]: factors is 1, but must be a whole number"},
             {columns, "\"wgs\":7", "\"wgs\":8", "sbcc[0]: wgs is 8, but tpt 1 times tpb 7 is 7"},
             {columns, "\"wgs\":7", R"("wgs":"7")", "sbcc[0]: wgs is \"7\", but must be"},
             {columns, "\"wgs\":7", "\"wgs\":1e99", "sbcc[0]: wgs is 1e+99, but must be"},
             {columns, "\"wgs\":7", "\"wgs\":4294967303", "sbcc[0]: wgs is 4294967303"},
             {columns, "\"tpb\":7,", "", "sbcc[0]: kernelConfig lacks \"tpb\""},
             {columns, "[ 1,0 ]", "[ 3,0 ]", "sbcc[0]: tpt 3 does not divide the length 8"},
             {columns, "[ 1,0 ]", "[ 1,1 ]", "sbcc[0]: lengths are [8, 0] and tpt is [1, 1]"},
             {columns, "\"single\"", "\"double\"",
              "belongs under the token kernel_len8_double_sbcc"},
             {columns, "false,\"dir_reg\":true", "true,\"dir_reg\":false",
              "half_lds needs dir_reg"},
             {columns, "ebtype\":\"NONE", "ebtype\":\"R2C_POST",
              "sbcc kernels cannot have R2C_POST"},
             {columns, "NONE", "DIAGONAL", "sbcc[0]: sbrc_trans is DIAGONAL"},
             {rows, "half_lds\":false", "half_lds\":true",
              "sbrc[0]: sbrc kernels cannot have half"},
             {rows, "use_3steps\":false", "use_3steps\":true", "cannot have use_3steps"},
             {rows, "buffer_inst\":false", "buffer_inst\":true", "cannot have buffer_inst"},
             {rows, "TILE_UN", "TILE_", "sbrc[0]: sbrc_trans is TILE_ALIGNED, but tpb 7 does not"},
             {"sbcc_8", "BLOCK_CC", "BLOCK_CR", "sbcc_8_sp_ip_complex[0]: the leaf's scheme is"},
             {"sbcc_8", "0} ]", R"(0},{"child_token":"a","child_option":0} ])", "have one child"},
             {root, "option\":0", "option\":5",
              "complex[0]: refers to sbcc_8_sp_ip_complex[5], but"},
             {root, "option\":0", "option\":-1", "complex[0]: child_option is -1"},
             {root, "sbcc_8", "sbcc_9", "refers to sbcc_9_sp_ip_complex[0], but test has no entry"},
             {root, "sbcc_8_sp_ip_complex", root,
              "complex[0]: refers to 96_sp_op_complex[0], which"},
             {root, "sbcc_8_sp_ip_complex", columns, "neither a leaf nor an internal node"},
             {root, "sbcc_8", "sbrc_12", "complex[0]: CS_L1D_CC has the children [CS_KERNEL_STOCK"},
             {root, "L1D_CC", "2D_RC", "CS_2D_RC cannot compute a complex transform of 96"},
             {root, "96_sp", "48_sp", "sbrc[0]: has lengths [12], but is used for a complex"},
             {root, "96_sp", "96_dp", "sbcc[0]: is single precision, but must be double"},
             {root, "96_sp", "96_SP", "the token must be 96_sp_op_complex"},
             {root, "96_sp", "96\\\"_sp", R"(entry 5: token is "96\"_sp_op_complex", but must be)"},
             {root, "INTERNAL_NODE", "DUMMY", "a dummy must have the scheme CS_NONE"},
             {root, "INTERNAL_NODE", "RECIPE", "SOL_RECIPE needs Version 4"},
             {rows, rows, columns, "kernel_len8_single_sbcc: is listed twice"},
             {"", "3", "5", "Version is 5, but must be a whole number from 0 to 4"}})
        EXPECT_THAT(refusal(edited(split_map(), anchor, from, to)),
                    AllOf(StartsWith("m.dat: "), HasSubstr(message)));
}

TEST(BrokenMaps, RulesThatTakeALargerMap) {
    const char* plane = "kernel_len26x64_single_2d_single";
    for (
        const auto& [anchor, from, to, message] : std::vector<Damage>{
            {plane, "13,2,8,8", "13,8,2,8",
             "factors [13, 8] multiply to 104, but the length is 26"},
            {plane, "208", "128", "wgs is 128, but tpt [2, 8] on lengths [26, 64] needs 208"},
            {"kernel_len100_double_sbrr", "10,\"wgs\":250", "41,\"wgs\":1025", "wgs is 1025"},
            {"kernel_len100_single_sbrr", "20,\"wgs\":200", "90,\"wgs\":900", "72720 bytes of LDS"},
            {"\"81_81_81_dp_op", "option\":1", "option\":0", "option 0 of a problem token is"},
            {"\"26_64_sp_ip_complex\"},\n", "26x64", "64x26", "26_64_sp_ip_complex[1]: the token"},
            {"\"26_64_sp_ip_complex\"},\n", "[  ]}",
             R"([]},{"sol_node_type":"SOL_DUMMY","using_scheme":"CS_NONE","solution_childnodes":[]})",
             "26_64_sp_ip_complex[1]: a dummy belongs only at option 0"}})
        EXPECT_THAT(refusal(edited(gfx90a_text(), anchor, from, to)), HasSubstr(message));
}

TEST(BrokenMaps, AnUnknownSchemeCostsOnlyItsOwnTree) {
    const SolutionMap map =
        read_map(edited(gfx90a_text(), "\"81_81_81_dp_op", "CS_3D_RC", "CS_BLUESTEIN"), "m.dat");
    EXPECT_EQ(map.roots().size(), 122);
    EXPECT_THAT(map.warnings, Contains("m.dat: 81_81_81_dp_op_complex[0]: the scheme CS_BLUESTEIN "
                                       "is unknown, so the tree is not used"));
}

TEST(HostileMaps, EveryTruncationIsRefused) {
    for (size_t size = 0; size < split_map().size(); ++size)
        ASSERT_THAT(refusal(split_map().substr(0, size)), StartsWith("m.dat: ")) << size;
}

TEST(HostileMaps, AreRefusedWithTheLimitOrTheCause) {
    EXPECT_THAT(refusal(std::string(map_limits::file_bytes + 1, ' ')), HasSubstr("8 MiB"));
    EXPECT_THAT(error_from([] { read_map_file("/dev/zero"); }), HasSubstr("8 MiB"));
    EXPECT_THAT(refusal("\n" + std::string(1000000, '[')), HasSubstr("line 2: brackets nest more"));
    EXPECT_THAT(refusal(std::string("\xFF\xFE{\0\"\0", 6)), HasSubstr("UTF-16"));
    EXPECT_THAT(refusal("[{}" + std::string(map_limits::values, ',')), HasSubstr("500000 values"));
    EXPECT_THAT(refusal("<html></html>"), HasSubstr("holds no JSON"));
    EXPECT_THAT(refusal(split_map() + "\n" + split_map()), HasSubstr("expected end of input"));
    EXPECT_THAT(refusal("{\"Version\":3,\"Data\":[1]}"), HasSubstr("entry 1: the entry is 1"));
}

TEST(HostileMaps, AwkwardTextInAnyStringIsRefusedOrDropped) {
    const std::string recipe = R"({"Version":4,"Data":[{"Problem":{"arch":"a","token":
        "8_sp_op_complex"},"Solutions":[{"sol_node_type":"SOL_RECIPE","batch":1,"note":"mine",
        "recipe":{"rule":"pass","axes":[{"factors":[8]}],"note":"mine"}}]}]})";
    int accepted = 0;
    for (const std::string& clean : {split_map(), recipe})
        for (const std::string& text : with_awkward_strings(clean)) {
            try {
                const SolutionMap map = read_map(text, "m.dat");
                ++accepted;
                EXPECT_THAT(write_map(map), testing::Not(HasSubstr("zq")));
                EXPECT_THAT(map.warnings, testing::Each(testing::Truly(is_plain)));
            } catch (const Error& error) {
                EXPECT_THAT(error.what(), AllOf(StartsWith("m.dat: "), testing::Truly(is_plain)));
            }
        }
    EXPECT_GT(accepted, 0);
}

TEST(Printable, EscapesOnlyWhatCannotBeShown) {
    EXPECT_EQ(printable(R"(größe "a\b" \" \\)"), R"(größe "a\b" \" \\)");
    EXPECT_EQ(printable("a\x1b\n\u200b\\\xff"), R"(a\x1b\n\u200b\\xff)");
}

TEST(HostileMaps, LongChainsAndDoublingTreesAreRefusedUnexpanded) {
    for (const auto& [levels, width] : {std::pair{100, 2}, {20000, 1}}) {
        SolutionMap map;
        std::vector<Node>& options = map.options("test", "64_sp_ip_complex");
        for (int level = 1; level <= levels; ++level)
            options.emplace_back(
                InternalNode{"CS_2D_RC", std::vector<NodeRef>(level < levels ? width : 0,
                                                              {"64_sp_ip_complex", level})});
        EXPECT_THAT(refusal(write_map(map)), HasSubstr("nodes, and the limit is 256"));
    }
}

} // namespace
} // namespace solfft
