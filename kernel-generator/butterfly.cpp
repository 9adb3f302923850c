#include "kernel-generator/butterfly.h"

#include "kernel-generator/code.h"
#include "kernel-generator/roots.h"
#include "support/arithmetic.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace solfft {
namespace {

/// A variable times a real or an imaginary constant. The constant waits for the next addition,
/// which takes it as a fused multiply-add, so a butterfly has no multiplication of its own.
struct Term {
    std::string variable;
    LongComplex factor = 1;
    std::optional<int> input; ///< if it is one

    Term operator*(LongComplex by) const { return {variable, factor * by}; }
};
using Terms = std::vector<Term>;

/// A composite radix as `first` times the rest. Coprime parts are best: they need no twiddles.
int first_part(int radix) {
    const auto prime = static_cast<int>(prime_factors(radix).front());
    int power = 1;
    while (radix % (power * prime) == 0)
        power *= prime;
    if (power < radix) return power;
    return radix % 4 == 0 && radix > 4 ? 4 : prime;
}

bool is_quarter_turn(int k, int n) { return 4 * k % n == 0; }

/// The text that adds `variable` times `factor` to a sum.
std::string addend(const std::string& variable, LongComplex factor) {
    const std::string value = factor.imag() == 0 ? variable : fmt::format("times_i({})", variable);
    const auto size = static_cast<double>(factor.real() + factor.imag());
    if (std::abs(size) == 1) return fmt::format(" {} {}", size > 0 ? '+' : '-', value);
    return fmt::format(" + {} * real({})", value, size);
}

class ButterflyWriter {
public:
    ButterflyWriter(Sign sign, Code& code, std::vector<int>& partners)
        : sign_(sign), code_(code), partners_(partners) {}

    /// Every output has the factor of the first input.
    Terms transform(const Terms& x) {
        const auto n = static_cast<int>(x.size());
        if (n == 2) return sum_and_difference(x[0], x[1]);
        return is_prime(n) ? odd_prime(x) : composite(x, first_part(n), n / first_part(n));
    }

private:
    /// It keeps the factor of the first term.
    Term sum(const Terms& terms) {
        if (terms.size() == 1) return terms[0];
        std::string text = terms[0].variable;
        for (size_t i = 1; i < terms.size(); ++i)
            text += addend(terms[i].variable, terms[i].factor / terms[0].factor);
        return {code_.let("cplx", "t", text), terms[0].factor};
    }

    /// So that no value grows much beyond what it stands for.
    Term sum_from_largest(Terms terms) {
        std::iter_swap(terms.begin(), std::ranges::max_element(terms, {}, [](const Term& term) {
                           return std::norm(term.factor);
                       }));
        return sum(terms);
    }

    Terms sum_and_difference(const Term& a, const Term& b) {
        if (!a.input || !b.input) return {sum({a, b}), sum({a, b * -1})};
        partners_[*a.input] = *b.input;
        partners_[*b.input] = *a.input;
        if (a.input < b.input) return {{a.variable}, {b.variable}};
        return {{b.variable}, {a.variable, -1}};
    }

    Term rotated(const Term& term, int k, int n) {
        const LongComplex w = long_root(k, n, sign_);
        if (is_quarter_turn(k, n)) return term * w;
        return sum_from_largest({term * w.real(), term * LongComplex(0, w.imag())});
    }

    /// Inputs j and p - j have the same cosines and opposite sines, as have outputs k and p - k.
    Terms odd_prime(const Terms& x) {
        const auto prime = static_cast<int>(x.size());
        Terms sums{x[0]};
        Terms differences{{}};
        for (int j = 1; j <= prime / 2; ++j) {
            const Terms both = sum_and_difference(x[j], x[prime - j]);
            sums.push_back(both[0]);
            differences.push_back(both[1]);
        }
        Terms y(prime);
        y[0] = sum(sums);
        for (int k = 1; k <= prime / 2; ++k) {
            Terms cosines{x[0]};
            Terms sines;
            for (int j = 1; j <= prime / 2; ++j) {
                const LongComplex w = long_root(int64_t{j} * k, prime, sign_);
                cosines.push_back(sums[j] * w.real());
                sines.push_back(differences[j] * LongComplex(0, w.imag()));
            }
            const Term even = sum(cosines);
            const Term odd = sum_from_largest(sines);
            y[k] = sum({even, odd});
            y[prime - k] = sum({even, odd * -1});
        }
        return y;
    }

    /// A p by q matrix transformed along both sides: Good and Thomas's if they are coprime, else
    /// Cooley and Tukey's.
    Terms composite(const Terms& x, int p, int q) {
        const int n = p * q;
        const bool coprime = std::gcd(p, q) == 1;
        std::vector<Terms> rows(p);
        for (int c = 0; c < q; ++c) {
            Terms column;
            for (int r = 0; r < p; ++r)
                column.push_back(x[(r * q + c * (coprime ? p : 1)) % n]);
            column = transform(column);
            for (int r = 0; r < p; ++r)
                rows[r].push_back(rotated(column[r], coprime ? 0 : r * c, n));
        }
        for (Terms& row : rows)
            row = transform(row);
        Terms y;
        for (int k = 0; k < n; ++k)
            y.push_back(rows[k % p][coprime ? k % q : k / p]);
        return y;
    }

    Sign sign_;
    Code& code_;
    std::vector<int>& partners_;
};

} // namespace

Butterfly derive_butterfly(int radix, Sign sign) {
    Butterfly butterfly{fmt::format("{}{}", sign == Sign::forward ? "forward" : "backward", radix)};
    Terms x;
    std::vector<std::string> parameters;
    for (int i = 0; i < radix; ++i) {
        x.push_back({fmt::format("x{}", i), 1, i});
        parameters.push_back("cplx& " + x[i].variable);
        butterfly.partners.push_back(i);
    }
    Code code;
    const Terms y = ButterflyWriter(sign, code, butterfly.partners).transform(x);
    for (int k = 0; k < radix; ++k)
        if (y[k].variable != x[k].variable) code.line("x{} = {};", k, y[k].variable);
    butterfly.definition = fmt::format("\nDEVICE void {}({}) {{\n{}}}\n", butterfly.name,
                                       fmt::join(parameters, ", "), code.source());
    return butterfly;
}

ButterflyCost butterfly_cost(int radix) {
    if (radix <= 2) return {4 * (radix - 1), 0};
    if (is_prime(radix)) return {(radix - 1) * (radix + 3), radix / 2};
    const int p = first_part(radix);
    const int q = radix / p;
    const ButterflyCost column = butterfly_cost(p);
    const ButterflyCost row = butterfly_cost(q);
    ButterflyCost cost{q * column.instructions + p * row.instructions,
                       q * column.rotations + p * row.rotations};
    for (int r = 1; r < p && std::gcd(p, q) > 1; ++r)
        for (int c = 1; c < q; ++c) {
            cost.instructions += is_quarter_turn(r * c, radix) ? 0 : 2;
            cost.rotations += is_quarter_turn(2 * r * c, radix) ? 0 : 1;
        }
    return cost;
}

} // namespace solfft
