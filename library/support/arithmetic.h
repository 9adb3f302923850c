#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace solfft {

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

template <class Range>
int64_t product(const Range& values) {
    int64_t result = 1;
    for (const auto value : values)
        result *= value;
    return result;
}

inline bool contains(const std::vector<int>& list, int item) {
    return std::ranges::find(list, item) != list.end();
}

/// In rising order, with repeats. Empty for 1.
inline std::vector<int64_t> prime_factors(int64_t n) {
    std::vector<int64_t> factors;
    for (int64_t p = 2; p <= n / p; ++p)
        for (; n % p == 0; n /= p)
            factors.push_back(p);
    if (n > 1) factors.push_back(n);
    return factors;
}

inline int64_t largest_prime_factor(int64_t n) { return n > 1 ? prime_factors(n).back() : 1; }

inline bool is_prime(int64_t n) { return n > 1 && largest_prime_factor(n) == n; }

} // namespace solfft
