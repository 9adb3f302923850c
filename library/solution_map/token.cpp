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
constexpr std::array<std::string_view, 3> operation_words{"fwd", "bwd", "conv"};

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

    /// Takes the next word if it is one of `choices`.
    template <size_t count>
    std::optional<size_t> maybe(const std::array<std::string_view, count>& choices) {
        const auto found = done() ? choices.end() : std::ranges::find(choices, words_[next_]);
        if (found == choices.end()) return std::nullopt;
        ++next_;
        return found - choices.begin();
    }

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
        if (const std::optional<size_t> found = maybe(choices)) return *found;
        fail(fmt::to_string(fmt::join(choices, " or ")));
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

/// One word for all the axes, or one for each.
bool read_symmetries(Words& words, std::vector<Dim>& axes) {
    const std::optional<size_t> first = words.maybe(symmetry_words);
    if (!first) return false;
    const std::optional<size_t> second =
        axes.size() > 1 ? words.maybe(symmetry_words) : std::nullopt;
    for (size_t i = 0; i < axes.size(); ++i) {
        size_t word = *first;
        if (second && i > 0) word = i == 1 ? *second : words.one_of(symmetry_words);
        axes[i].symmetry = Symmetry(word + 1);
    }
    return true;
}

void read_kind(Words& words, Problem& problem) {
    const bool real = words.one_of(domain_words) == 1;
    if (!real && words.done()) return;
    if (real && read_symmetries(words, problem.axes)) {
        problem.kind = Kind::r2r;
        return;
    }
    const std::optional<size_t> word = words.maybe(operation_words);
    if (!word) words.fail(real ? "fwd or bwd, conv, or dct1 to dst4" : "fwd or bwd, or conv");
    constexpr std::array complex_kinds{Kind::c2c, Kind::c2c, Kind::complex_convolution};
    constexpr std::array real_kinds{Kind::r2c, Kind::c2r, Kind::real_convolution};
    problem.kind = (real ? real_kinds : complex_kinds).at(*word);
    if (*word == 1) problem.sign = Sign::backward;
}

std::string spelled_symmetries(const std::vector<Dim>& axes) {
    std::vector<std::string_view> words;
    words.reserve(axes.size());
    for (const Dim& axis : axes)
        words.push_back(symmetry_words.at(size_t(axis.symmetry) - 1));
    if (words.empty()) return "_dct2"; // of a single point, they differ only in scale
    if (std::ranges::count(words, words[0]) == std::ssize(words)) words.resize(1);
    return fmt::format("_{}", fmt::join(words, "_"));
}

void read_layout(Words& words, Problem& problem) {
    Dim& loop = problem.loops[0];
    loop.n = words.field("batch")[0];
    const auto in = words.field("istride", problem.axes.size());
    const auto out = words.field("ostride", problem.axes.size());
    for (size_t i = 0; i < problem.axes.size(); ++i) {
        problem.axes[i].in = in[i];
        problem.axes[i].out = out[i];
    }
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
    Problem problem{.loops = {{1}}};
    std::vector<Dim>& axes = problem.axes;
    for (int64_t room = max_points; axes.empty() || words.at_number(); room /= axes.back().n)
        axes.push_back({words.number(1, room, "a length, from 1 up to 2^56 points in all")});

    problem.precision = Precision(words.one_of(precision_words));
    problem.in_place = words.one_of(placement_words) == 1;
    read_kind(words, problem);
    for (Dim& axis : axes)
        axis.taps = is_convolution(problem) ? axis.n : 0;
    problem = packed(problem);

    if (!words.done()) read_layout(words, problem);
    if (!words.done()) words.fail("to end");
    if (batch) problem.loops[0].n = *batch;
    return problem;
}

std::string minimal_token(const Problem& problem) {
    constexpr std::array kind_words{"complex", "real_fwd",     "real_bwd",
                                    "real",    "complex_conv", "real_conv"};
    return fmt::format("{}_{}_{}_{}{}", joined(problem.axes, &Dim::n),
                       precision_words.at(size_t(problem.precision)),
                       placement_words.at(size_t(problem.in_place)),
                       kind_words.at(size_t(problem.kind)),
                       problem.kind == Kind::r2r ? spelled_symmetries(problem.axes) : "");
}

std::string full_token(const Problem& problem) {
    auto loops = problem.loops.size() > 1 ? as_named(problem).loops : problem.loops;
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

Problem as_named(Problem problem) {
    for (std::vector<Dim>* dims : {&problem.axes, &problem.loops})
        for (Dim& dim : *dims)
            dim = {dim.n, dim.in, dim.out, dim.read, dim.written, dim.symmetry};
    problem.orthogonal = problem.correlates = false;
    problem.filter = FilterForm::spectrum;
    problem = canonical(without_functions(std::move(problem)));
    problem.scale = 1;
    return problem;
}

bool is_plain_kind(Kind kind) {
    return kind == Kind::c2c || kind == Kind::r2c || kind == Kind::c2r;
}

bool is_problem_token(std::string_view token) { return starts_with_digit(token); }

bool is_full_token(std::string_view token) {
    return token.find("_batch_") != std::string_view::npos;
}

} // namespace solfft
