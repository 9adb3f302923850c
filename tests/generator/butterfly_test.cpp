#include "examples.h"
#include "kernel-generator/butterfly.h"
#include "support/expect_correct.h"

namespace solfft {
namespace {

constexpr std::array radices{2, 3, 4, 8, 9, 12, 14, 15, 16, 18, 19, 25, 27, 30, 32, 36, 47, 49, 64};

Problem problem_for(int radix, int64_t n, int64_t batch) {
    Problem problem = shaped(Kind::c2c, {n}, batch, Precision::f64);
    problem.sign = radix % 3 == 0 ? Sign::backward : Sign::forward;
    return problem;
}

TEST(Butterfly, IsDerivedForAnyRadix) {
    for (const int radix : radices)
        expect_correct(problem_for(radix, radix, 40), pass({{{radix}}}, 8, 8));
}

/// The second step has the radix, and so has twiddles.
TEST(Butterfly, IsDerivedForAnyRadixWithItsTwiddles) {
    for (const int radix : radices)
        expect_correct(problem_for(radix, int64_t{3} * radix, 12),
                       pass({{{3, radix}}}, 8, 64, {.derived_twiddles = true}));
}

TEST(Butterfly, HasTheInstructionsThatItIsCostedAt) {
    for (int radix = 2; radix <= 128; ++radix) {
        const auto [name, text, partners] = derive_butterfly(radix, Sign::forward);
        int additions = 0;
        for (size_t i = 0; i + 1 < text.size(); ++i)
            additions += (text[i] == '+' || text[i] == '-') && text[i + 1] == ' ' ? 1 : 0;
        for (int j = 0; j < radix; ++j)
            additions += partners[j] != j ? 1 : 0;
        EXPECT_EQ(2 * additions, butterfly_cost(radix).instructions) << name;
    }
}

TEST(Butterfly, TakesTheFewestInstructionsKnown) {
    for (const auto& [radix, fewest] :
         {std::pair{3, 12}, {5, 32}, {7, 60}, {8, 52}, {9, 80}, {15, 156}, {16, 144}, {25, 352}})
        EXPECT_EQ(butterfly_cost(radix).instructions, fewest) << radix;
}

} // namespace
} // namespace solfft
