#pragma once

#include "common/suite.h"

#include <CLI/App.hpp>

#include <functional>
#include <optional>

namespace solfft {

/// The options that name a device and one problem or a suite.
class ProblemOptions {
public:
    /// Adds them to `app`, which keeps pointers into this object.
    explicit ProblemOptions(CLI::App& app);
    ProblemOptions(const ProblemOptions&) = delete;
    ProblemOptions& operator=(const ProblemOptions&) = delete;

    /// After parsing. Throws CLI::ParseError for bad usage and Error for bad input.
    std::vector<NamedProblem> problems() const;
    /// For open_device.
    const std::string& device() const { return device_; }
    bool is_suite() const { return !suite_.empty(); }

private:
    Problem from_lengths() const;
    std::vector<NamedProblem> from_suite() const;

    Problem base_;
    std::vector<int64_t> lengths_, istride_, ostride_;
    std::optional<int64_t> batch_, idist_, odist_;
    bool inverse_ = false;
    std::string token_, suite_, device_;
    std::vector<std::string> groups_;
};

/// Parses the command line, runs `body` and returns the exit status: `body`'s, or 1 after an error,
/// or 2 after bad usage. Errors go to standard error.
int run_program(CLI::App& app, int argc, char** argv, const std::function<int()>& body);

} // namespace solfft
