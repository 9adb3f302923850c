#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): the library's name
class App;
} // namespace CLI

namespace solfft {

/// A command's part of the command line. It spares most commands the cost of compiling CLI11.
/// A name without dashes is positional. The values must live until the command has run.
class Arguments {
public:
    explicit Arguments(CLI::App& app) : app_(&app) {}

    void required(const std::string& name, std::string& value, const std::string& help);
    void required(const std::string& name, std::vector<std::string>& values,
                  const std::string& help);
    void optional(const std::string& name, std::string& value, const std::string& help);
    void optional(const std::string& name, std::vector<std::string>& values,
                  const std::string& help);
    /// A whole number from `least` to `most`.
    void optional(const std::string& name, int64_t& value, const std::string& help,
                  int64_t least = 1, int64_t most = INT64_MAX);
    void flag(const std::string& name, bool& value, const std::string& help);

    /// The map that nearly every command starts with.
    void map_file(std::string& value);

    CLI::App& app() const { return *app_; }

private:
    CLI::App* app_;
};

/// Runs once the command line is parsed, and returns the exit status.
using Action = std::function<int()>;

// Each command declares its arguments and returns what to do with them.
Action validate_command(Arguments arguments);
Action list_command(Arguments arguments);
Action show_command(Arguments arguments);
Action emit_command(Arguments arguments);
Action compile_command(Arguments arguments);
Action verify_command(Arguments arguments);
Action precompile_command(Arguments arguments);
Action tune_command(Arguments arguments);
Action space_command(Arguments arguments);
Action merge_command(Arguments arguments);
Action prune_command(Arguments arguments);
Action diff_command(Arguments arguments);
Action convert_command(Arguments arguments);

} // namespace solfft
