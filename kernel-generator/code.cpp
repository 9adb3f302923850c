#include "kernel-generator/code.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {

Condition& Condition::below(const Index& index, int64_t limit) {
    if (index.low() >= limit)
        never_ = true;
    else if (index.high() >= limit)
        tests_.emplace_back(index, limit);
    return *this;
}

Condition& Condition::require(const Condition& other) {
    never_ = never_ || other.never_;
    for (const auto& [index, limit] : other.tests_)
        below(index, limit);
    return *this;
}

bool Condition::implies(const Condition& other) const {
    const auto is_implied = [&](const auto& theirs) {
        return std::ranges::any_of(tests_, [&](const auto& mine) {
            const Index gap = theirs.first - mine.first;
            return gap.terms().empty() && mine.second + gap.constant() <= theirs.second;
        });
    };
    return never_ || (!other.never_ && std::ranges::all_of(other.tests_, is_implied));
}

Condition Condition::given(const Condition& known) const {
    Condition rest = *this;
    std::erase_if(rest.tests_, [&](const auto& test) {
        return known.implies(Condition().below(test.first, test.second));
    });
    return rest;
}

void Code::add_line(std::string_view text) {
    if (!text.empty()) source_.append(4 * scopes_.size(), ' ');
    source_ += text;
    source_ += '\n';
}

void Code::block(std::string_view head, const Body& body) {
    line("{}{}{{", head, head.empty() ? "" : " ");
    scopes_.emplace_back();
    body();
    scopes_.pop_back();
    line("}}");
}

void Code::when(const Condition& condition, const Body& body) {
    if (condition.always())
        body();
    else if (!condition.never())
        block(fmt::format("if ({})", text(condition)), body);
}

std::string Code::let(std::string_view type, std::string_view prefix,
                      const std::string& expression) {
    for (const auto& scope : scopes_)
        if (const auto known = scope.find(expression); known != scope.end()) return known->second;
    std::string name = fmt::format("{}{}", prefix, names_++);
    line("const {} {} = {};", type, name, expression);
    scopes_.back().emplace(expression, name);
    return name;
}

Index Code::let_index(const std::string& expression, int64_t high, int64_t low) {
    const bool wide = std::max(high, -low) > INT32_MAX;
    return Index::named(let(wide ? "long long" : "int", "i", expression), high, low);
}

std::string Code::name_of(const Symbol& symbol) {
    if (const auto* product = std::get_if<Symbol::Product>(&symbol.value)) {
        const bool wide = symbol.high > INT32_MAX;
        const std::string left = text(product->a);
        return let(wide ? "long long" : "int", "i",
                   fmt::format("{}({}) * ({})", wide ? "1LL * " : "", left, text(product->b)));
    }
    const auto* quotient = std::get_if<Symbol::Quotient>(&symbol.value);
    if (quotient == nullptr) return symbol.identity;
    const bool wide = quotient->numerator.is_wide();
    // Unsigned, to spare the correction that rounds a negative quotient towards zero.
    return let(wide ? "long long" : "int", "q",
               fmt::format("{}({}) / {}", wide ? "size64" : "unsigned", text(quotient->numerator),
                           quotient->divisor));
}

std::string Code::sum_of_terms(const Index& index) {
    const bool wide = index.is_wide();
    std::string sum;
    for (const auto& [symbol, factor] : index.terms()) {
        if (factor < 0)
            sum += sum.empty() ? "-" : " - ";
        else if (!sum.empty())
            sum += " + ";
        if (wide || std::abs(factor) != 1)
            sum += fmt::format("{}{} * ", std::abs(factor), wide ? "LL" : "");
        sum += name_of(*symbol);
    }
    const bool is_a_name = sum.find_first_of(" -") == std::string::npos;
    return is_a_name ? sum : let(wide ? "long long" : "int", "i", sum);
}

std::string Code::text(const Index& index) {
    if (index.terms().empty()) return std::to_string(index.constant());
    std::string name = sum_of_terms(index);
    if (index.constant() == 0) return name;
    return fmt::format("{} {} {}", name, index.constant() < 0 ? '-' : '+',
                       std::abs(index.constant()));
}

std::string Code::text(const Condition& condition) {
    std::vector<std::string> tests;
    tests.reserve(condition.tests().size());
    for (const auto& [index, limit] : condition.tests())
        tests.push_back(fmt::format("{} < {}", sum_of_terms(index), limit - index.constant()));
    return fmt::format("{}", fmt::join(tests, " && "));
}

std::string Code::prefix(const Condition& condition) {
    return condition.always() ? "" : fmt::format("if ({}) ", text(condition));
}

} // namespace solfft
