#include "common/command_line.h"

#include "solution_map/token.h"
#include "support/error.h"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/ranges.h>
#include <malloc.h>

#include <charconv>
#include <set>

namespace solfft {
namespace {

/// Sets `value` from one of several words, in any letter case.
template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Value& value,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const std::string& help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& choice : choices)
        words.push_back(choice.first);
    const auto set = [&value, choices](const std::string& word) {
        value = std::ranges::find(choices, word, &std::pair<std::string, Value>::first)->second;
    };
    return app.add_option_function<std::string>(name, set, help)
        ->transform(CLI::IsMember(words, CLI::ignore_case));
}

/// CLI11 alone would read 0100 as octal, and a number past 64 bits as the largest that fits.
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

/// Sets one side's strides, which come slowest axis first, and its distance. Without one, each
/// transform follows the one before.
void set_layout(Problem& problem, Side side, const std::vector<int64_t>& strides,
                std::optional<int64_t> distance) {
    int64_t Dim::* const stride = side == Side::input ? &Dim::in : &Dim::out;
    if (!strides.empty()) {
        if (strides.size() != problem.axes.size())
            throw CLI::ValidationError(side == Side::input ? "--istride" : "--ostride",
                                       fmt::format("has {} values, but --length has {}",
                                                   strides.size(), problem.axes.size()));
        for (size_t i = 0; i < strides.size(); ++i)
            problem.axes[i].*stride = strides[strides.size() - 1 - i];
        std::vector<Extent> dims = extents(problem, side);
        if (problem.in_place && is_real(problem, side)) dims[0].n = 2 * (dims[0].n / 2 + 1);
        int64_t& follow = problem.loops[0].*stride = 0;
        for (size_t i = 0; i < strides.size(); ++i)
            if (int64_t reach = 0; !__builtin_mul_overflow(dims[i].n, dims[i].stride, &reach))
                follow = std::max(follow, reach); // validate() refuses one that overflows
    }
    if (distance) problem.loops[0].*stride = *distance;
}

std::string token_of(const Problem& problem) {
    const std::string minimal = minimal_token(problem);
    const Problem plain = problem_from_token(minimal, batch(problem));
    const bool is_plain =
        plain.axes == problem.axes && plain.loops == problem.loops && plain.sign == problem.sign;
    return is_plain ? minimal : full_token(problem);
}

} // namespace

ProblemOptions::ProblemOptions(CLI::App& app) {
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
             add_choice(app, "--type", base_.kind,
                        {{"c2c", Kind::c2c}, {"r2c", Kind::r2c}, {"c2r", Kind::c2r}},
                        "Default: c2c. A real transform halves the last axis"),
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

Problem ProblemOptions::from_lengths() const {
    Problem problem = base_;
    problem.sign = inverse_ || problem.kind == Kind::c2r ? Sign::backward : Sign::forward;
    problem = packed(problem, {lengths_.rbegin(), lengths_.rend()}, batch_.value_or(1));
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

std::vector<NamedProblem> ProblemOptions::problems() const {
    if (is_suite()) return from_suite();
    if (lengths_.empty() && token_.empty())
        throw CLI::RequiredError("--length, --token or --suite");
    const Problem problem = token_.empty() ? from_lengths() : problem_from_token(token_, batch_);
    validate(problem);
    return {{.token = token_of(problem), .problem = problem}};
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
