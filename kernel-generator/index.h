#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace solfft {

struct Symbol;

/// An integer in a kernel: a constant plus multiples of symbols, with bounds on its value.
///
/// A remainder is written x - n (x / n). So when an address is put together from the digits of a
/// thread's number, digits that are contiguous in memory cancel, and their divisions with them.
class Index {
public:
    struct Term {
        std::shared_ptr<const Symbol> symbol;
        int64_t factor;
    };

    Index(int64_t constant = 0) : constant_(constant), low_(constant), high_(constant) {}

    /// A variable that the kernel has declared, between `low` and `high`, which have 0 between
    /// them.
    static Index named(std::string name, int64_t high, int64_t low = 0);

    friend Index operator+(Index a, const Index& b);
    friend Index operator-(const Index& a, const Index& b) { return a + b * -1; }
    friend Index operator*(Index a, int64_t factor);
    /// These three need operands that are not negative.
    friend Index operator*(const Index& a, const Index& b);
    friend Index operator/(const Index& a, int64_t divisor);
    friend Index operator%(const Index& a, int64_t divisor);

    /// The quotient, of any sign, if the constant and each term are multiples of the divisor.
    std::optional<Index> exactly_over(int64_t divisor) const;

    /// The same value, where a guard or an argument has shown it to be between these bounds.
    Index within(int64_t low, int64_t high) const;

    /// The constant, if the terms add nothing negative to it, or else 0. The rounds of a sweep
    /// often differ only in this, and can then share whatever is made of the rest.
    int64_t start() const { return low_ == constant_ ? constant_ : 0; }

    /// How much it grows with a named variable that stands in no quotient.
    int64_t slope(const Index& variable) const;

    const std::vector<Term>& terms() const { return terms_; }
    int64_t constant() const { return constant_; }
    int64_t low() const { return low_; }
    int64_t high() const { return high_; }

    /// Whether working it out term by term could overflow 32 bits.
    bool is_wide() const;

private:
    static Index of(Symbol symbol);
    static Index quotient(const Index& numerator, int64_t divisor);
    std::string spelling() const;

    std::vector<Term> terms_;
    int64_t constant_, low_, high_;
};

/// A named variable, or a value that is declared where it is first needed.
struct Symbol {
    struct Quotient {
        Index numerator;
        int64_t divisor;
    };
    struct Product {
        Index a, b;
    };
    std::string identity; ///< the name, or a spelling of the value
    int64_t high;         ///< of its magnitude
    std::variant<std::monostate, Quotient, Product> value;
};

} // namespace solfft
