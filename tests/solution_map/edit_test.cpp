#include "solution_map/edit.h"

#include "map_fixtures.h"
#include "solution_map/fields.h"
#include "solution_map/graph.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "solution_map/write.h"
#include "support/overloaded.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SolutionMap read_back(const SolutionMap& map) { return read_map(write_map(map), "m.dat"); }

Problem rows(int64_t batch) { return problem_from_token("100_sp_op_complex", batch); }

Recipe rows_recipe(int tile) {
    return {Tuning{.axes = {{{10, 10}, 10}}, .tile = tile, .threads = 10 * tile}, {}};
}

SolutionMap with_rows(std::initializer_list<std::pair<int, int>> batches_and_tiles) {
    SolutionMap map;
    for (const auto& [batch, tile] : batches_and_tiles)
        record(map, "test", rows(batch), rows_recipe(tile), 2.5);
    return map;
}

/// Converts to anything, so that braces can count the members of a struct.
struct Anything {
    template <class T>
    operator T() const;
};

template <class Struct, class... Members>
constexpr int count_members() {
    if constexpr (requires { Struct{Members{}..., Anything{}}; })
        return count_members<Struct, Members..., Anything>();
    else
        return sizeof...(Members);
}

/// A value with no member at its default.
template <class Struct>
Struct unusual() {
    Struct value{};
    int fields = 0;
    visit_fields(value, [&](std::string_view, auto& member) {
        ++fields;
        Overloaded{[](bool& flag) { flag = !flag; },
                   [&](std::integral auto& number) { number = fields; },
                   [](std::vector<int>& list) { list = {3, 2}; },
                   [](std::vector<AxisTuning>& axes) { axes = {{{4, 5}, 2}, {{7}}}; }}(member);
    });
    EXPECT_EQ(fields, count_members<Struct>()) << "fields.h must name every member";
    return value;
}

TEST(Write, Gfx90aComesBackByteForByte) { EXPECT_TRUE(write_map(gfx90a()) == gfx90a_text()); }

TEST(Write, Version4HoldsEveryRuleAndField) {
    const Recipe pass{unusual<Tuning>(), {}};
    const Recipe plain{Tuning{.axes = {unusual<AxisTuning>()}}, {}};
    const Recipe convolution{unusual<Bluestein>(), {{unusual<Cut>(), {pass, plain, pass}}}};
    SolutionMap map = gfx90a();
    record(map, "gfx90a", rows(7),
           {HalfLength{}, {{AsComplex{}, {convolution}}, {unusual<Reorder>(), {plain}}}}, 12.25);
    const SolutionMap read = read_back(map);
    EXPECT_EQ(read.version, 4);
    EXPECT_TRUE(read.entries() == map.entries());
}

TEST(Write, Version4LeavesOutDefaultsAndItsReaderSaysWhatItIgnores) {
    const std::string text = write_map(with_rows({{8, 2}}));
    EXPECT_THAT(text, HasSubstr(R"("SOL_RECIPE","batch":8,"time_us":2.5,"recipe":)"
                                "\n    "
                                R"({"rule":"pass","axes":[{"factors":[10,10],"tpt":10}],)"
                                R"("tpb":2,"wgs":20}})"));
    EXPECT_THAT(read_map(edited(text, "", "tpb", "tbp"), "m.dat").warnings,
                ElementsAre("m.dat: 100_sp_op_complex[0]: ignored the unknown field \"tbp\""));
    for (const auto& [from, to, message] :
         {std::tuple{"\"pass\"", "\"cut\"", "a cut rule has 0 children, but needs 2"},
          {"\"pass\"", "\"fold\"", "rule is \"fold\", but must be one of pass, cut"},
          {"[10,10]", "[10,0]", "factors [10, 0] must each be from 2 to 256"},
          {"\"batch\":8", "\"batch\":0", "batch is 0"}})
        EXPECT_THAT(error_from([&] { read_map(edited(text, "", from, to), "m.dat"); }),
                    HasSubstr(message));
}

