#include "examples.h"
#include "kernel-generator/schedule.h"
#include "plan/chain.h"
#include "support/arithmetic.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

using enum Kind;
using enum Symmetry;

/// One butterfly; an odd number of them, of which only the first is its own image; an even number.
const std::vector<std::vector<int>> factorings{{6}, {5, 3}, {4, 2, 4}};

size_t sweeps(const Problem& problem, const Recipe& recipe) {
    const auto [pass, tuning] = make_chain(canonical(problem), recipe).links.at(0).tuned;
    return make_schedule(pass, tuning).sweeps.size();
}

TEST(JoinedMirror, ARealStepMatchesFftwAndTakesNoSweep) {
    for (const std::vector<int>& factors : factorings)
        for (const Kind kind : {r2c, c2r}) {
            const Problem problem = shaped(kind, {2 * product(factors)}, 5);
            const Recipe recipe = pass({joined(factors)}, 3, 32, kind == r2c ? fast : Tuning());
            expect_correct(problem, recipe);
            EXPECT_EQ(sweeps(problem, recipe), factors.size());
        }
}

TEST(JoinedMirror, AConvolutionTurnsRoundInOneSweep) {
    for (const std::vector<int>& factors : factorings) {
        const Problem problem = shaped(real_convolution, {2 * product(factors)}, 5);
        const Recipe recipe = pass({joined(factors)}, 3, 32);
        expect_correct(problem, recipe);
        EXPECT_EQ(sweeps(problem, recipe), 2 * factors.size() - 1);
    }
}

TEST(JoinedMirror, AFurtherAxisOfEachTypeMatchesFftwAndTakesNoSweep) {
    for (const std::vector<int>& factors : factorings)
        for (const Symmetry symmetry : {dct2, dst3, dct4}) {
            const Problem problem = shaped(symmetry, {10, product(factors)}, 3);
            const Recipe recipe = pass({joined({5}), joined(factors)}, 2, 32);
            expect_correct(problem, recipe);
            EXPECT_EQ(sweeps(problem, recipe), 1 + factors.size());
        }
}

TEST(JoinedMirror, AButterflyAndItsImageLookUpOneSetOfTwiddles) {
    const Kernel kernel = build_plan(shaped(r2c, {70}, 5), pass({joined({5, 7})}, 5, 32, fast), {})
                              .launches[0]
                              .kernel;
    // Two for the twiddles, and one for the real step.
    EXPECT_EQ(occurrences(kernel, "= lookup("), 3);
}

TEST(JoinedMirror, MatchesFftwInRowsThatARangeLeavesOut) {
    const Problem problem = ranged(shaped(r2c, {30, 12}, 3), {0, 7}, {1, 9});
    expect_correct(problem, pass({joined({5, 3}), {{4, 3}}}, 2, 32, fast));
}

TEST(JoinedMirror, TakesTheTwiddleOfALongRow) {
    for (const AxisTuning& axis : {joined({20}), joined({4, 5})}) {
        const Recipe real = pass({axis}, 4, 32, fast);
        const Recipe complex = pass({{{5, 3}}}, 8, 32, fast);
        expect_correct(shaped(r2c, {600}, 2),
                       {Cut{.split_axis = 0, .split_length = 40}, {real, complex}});
        expect_correct(
            shaped(c2r, {600}, 2),
            {Cut{.split_axis = 0, .split_length = 40, .late_twiddle = true}, {complex, real}});
    }
}

TEST(JoinedMirror, AStoreFunctionSeesEachElementOnce) {
    for (const std::vector<int>& factors : factorings) {
        Problem problem = shaped(r2c, {2 * product(factors)}, 5);
        // The output starts as NaN, and a second call would put that back.
        problem.store_function =
            R"(__device__ void store(void* output, element at, complex z, void*) {
            complex& place = ((complex*)output)[at.offset];
            place = place.x == place.x ? complex{z.x * 0 / 0, 0} : z;
        })";
        problem.stored_bytes = 8;
        expect_correct(problem, pass({joined(factors)}, 3, 32));
    }
}

TEST(JoinedMirror, HasNoEffectWhereItCannotApply) {
    expect_correct(shaped(r2c, {22}, 5), pass({joined({6, 4})}, 2, 32)); // Bluestein's
    expect_correct(shaped(c2r, {15}, 5), pass({joined({3, 5})}, 2, 32));
    expect_correct(shaped(r2c, {30}, 5), pass({joined({3, 5})}, 2, 32, {.half_lds = true}));
    expect_correct(shaped(r2c, {30}, 5), pass({joined({3, 5})}, 2, 32), open_device("cpu"));
}

} // namespace
} // namespace solfft
