#pragma once

#include "kernel-generator/index.h"

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <unordered_map>

namespace solfft {

/// All of `index < limit` must hold. Conditions that the bounds settle never reach the kernel.
class Condition {
public:
    Condition& below(const Index& index, int64_t limit);
    Condition& require(const Condition& other);
    /// Whether each test of `other` is one of its own, or a laxer form of one.
    bool implies(const Condition& other) const;
    bool is_same_as(const Condition& other) const { return implies(other) && other.implies(*this); }
    /// What is left to test where `known` holds.
    Condition given(const Condition& known) const;
    bool always() const { return !never_ && tests_.empty(); }
    bool never() const { return never_; }
    const std::vector<std::pair<Index, int64_t>>& tests() const { return tests_; }

private:
    std::vector<std::pair<Index, int64_t>> tests_;
    bool never_ = false;
};

/// The body of a function as it is written. It remembers which values each scope has a name for.
class Code {
public:
    using Body = std::function<void()>;

    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        add_line(fmt::format(format, std::forward<Args>(args)...));
    }

    /// `head { body }`.
    void block(std::string_view head, const Body& body);
    void when(const Condition& condition, const Body& body);

    /// A name for an expression that has the same value wherever it is in scope.
    std::string let(std::string_view type, std::string_view prefix, const std::string& expression);
    /// An index whose value is any expression, with bounds as in Index::named.
    Index let_index(const std::string& expression, int64_t high, int64_t low = 0);

    /// "name + constant". Elements that differ only by a constant share the name, and the constant
    /// becomes an instruction's immediate offset.
    std::string text(const Index& index);
    std::string text(const Condition& condition);
    /// "if (condition) " to put before one statement, or nothing if it always holds.
    std::string prefix(const Condition& condition);

    const std::string& source() const { return source_; }

private:
    void add_line(std::string_view text);
    std::string name_of(const Symbol& symbol);
    std::string sum_of_terms(const Index& index);

    std::string source_;
    std::vector<std::unordered_map<std::string, std::string>> scopes_{1};
    int names_ = 0;
};

} // namespace solfft
