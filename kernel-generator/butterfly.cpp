#include "kernel-generator/butterfly.h"

#include "kernel-generator/code.h"
#include "kernel-generator/roots.h"
#include "support/arithmetic.h"

#include <fmt/ranges.h>

#include <numeric>

namespace solfft {
namespace {

/// A composite radix as `first` times the rest. Coprime parts are best: they need no twiddles.
int first_part(int radix) {
    const auto prime = static_cast<int>(prime_factors(radix).front());
    int power = 1;
    while (radix % (power * prime) == 0)
        power *= prime;
    if (power < radix) return power;
    return radix % 4 == 0 && radix > 4 ? 4 : prime;
}

/// `value` times a root of unity. Quarter turns are free, and eighths share one multiplier.
std::string rotated(const std::string& value, int k, int n, Sign sign) {
    const Complex w = root(k, n, sign);
    if (4 * k % n == 0 && w.imag() != 0)
        return fmt::format("times_i({}){}", value, w.imag() < 0 ? " * real(-1)" : "");
    if (2 * k % n == 0) return fmt::format("{} * real({})", value, w.real());
    if (8 * k % n == 0)
        return fmt::format("({0} {1} times_i({0})) * real({2})", value,
                           w.real() * w.imag() > 0 ? '+' : '-', w.real());
    return fmt::format("{} * cplx{{real({}), real({})}}", value, w.real(), w.imag());
}

/// Inputs j and p - j have the same cosines and opposite sines, and so have outputs k and p - k.
void odd_prime(Code& code, int prime, Sign sign) {
    std::string total = "first";
    code.line("const cplx first = x0;");
    for (int j = 1; j <= prime / 2; ++j) {
        code.line("const cplx sum{0} = x{0} + x{1}, difference{0} = x{0} - x{1};", j, prime - j);
        total += fmt::format(" + sum{}", j);
    }
    code.line("x0 = {};", total);
    for (int k = 1; k <= prime / 2; ++k) {
        std::string even = "first";
        std::string odd;
        for (int j = 1; j <= prime / 2; ++j) {
            const Complex w = root(int64_t{j} * k, prime, sign);
            even += fmt::format(" + sum{} * real({})", j, w.real());
            odd += fmt::format("{}difference{} * real({})", j > 1 ? " + " : "", j, w.imag());
        }
        code.line("const cplx even{} = {};", k, even);
        code.line("const cplx odd{} = times_i({});", k, odd);
        code.line("x{0} = even{0} + odd{0}, x{1} = even{0} - odd{0};", k, prime - k);
    }
}

/// A p by q matrix transformed along both sides: Good and Thomas's if they are coprime, else
/// Cooley and Tukey's.
void composite(Code& code, int p, int q, Sign sign,
               const std::function<std::string(int)>& smaller) {
    const int n = p * q;
    const bool coprime = std::gcd(p, q) == 1;
    const auto cell = [&](int row, int column) { return fmt::format("t{}", row * q + column); };
    const auto list = [](int count, const auto& item) {
        std::vector<std::string> items(count);
        for (int i = 0; i < count; ++i)
            items[i] = item(i);
        return fmt::format("{}", fmt::join(items, ", "));
    };

    code.line("cplx {};", list(n, [&](int i) {
                  return fmt::format("t{} = x{}", i, coprime ? (i / q * q + i % q * p) % n : i);
              }));
    for (int column = 0; column < q; ++column)
        code.line("{}({});", smaller(p), list(p, [&](int row) { return cell(row, column); }));
    for (int row = 1; row < p && !coprime; ++row)
        for (int column = 1; column < q; ++column)
            code.line("{} = {};", cell(row, column),
                      rotated(cell(row, column), row * column, n, sign));
    for (int row = 0; row < p; ++row)
        code.line("{}({});", smaller(q), list(q, [&](int column) { return cell(row, column); }));
    code.line("{};", list(n, [&](int k) {
                  return fmt::format("x{} = {}", k, cell(k % p, coprime ? k % q : k / p));
              }));
}

} // namespace

std::string derive_butterfly(const std::string& name, int radix, Sign sign,
                             const std::function<std::string(int)>& smaller) {
    Code code;
    if (radix == 2) {
        code.line("const cplx difference = x0 - x1;");
        code.line("x0 = x0 + x1, x1 = difference;");
    } else if (is_prime(radix)) {
        odd_prime(code, radix, sign);
    } else {
        composite(code, first_part(radix), radix / first_part(radix), sign, smaller);
    }
    std::vector<int> arguments(radix);
    std::iota(arguments.begin(), arguments.end(), 0);
    return fmt::format("\nDEVICE void {}(cplx& x{}) {{\n{}}}\n", name,
                       fmt::join(arguments, ", cplx& x"), code.source());
}

int butterfly_instructions(int radix) {
    if (radix <= 2) return 4 * (radix - 1);
    if (is_prime(radix)) return (radix - 1) * (radix + 4);
    const int p = first_part(radix);
    const int q = radix / p;
    int twiddles = 0;
    for (int row = 1; row < p && std::gcd(p, q) > 1; ++row)
        for (int column = 1; column < q; ++column)
            if (4 * row * column % radix != 0) twiddles += 8 * row * column % radix == 0 ? 2 : 4;
    return q * butterfly_instructions(p) + p * butterfly_instructions(q) + twiddles;
}

} // namespace solfft
