#include "search/factors.h"

#include "support/arithmetic.h"

#include <algorithm>
#include <span>

namespace solfft {
namespace {

/// Appends `count` falling radices of at most `cap` that multiply to `n`, the largest as small as
/// it can be.
bool append_factors(int64_t n, int count, int64_t cap, std::vector<int>& factors) {
    if (count == 0) return n == 1;
    for (int radix = 2; radix <= cap; ++radix) {
        if (n % radix != 0) continue;
        int64_t reach = 1;
        for (int i = 0; i < count && reach < n; ++i)
            reach *= radix;
        if (reach < n) continue;
        factors.push_back(radix);
        if (append_factors(n / radix, count - 1, radix, factors)) return true;
        factors.pop_back();
    }
    return false;
}

int64_t least_multiple(int64_t n, int64_t start, std::span<const int> primes) {
    if (start >= n) return start;
    int64_t best = INT64_MAX;
    if (primes.empty()) return best;
    for (;; start *= primes.back()) {
        best = std::min(best, least_multiple(n, start, primes.first(primes.size() - 1)));
        if (start >= n || start > INT64_MAX / primes.back()) return best;
    }
}

} // namespace

std::vector<int> balanced_factors(int64_t n, int cap) {
    std::vector<int> factors;
    const std::vector<int64_t> primes = prime_factors(n);
    for (auto prime = primes.rbegin(); prime != primes.rend() && *prime > cap; ++prime) {
        factors.push_back(static_cast<int>(*prime));
        n /= *prime;
    }
    for (int count = 0; !append_factors(n, count, cap, factors); ++count) {
    }
    return factors;
}

int64_t next_smooth(int64_t n, const std::vector<int>& primes) {
    return least_multiple(n, 1, primes);
}

std::vector<int64_t> bluestein_lengths(int64_t n) {
    // Powers of two make the cheapest butterflies, so a longer length with more of them can win.
    std::vector<int64_t> lengths;
    for (const auto& [multiple, primes] :
         {std::pair<int64_t, std::vector<int>>{2, {2, 3, 5, 7}}, {16, {2, 3, 5}}, {1, {2}}}) {
        const int64_t length = multiple * next_smooth(ceil_div(2 * n - 1, multiple), primes);
        if (lengths.empty() || (length > lengths.back() && length < 3 * n))
            lengths.push_back(length);
    }
    return lengths;
}

std::vector<int64_t> working_lengths(int64_t n, bool alone) {
    const int64_t prime = largest_prime_factor(n);
    if (prime <= largest_smooth_prime) return {n};
    std::vector<int64_t> lengths;
    if (alone && prime == n && largest_prime_factor(n - 1) <= largest_direct_prime)
        lengths.push_back(n - 1);
    if (prime <= largest_direct_prime) lengths.push_back(n);
    if (prime > 23) std::ranges::copy(bluestein_lengths(n), std::back_inserter(lengths));
    return lengths;
}

std::vector<int64_t> divisors(int64_t n) {
    std::vector<int64_t> all{1};
    for (const int64_t prime : prime_factors(n)) {
        for (size_t i = 0, count = all.size(); i < count; ++i)
            all.push_back(all[i] * prime);
        std::ranges::sort(all);
        all.erase(std::ranges::unique(all).begin(), all.end());
    }
    return all;
}

} // namespace solfft
