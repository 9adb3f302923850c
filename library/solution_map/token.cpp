#include "solution_map/token.h"

#include "support/error.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace solfft {
namespace {

constexpr std::array<std::string_view, 4> precision_words{"half", "bf16", "sp", "dp"};
constexpr std::array<std::string_view, 2> placement_words{"op", "ip"};
constexpr std::array<std::string_view, 2> domain_words{"complex", "real"};
constexpr std::array<std::string_view, 2> direction_words{"fwd", "bwd"};

/// Keeps every product of a token's lengths far from overflow.
constexpr int64_t max_points = int64_t{1} << 56;

bool starts_with_digit(std::string_view text) {
    return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

/// The words of a token, taken one at a time.
class Words {
public:
    explicit Words(std::string_view token) : token_(token) {
        boost::split(words_, boost::to_lower_copy(std::string(token), std::locale::classic()),
                     [](char c) { return c == '_'; });
    }

    bool done() const { return next_ == words_.size(); }
    bool at_number() const { return !done() && starts_with_digit(words_[next_]); }

    int64_t number(int64_t least, int64_t most, std::string_view expected) {
        if (!at_number()) fail(expected);
        const std::string& word = words_[next_];
        int64_t value = 0;
        std::from_chars(word.data(), word.data() + word.size(), value);
        if (word != std::to_string(value) || value < least || value > most) fail(expected);
        ++next_;
        return value;
    }

    template <size_t count>
    size_t one_of(const std::array<std::string_view, count>& choices) {
        const auto found = done() ? choices.end() : std::ranges::find(choices, words_[next_]);
        if (found == choices.end()) fail(fmt::to_string(fmt::join(choices, " or ")));
        ++next_;
        return found - choices.begin();
    }

    /// A label and the `count` numbers after it.
    std::vector<int64_t> field(std::string_view label, size_t count = 1) {
        one_of(std::array{label});
        std::vector<int64_t> values(count);
        for (int64_t& value : values)
            value = number(0, max_points, fmt::format("a number for {}", label));
        return values;
    }

    [[noreturn]] void fail(std::string_view expected) const {
        throw Error(Status::invalid_argument,
                    "token {:?} {} where it needs {}; a token looks like 56_336_dp_op_complex or "
                    "100_sp_ip_real_fwd",
                    token_, done() ? "ends" : fmt::format("has {:?}", words_[next_]), expected);
    }

private:
    std::string_view token_;
    std::vector<std::string> words_;
    size_t next_ = 0;
};

void read_layout(Words& words, Problem& problem) {
    Dim& loop = problem.loops[0];
    loop.n = words.field("batch")[0];
    const auto in = words.field("istride", problem.axes.size());
    const auto out = words.field("ostride", problem.axes.size());
    for (size_t i = 0; i < problem.axes.size(); ++i)
        problem.axes[i] = {problem.axes[i].n, in[i], out[i]};
    loop.in = words.field("idist")[0];
    loop.out = words.field("odist")[0];
    // An offset moves a pointer, and a problem has none.
    words.field("ioffset");
    words.field("ooffset");
}

std::string joined(const std::vector<Dim>& axes, int64_t Dim::* member) {
    std::vector<int64_t> values;
    values.reserve(axes.size());
    for (const Dim& axis : axes)
        values.push_back(axis.*member);
    return axes.empty() ? "1" : fmt::to_string(fmt::join(values, "_"));
}

} // namespace

Problem problem_from_token(std::string_view token, std::optional<int64_t> batch) {
    Words words(token);
    std::vector<int64_t> lengths;
    for (int64_t room = max_points; lengths.empty() || words.at_number(); room /= lengths.back())
        lengths.push_back(words.number(1, room, "a length, from 1 up to 2^56 points in all"));

    Problem problem;
    problem.precision = Precision(words.one_of(precision_words));
    problem.in_place = words.one_of(placement_words) == 1;
    const bool real = words.one_of(domain_words) == 1;
    if ((real || !words.done()) && words.one_of(direction_words) == 1)
        problem.sign = Sign::backward;
    if (real) problem.kind = problem.sign == Sign::forward ? Kind::r2c : Kind::c2r;
    problem = packed(problem, lengths, 1);

    if (!words.done()) read_layout(words, problem);
    if (!words.done()) words.fail("to end");
    if (batch) problem.loops[0].n = *batch;
    return problem;
}

std::string minimal_token(const Problem& problem) {
    constexpr std::array kind_words{"complex", "real_fwd", "real_bwd"};
    return fmt::format(
        "{}_{}_{}_{}", joined(problem.axes, &Dim::n), precision_words.at(size_t(problem.precision)),
        placement_words.at(size_t(problem.in_place)), kind_words.at(size_t(problem.kind)));
}

std::string full_token(const Problem& problem) {
    auto loops = problem.loops.size() > 1 ? canonical(problem).loops : problem.loops;
    if (loops.size() > 1)
        throw Error(Status::unsupported, "a token has one batch loop, but this {} problem has {}",
                    minimal_token(problem), loops.size());
    if (loops.empty())
        loops = {{1, span_bytes(problem, Side::input) / element_bytes(problem, Side::input),
                  span_bytes(problem, Side::output) / element_bytes(problem, Side::output)}};

    std::string token = minimal_token(problem);
    if (problem.kind == Kind::c2c) token += problem.sign == Sign::forward ? "_fwd" : "_bwd";
    return fmt::format("{}_batch_{}_istride_{}_ostride_{}_idist_{}_odist_{}_ioffset_0_ooffset_0",
                       token, loops[0].n, joined(problem.axes, &Dim::in),
                       joined(problem.axes, &Dim::out), loops[0].in, loops[0].out);
}

bool is_problem_token(std::string_view token) { return starts_with_digit(token); }

bool is_full_token(std::string_view token) {
    return token.find("_batch_") != std::string_view::npos;
}

} // namespace solfft