TEST(Record, KeepsOnePlanForEachBatchAndLayout) {
    SolutionMap map = with_rows({{1, 1}, {1000, 2}, {1, 3}});
    Problem strided = rows(1);
    strided.axes[0].in = 3;
    EXPECT_EQ(recorded(map, "test", strided), nullptr);
    record(map, "test", strided, rows_recipe(4), 1);
    map = read_back(map);
    EXPECT_EQ(map.roots().size(), 3);
    EXPECT_EQ(recorded(map, "test", rows(1))->recipe, rows_recipe(3));
    EXPECT_EQ(recorded(map, "test", rows(1000))->recipe, rows_recipe(2));
    EXPECT_EQ(recorded(map, "test", strided)->recipe, rows_recipe(4));
}

TEST(Version3, HoldsTheRecipeOfEveryRootOfGfx90a) {
    SolutionMap recipes;
    for (const Place root : gfx90a().roots())
        recipes.options("gfx90a",
                        root.entry->token) = {RecipeNode{translate(gfx90a(), root).recipe}};
    const SolutionMap trees = read_back(as_version_3(recipes));
    EXPECT_EQ(trees.version, 3);
    EXPECT_TRUE(differences(gfx90a(), trees).empty());
}

TEST(Version3, IsUsedOnlyWhereNoSettingIsLost) {
    EXPECT_EQ(read_back(in_oldest_version(with_rows({{8, 2}}))).version, 3);
    EXPECT_THAT(error_from([] { as_version_3(with_rows({{1, 1}, {1000, 2}})); }),
                HasSubstr("second plan for its token"));
    Recipe streaming = rows_recipe(2);
    std::get<Tuning>(streaming.rule).streaming = true;
    Recipe large_radix = rows_recipe(2);
    std::get<Tuning>(large_radix.rule).axes[0].factors = {20, 5};
    for (const Recipe& recipe : {streaming, large_radix}) {
        SolutionMap map;
        record(map, "test", rows(8), recipe, 1);
        EXPECT_EQ(read_back(in_oldest_version(map)).version, 4);
    }
}

TEST(Prune, KeepsEveryPlanAndNothingElse) {
    const SolutionMap lean = read_back(pruned(gfx90a(), [](Place) { return true; }));
    EXPECT_TRUE(unreachable_nodes(lean).empty());
    EXPECT_TRUE(differences(gfx90a(), lean).empty());
}

TEST(Merge, JoinsTwoHalvesIntoTheWhole) {
    const auto is_real = [](Place root) { return problem_of(root).kind != Kind::c2c; };
    const SolutionMap real = pruned(gfx90a(), is_real);
    const SolutionMap complex = pruned(gfx90a(), std::not_fn(is_real));
    EXPECT_EQ(differences(gfx90a(), real).size(), 23);
    EXPECT_TRUE(differences(gfx90a(), read_back(merged(real, complex))).empty());
    EXPECT_EQ(read_back(merged(gfx90a(), gfx90a())).places().size(), gfx90a().places().size());
}

TEST(Merge, TheLaterPlanWins) {
    const SolutionMap both = merged(with_rows({{1, 1}, {1000, 2}}), with_rows({{1, 3}}));
    EXPECT_TRUE(differences(both, with_rows({{1, 3}, {1000, 2}})).empty());
    EXPECT_EQ(differences(both, with_rows({{1, 1}, {1000, 2}})).size(), 1);
    const SolutionMap tree = as_version_3(with_rows({{1, 5}}));
    EXPECT_TRUE(differences(merged(both, tree), tree).empty());
    EXPECT_EQ(read_back(merged(tree, both)).roots().size(), 3);
}

using Save = WithFolder;

TEST_F(Save, LeavesTheOldFileWhenItFails) {
    const std::string file = write("m.dat", "old");
    SolutionMap broken;
    record(broken, "test", rows(1), {Cut{}, {}}, 1);
    EXPECT_THAT(error_from([&] { save(broken, file); }), HasSubstr("has 0 children"));
    EXPECT_EQ(file_text(file), "old");
    EXPECT_THAT(error_from([&] { save(gfx90a(), path("no/m.dat")); }), HasSubstr("No such file"));
    EXPECT_THAT(error_from([&] { save(gfx90a(), path("")); }), HasSubstr("not a file"));
}

TEST_F(Save, WritesThroughALinkAndLeavesNothingBehind) {
    std::filesystem::create_symlink(write("m.dat", "old"), path("link.dat"));
    save(gfx90a(), path("link.dat"));
    EXPECT_TRUE(file_text(path("m.dat")) == gfx90a_text());
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("")), {}), 2);
}

} // namespace
} // namespace solfft
