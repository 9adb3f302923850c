#pragma once

#include "plan/problem.h"
#include "specification/search_space.h"
#include "specification/settings.h"

#include <filesystem>

namespace solfft {

/// Some problems, and the candidates to try on each. Its names need not be those of an FFT.
struct Section {
    Item heading;             ///< where it starts
    SearchSpace problem_type; ///< the `problem` group, or a ProblemType
    std::vector<Item> sizes;  ///< each `Exact`; all the problem types are taken at each
    SearchSpace space;

    int64_t problem_count() const;
};

/// A file in either notation: groups of parameters, or BenchmarkProblems.
struct Specification {
    Settings settings;
    std::vector<Section> sections;
    std::vector<std::string> warnings;
};

/// Reads JSON or YAML. Throws Status::bad_file with `name`, the line and what is wrong.
Specification read_specification(std::string_view text, const std::string& name);

Specification read_specification_file(const std::filesystem::path& file);

/// The valid problems of a section. Throws Status::bad_file if it describes GEMM or anything else
/// that is no FFT, or has a name or a value that means nothing to the tuner.
std::vector<Problem> fft_problems(const Section& section);

} // namespace solfft
