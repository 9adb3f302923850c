#include "command.h"
#include "selection.h"
#include "solution_map/token.h"
#include "specification/specification.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

/// 11,340,000, whatever the locale.
std::string with_commas(int64_t count) {
    std::string digits = std::to_string(count);
    for (auto at = std::ssize(digits) - 3; at > 0; at -= 3)
        digits.insert(at, ",");
    return digits;
}

void print_parameters(std::string_view title, const SearchSpace& space) {
    if (space.parameters().empty()) return;
    size_t width = 0;
    for (const Parameter& parameter : space.parameters())
        width = std::max(width, parameter.heading().name.size());
    fmt::print("  {}\n", title);
    for (const Parameter& parameter : space.parameters())
        fmt::print("    {:<{}} {:>4}  {}\n", parameter.heading().name, width,
                   with_commas(parameter.size()), parameter.describe_values());
}

/// As the tuner takes them or, if it cannot, as the file has them.
void print_problems(const Section& section) {
    try {
        const std::vector<Problem> problems = fft_problems(section);
        fmt::print("  problems\n");
        for (const Problem& problem : problems)
            fmt::print("    {} x {}{}\n", minimal_token(problem), batch(problem),
                       problem.kind == Kind::c2c && problem.sign == Sign::backward ? ", inverse"
                                                                                   : "");
    } catch (const Error& error) {
        print_parameters("problem type", section.problem_type);
        if (!section.sizes.empty()) fmt::print("  problem sizes\n");
        for (const Item& size : section.sizes)
            fmt::print("    {}\n", describe(size));
        std::fflush(stdout);
        fmt::print(stderr, "warning: {}\n", error.what());
    }
}

int print_space(const std::string& file) {
    const Specification specification = read_specification_file(file);
    for (const std::string& warning : specification.warnings)
        fmt::print(stderr, "warning: {}\n", warning);
    if (const auto& archs = specification.settings.skipped_archs; !archs.empty())
        fmt::print("not for {}\n", fmt::join(archs, ", "));
    for (int number = 0; const Section& section : specification.sections) {
        fmt::print("section {}: {}, {} candidate{}\n", ++number,
                   counted(section.problem_count(), "problem"), with_commas(section.space.size()),
                   section.space.size() == 1 ? "" : "s");
        print_parameters("parameters", section.space);
        print_problems(section);
    }
    return 0;
}

} // namespace

Action space_command(Arguments arguments) {
    const auto file = std::make_shared<std::string>();
    arguments.required("FILE", *file, "A specification, in JSON or YAML");
    return [file] { return print_space(*file); };
}

} // namespace solfft
