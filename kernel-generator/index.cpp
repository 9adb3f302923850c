#include "kernel-generator/index.h"

#include <algorithm>
#include <cstdlib>

namespace solfft {

Index Index::of(Symbol symbol) {
    Index result;
    result.high_ = symbol.high;
    result.terms_.push_back({std::make_shared<Symbol>(std::move(symbol)), 1});
    return result;
}

Index Index::named(std::string name, int64_t high, int64_t low) {
    if (low == high) return {};
    Index result = of({std::move(name), std::max(high, -low)});
    result.low_ = low;
    result.high_ = high;
    return result;
}

std::string Index::spelling() const {
    std::string text = "(" + std::to_string(constant_);
    for (const Term& term : terms_)
        text += "+" + std::to_string(term.factor) + "*" + term.symbol->identity;
    return text + ")";
}

Index operator+(Index a, const Index& b) {
    for (const Index::Term& term : b.terms_) {
        const auto same = std::ranges::find_if(a.terms_, [&](const Index::Term& other) {
            return other.symbol->identity == term.symbol->identity;
        });
        if (same == a.terms_.end())
            a.terms_.push_back(term);
        else if (same->factor += term.factor; same->factor == 0)
            a.terms_.erase(same);
    }
    a.constant_ += b.constant_;
    a.low_ += b.low_;
    a.high_ += b.high_;
    return a.terms_.empty() ? Index(a.constant_) : a;
}

Index operator*(Index a, int64_t factor) {
    if (factor == 0) return {};
    for (Index::Term& term : a.terms_)
        term.factor *= factor;
    a.constant_ *= factor;
    a.low_ *= factor;
    a.high_ *= factor;
    if (factor < 0) std::swap(a.low_, a.high_);
    return a;
}

Index operator*(const Index& a, const Index& b) {
    if (a.terms_.empty()) return b * a.constant_;
    if (b.terms_.empty()) return a * b.constant_;
    return Index::of({a.spelling() + "*" + b.spelling(), a.high_ * b.high_, Symbol::Product{a, b}});
}

Index Index::quotient(const Index& numerator, int64_t divisor) {
    if (numerator.low_ / divisor == numerator.high_ / divisor) return numerator.low_ / divisor;
    return of({numerator.spelling() + "/" + std::to_string(divisor), numerator.high_ / divisor,
               Symbol::Quotient{numerator, divisor}});
}

Index operator/(const Index& a, int64_t divisor) {
    if (divisor == 1) return a;
    const int64_t low = std::max<int64_t>(a.low_, 0) / divisor;
    const int64_t high = a.high_ / divisor;
    if (low == high) return low;

    // Take out what divides exactly. Rounds of a sweep then share the division of what is left.
    if (a.constant_ < 0) return Index::quotient(a, divisor).within(low, high);
    Index exact = a.constant_ / divisor;
    Index rest = a.constant_ % divisor;
    for (const auto& [symbol, factor] : a.terms_) {
        Index alone;
        alone.terms_.push_back({symbol, 1});
        alone.high_ = symbol->high;
        if (factor % divisor == 0)
            exact = exact + alone * (factor / divisor);
        else
            rest = rest + alone * factor;
    }
    if (rest.low_ < 0) return Index::quotient(a, divisor).within(low, high);
    return (exact + Index::quotient(rest, divisor)).within(low, high);
}

Index operator%(const Index& a, int64_t divisor) {
    return (a - a / divisor * divisor).within(0, divisor - 1);
}

std::optional<Index> Index::exactly_over(int64_t divisor) const {
    if (constant_ % divisor != 0) return std::nullopt;
    Index result = *this;
    for (Term& term : result.terms_) {
        if (term.factor % divisor != 0) return std::nullopt;
        term.factor /= divisor;
    }
    result.constant_ /= divisor;
    result.low_ /= divisor;
    result.high_ /= divisor;
    return result;
}

Index Index::within(int64_t low, int64_t high) const {
    if (terms_.empty()) return *this;
    Index result = *this;
    result.low_ = std::max(low_, low);
    result.high_ = std::min(high_, high);
    return result.low_ == result.high_ ? Index(result.low_) : result;
}

int64_t Index::slope(const Index& variable) const {
    for (const Term& term : terms_)
        if (!variable.terms_.empty() &&
            term.symbol->identity == variable.terms_[0].symbol->identity)
            return term.factor;
    return 0;
}

bool Index::is_wide() const {
    int64_t magnitude = std::abs(constant_);
    for (const Term& term : terms_)
        magnitude += std::abs(term.factor) * term.symbol->high;
    return magnitude > INT32_MAX;
}

} // namespace solfft
