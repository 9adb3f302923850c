#include "device/function_forms.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// With room for 4000 instructions, and a probe that has 500 besides its calls.
std::vector<std::string> forms_for(const std::vector<FunctionCopies>& functions,
                                   const std::vector<int64_t>& lengths) {
    const auto probe_length = [&](const std::vector<std::string>& options) {
        int64_t length = 500;
        for (size_t i = 0; i < functions.size(); ++i) {
            const std::string start = "-D" + functions[i].prefix + "CALLS=";
            EXPECT_THAT(options.at(i), testing::StartsWith(start));
            length += lengths[i] * std::stoi(options.at(i).substr(start.size()));
        }
        return length;
    };
    return function_forms({.functions = functions, .spare_instructions = 4000}, probe_length);
}

TEST(FunctionForms, AShortFunctionIsWrittenOutAndALongOneLoopsOrStandsApart) {
    EXPECT_THAT(forms_for({}, {}), IsEmpty());
    EXPECT_THAT(forms_for({{"L_", 100, 25}}, {20}), IsEmpty());
    EXPECT_THAT(forms_for({{"L_", 100, 25}}, {21}), ElementsAre("-DL_LOOPS"));
    EXPECT_THAT(forms_for({{"L_", 100, 25}}, {160}), ElementsAre("-DL_LOOPS"));
    EXPECT_THAT(forms_for({{"L_", 100, 25}}, {161}), ElementsAre("-DL_APART"));
    EXPECT_THAT(forms_for({{"L_", 100, 25, false}}, {161}), ElementsAre("-DL_LOOPS"));
}

TEST(FunctionForms, OneThatCannotLoopIsWrittenOutForAsLongAsItFits) {
    EXPECT_THAT(forms_for({{"L_", 100, 100}}, {40}), IsEmpty());
    EXPECT_THAT(forms_for({{"L_", 100, 100}}, {41}), ElementsAre("-DL_APART"));
    EXPECT_THAT(forms_for({{"L_", 100, 100, false}}, {41}), IsEmpty());
}

TEST(FunctionForms, EachOfTwoMayHaveHalfOfTheRoomAndWhatTheOtherLeaves) {
    const std::vector<FunctionCopies> both{{"L_", 100, 100}, {"S_", 100, 100}};
    EXPECT_THAT(forms_for(both, {5, 35}), IsEmpty());
    EXPECT_THAT(forms_for(both, {20, 35}), ElementsAre("-DS_APART"));
    EXPECT_THAT(forms_for(both, {35, 35}), ElementsAre("-DL_APART", "-DS_APART"));
}

} // namespace
} // namespace solfft
