#include "kernel-generator/roots.h"

#include "support/arithmetic.h"

#include <algorithm>
#include <numbers>

namespace solfft {

Complex root(int64_t k, int64_t n, Sign sign) { return Complex(long_root(k, n, sign)); }

LongComplex long_root(int64_t k, int64_t n, Sign sign) {
    // Reduce to the nearest quarter turn in integers, so that the angle's error stays relative.
    k %= n;
    const int64_t quarters = (8 * k + n) / (2 * n);
    const long double angle = std::numbers::pi_v<long double> / 2 * (4 * k - quarters * n) / n;
    LongComplex result(std::cos(angle), std::sin(angle));
    for (int64_t turn = 0; turn < quarters; ++turn)
        result = {-result.imag(), result.real()};
    return sign == Sign::forward ? std::conj(result) : result;
}

std::vector<Complex> host_dft(std::vector<Complex> data) {
    const int64_t n = std::ssize(data);
    std::vector<Complex> roots(n);
    for (int64_t k = 0; k < n; ++k)
        roots[k] = 2 * k > n ? std::conj(roots[n - k]) : root(k, n, Sign::forward);

    // Stockham steps. Element (k, j) is output k so far of the j-th interleaved subsequence.
    std::vector<Complex> next(n);
    int64_t done = 1;
    for (const int64_t radix : prime_factors(n)) {
        const int64_t left = n / (done * radix);
        std::ranges::fill(next, Complex{});
        for (int64_t k = 0; k < done * radix; ++k)
            for (int64_t r = 0; r < radix; ++r) {
                const Complex twiddle = roots[k * r * left % n];
                const Complex* from = &data[(k % done * radix + r) * left];
                for (int64_t j = 0; j < left; ++j)
                    next[k * left + j] += twiddle * from[j];
            }
        data.swap(next);
        done *= radix;
    }
    return data;
}

} // namespace solfft
