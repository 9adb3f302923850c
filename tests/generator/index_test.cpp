#include "kernel-generator/code.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace solfft {
namespace {

int64_t evaluate(const Index& index, int64_t variable) {
    int64_t value = index.constant();
    for (const auto& [symbol, factor] : index.terms())
        if (const auto* quotient = std::get_if<Symbol::Quotient>(&symbol->value))
            value += factor * (evaluate(quotient->numerator, variable) / quotient->divisor);
        else if (const auto* product = std::get_if<Symbol::Product>(&symbol->value))
            value += factor * evaluate(product->a, variable) * evaluate(product->b, variable);
        else
            value += factor * variable;
    return value;
}

TEST(Index, AgreesWithIntegersAndStaysWithinItsBounds) {
    constexpr int64_t high = 95;
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): repeatable on purpose
    for (int trial = 0; trial < 2000; ++trial) {
        const Index t = Index::named("t", high);
        Index index = t;
        std::vector<int64_t> values(high + 1);
        std::iota(values.begin(), values.end(), 0);
        for (int step = 0; step < 5; ++step) {
            const auto n = static_cast<int64_t>(1 + random() % 12);
            const int64_t top = index.high();
            const auto operation = [&, choice = random() % 7]<class T>(const T& x,
                                                                       const T& variable) -> T {
                switch (choice) {
                case 0: return x + n * 7;
                case 1: return x * n;
                case 2: return x / n;
                case 3: return x % n;
                case 4: return T(top) - x;
                case 5: return x * (variable % n);
                default: return x + variable * n;
                }
            };
            index = operation(index, t);
            for (int64_t v = 0; v <= high; ++v) {
                values[v] = operation(values[v], v);
                ASSERT_EQ(evaluate(index, v), values[v]);
                ASSERT_TRUE(index.low() <= values[v] && values[v] <= index.high());
            }
        }
    }
}

TEST(Index, ContiguousDigitsCancel) {
    const Index t = Index::named("t", 99);
    Code code;
    EXPECT_EQ(code.text(t % 10 + t / 10 * 10 + 3), "t + 3");
    EXPECT_EQ(code.source(), "");
}

TEST(Index, WidensPast32Bits) {
    Code code;
    code.text(Index::named("block", 1 << 20) * 4096);
    EXPECT_EQ(code.source(), "    const long long i0 = 4096LL * block;\n");
}

} // namespace
} // namespace solfft
