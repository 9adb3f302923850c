#pragma once

#include "common/suite.h"

#include <CLI/App.hpp>

#include <functional>
#include <optional>

namespace solfft {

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
CLI::Validator decimal();

/// Throws CLI::ValidationError unless an option has a value for each axis.
void expect_one_for_each_axis(const std::string& option, size_t values, const Problem& problem);

/// The options that name a device and one problem or a suite.
class ProblemOptions {
public:
    enum class Kinds { plain, all }; ///< all: convolutions, DCTs and DSTs too

    /// Adds them to `app`, which keeps pointers into this object.
    explicit ProblemOptions(CLI::App& app, Kinds kinds = Kinds::plain);
    ProblemOptions(const ProblemOptions&) = delete;
    ProblemOptions& operator=(const ProblemOptions&) = delete;

    /// Changes a problem that --length gives, before it has a layout.
    using Reshape = std::function<Problem(Problem)>;

    /// After parsing. Throws CLI::ParseError for bad usage and Error for bad input.
    std::vector<NamedProblem> problems(const Reshape& reshape = std::identity()) const;
    /// For open_device.
    const std::string& device() const { return device_; }
    bool is_suite() const { return !suite_.empty(); }

private:
    Problem from_lengths(const Reshape& reshape) const;
    NamedProblem single(const Reshape& reshape) const;
    std::vector<NamedProblem> from_suite() const;

    Kinds kinds_;
    Problem base_;
    std::vector<int64_t> lengths_, istride_, ostride_;
    std::optional<int64_t> batch_, idist_, odist_;
    bool inverse_ = false;
    std::string token_, suite_, device_;
    std::vector<std::string> types_{"c2c"}, groups_;
};

/// Parses the command line, runs `body` and returns the exit status: `body`'s, or 1 after an error,
/// or 2 after bad usage. Errors go to standard error.
int run_program(CLI::App& app, int argc, char** argv, const std::function<int()>& body);

} // namespace solfft
