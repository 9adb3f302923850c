#include "common/command_line.h"

#include "solution_map/token.h"
#include "support/error.h"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/ranges.h>
#include <malloc.h>

#include <charconv>
#include <map>
#include <set>

namespace solfft {
namespace {

struct Type {
    Kind kind;
    bool correlates = false;
    Symmetry symmetry = Symmetry::none;
};

std::map<std::string, Type> types_among(ProblemOptions::Kinds kinds) {
    std::map<std::string, Type> types{
        {"c2c", {Kind::c2c}}, {"r2c", {Kind::r2c}}, {"c2r", {Kind::c2r}}};
    if (kinds == ProblemOptions::Kinds::plain) return types;
    types.insert({{"convolve", {Kind::complex_convolution}},
                  {"convolve-real", {Kind::real_convolution}},
                  {"correlate", {Kind::complex_convolution, true}},
                  {"correlate-real", {Kind::real_convolution, true}}});
    for (size_t i = 0; i < symmetry_words.size(); ++i)
        types.emplace(symmetry_words[i], Type{Kind::r2r, false, Symmetry(i + 1)});
    return types;
}

/// `words` has one for all the axes, or a DCT or DST for each, slowest first.
void set_type(Problem& problem, const std::vector<std::string>& words) {
    const std::map<std::string, Type> types = types_among(ProblemOptions::Kinds::all);
    if (words.size() > 1) expect_one_for_each_axis("--type", words.size(), problem);
    for (size_t i = 0; i < problem.axes.size(); ++i) {
        const Type& type = types.at(words[words.size() > 1 ? words.size() - 1 - i : 0]);
        if (words.size() > 1 && type.kind != Kind::r2r)
            throw CLI::ValidationError("--type", "only a DCT or DST can be given for each axis");
        problem.kind = type.kind;
        problem.correlates = type.correlates;
        problem.axes[i].symmetry = type.symmetry;
        problem.axes[i].taps = is_convolution(problem) ? problem.axes[i].n : 0;
    }
}

/// Sets one side's strides, which come slowest axis first, and its distance. Without one, each
/// transform follows the one before.
void set_layout(Problem& problem, Side side, const std::vector<int64_t>& strides,
                std::optional<int64_t> distance) {
    int64_t Dim::* const stride = side == Side::input ? &Dim::in : &Dim::out;
    if (!strides.empty()) {
        expect_one_for_each_axis(side == Side::input ? "--istride" : "--ostride", strides.size(),
                                 problem);
        for (size_t i = 0; i < strides.size(); ++i)
            problem.axes[i].*stride = strides[strides.size() - 1 - i];
        std::vector<Extent> dims = extents(problem, side);
        if (problem.in_place && is_real(problem, side) && is_plain_kind(problem.kind))
            dims[0].n = 2 * (dims[0].n / 2 + 1);
        int64_t& follow = problem.loops[0].*stride = 0;
        for (size_t i = 0; i < strides.size(); ++i)
            if (int64_t reach = 0; !__builtin_mul_overflow(dims[i].n, dims[i].stride, &reach))
                follow = std::max(follow, reach); // validate() refuses one that overflows
    }
    if (distance) problem.loops[0].*stride = *distance;
}

std::string token_of(const Problem& problem) {
    const std::string minimal = minimal_token(problem);
    const bool is_plain =
        packed(problem) == problem && problem_from_token(minimal).sign == problem.sign;
    return is_plain ? minimal : full_token(problem);
}

} // namespace

CLI::Validator decimal() {
    const auto respell = [](std::string& text) {
        int64_t value = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc{} || *end != '\0') return text + " is not a whole number in 64 bits";
        text = std::to_string(value);
        return std::string();
    };
    return {respell, ""};
}

void expect_one_for_each_axis(const std::string& option, size_t values, const Problem& problem) {
    if (values != problem.axes.size())
        throw CLI::ValidationError(
            option, fmt::format("has {} values, but --length has {}", values, problem.axes.size()));
}

