#pragma once

#include <cstdint>
#include <vector>

namespace solfft {

/// The largest prime that is worth a butterfly of its own; its cost grows with its square.
constexpr int largest_direct_prime = 61;
/// Lengths with no prime factor above this are always transformed directly.
constexpr int largest_smooth_prime = 13;

/// `n` as the fewest radices of at most `cap`, as equal as can be, largest first. A prime above
/// `cap` stands alone.
std::vector<int> balanced_factors(int64_t n, int cap);

/// Lengths worth padding to for Bluestein's algorithm on `n`, shortest first.
std::vector<int64_t> bluestein_lengths(int64_t n);

/// The lengths that a pass could run for a DFT of `n`: n itself, Rader's n - 1 if `alone` in its
/// pass, or Bluestein's. Shortest first.
std::vector<int64_t> working_lengths(int64_t n, bool alone);

/// In rising order, with 1 and `n`.
std::vector<int64_t> divisors(int64_t n);

/// The least length of at least `n` that has no other prime factors than these.
int64_t next_smooth(int64_t n, const std::vector<int>& primes);

} // namespace solfft