ProblemOptions::ProblemOptions(CLI::App& app, Kinds kinds) : kinds_(kinds) {
    std::vector<std::string> types;
    for (const auto& [word, type] : types_among(kinds))
        types.push_back(word);
    const auto add_number = [&](const char* name, auto& value, const char* help) {
        return app.add_option(name, value, help)->transform(decimal());
    };
    auto* length = add_number("--length", lengths_, "Lengths, slowest axis first");
    for (CLI::Option* option : {
             add_choice(app, "--precision", base_.precision,
                        {{"half", Precision::f16},
                         {"bfloat16", Precision::bf16},
                         {"single", Precision::f32},
                         {"double", Precision::f64}},
                        "Default: single"),
             app.add_option("--type", types_, "Default: c2c. A real transform halves the last axis")
                 ->transform(CLI::IsMember(types, CLI::ignore_case)),
             app.add_flag("--inverse", inverse_, "Backward, as c2r always is"),
             app.add_flag("--in-place", base_.in_place, "Real rows are padded to 2(N/2+1)"),
             add_number("--istride", istride_, "Input strides in elements, ordered as --length"),
             add_number("--ostride", ostride_, "Output strides. Default for both: packed"),
             add_number("--idist", idist_, "Elements from one input to the next"),
             add_number("--odist", odist_, "Elements from one output to the next"),
         })
        option->needs(length);
    auto* count = add_number("--batch", batch_, "Number of transforms. Default: 1");
    auto* token =
        app.add_option("--token", token_, "The problem as a map token, fastest axis first")
            ->excludes(length);
    auto* suite = app.add_option("--suite", suite_, "A file with lines of: group token batch")
                      ->excludes(length, token, count);
    app.add_option("--group", groups_, "Only these groups of the suite")
        ->transform(CLI::detail::to_lower)
        ->needs(suite);
    app.add_option(
           "--device", device_,
           "auto, hip, cuda, cpu or emulator, with an optional :INDEX. Default: SOLFFT_DEVICE, "
           "or the first that works")
        ->transform(CLI::detail::to_lower);
}

Problem ProblemOptions::from_lengths(const Reshape& reshape) const {
    Problem problem = packed(base_, {lengths_.rbegin(), lengths_.rend()}, batch_.value_or(1));
    set_type(problem, types_);
    if (inverse_ && !is_plain_kind(problem.kind))
        throw CLI::ValidationError("--inverse",
                                   "is not for a convolution, DCT or DST; dct2 and dct3 "
                                   "undo each other, as do dst2 and dst3");
    problem.sign = inverse_ || problem.kind == Kind::c2r ? Sign::backward : Sign::forward;
    problem = packed(reshape(problem));
    set_layout(problem, Side::input, istride_, idist_);
    set_layout(problem, Side::output, ostride_, odist_);
    return problem;
}

std::vector<NamedProblem> ProblemOptions::from_suite() const {
    std::vector<NamedProblem> problems = read_suite(suite_);
    std::set<std::string> present;
    for (const NamedProblem& named : problems)
        present.insert(named.group);
    for (const std::string& group : groups_)
        if (!present.contains(group))
            throw Error(Status::invalid_argument, "--group: {} has no group '{}'; it has {}",
                        suite_, group, fmt::join(present, ", "));
    std::erase_if(problems, [&](const NamedProblem& named) {
        return !groups_.empty() && std::ranges::count(groups_, named.group) == 0;
    });
    return problems;
}

NamedProblem ProblemOptions::single(const Reshape& reshape) const {
    if (lengths_.empty() && token_.empty())
        throw CLI::RequiredError("--length, --token or --suite");
    const Problem problem =
        token_.empty() ? from_lengths(reshape) : problem_from_token(token_, batch_);
    validate(problem);
    return {.token = token_of(problem), .problem = problem};
}

std::vector<NamedProblem> ProblemOptions::problems(const Reshape& reshape) const {
    std::vector<NamedProblem> problems = is_suite() ? from_suite() : std::vector{single(reshape)};
    for (const NamedProblem& named : problems)
        if (kinds_ == Kinds::plain && !is_plain_kind(named.problem.kind))
            throw Error(
                Status::unsupported,
                "{} is a convolution, DCT or DST, but this program does only c2c, r2c and c2r",
                named.token);
    return problems;
}

int run_program(CLI::App& app, int argc, char** argv, const std::function<int()>& body) {
    // Checks free and allocate gigabytes over and over. Keeping them spares the page faults.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    try {
        app.parse(argc, argv);
        return body();
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        fmt::print(stderr, "{}: {}\n", app.get_name(), error.what());
        return 1;
    }
}

} // namespace solfft
