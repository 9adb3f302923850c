#include "specification/choices.h"
#include "specification/names.h"
#include "specification/specification.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <fstream>

namespace solfft {
namespace {

namespace limits = specification_limits;
using Warnings = std::vector<std::string>;

constexpr std::array<std::string_view, 3> top_names{"GlobalParameters", "TestParameters",
                                                    "BenchmarkProblems"};
constexpr std::array<std::string_view, 4> step_names{"BenchmarkCommonParameters", "ForkParameters",
                                                     "BenchmarkFinalParameters", "ProblemSizes"};

bool is_among(const Item& item, std::span<const std::string_view> names) {
    return std::ranges::count(names, plain_name(item.name), plain_name) > 0;
}

std::vector<Item> members_of(const Item& parent, std::string_view key) {
    const Item* found = parent.find(key);
    return found != nullptr ? found->members() : std::vector<Item>();
}

Section section_at(const Item& item) { return {.heading = {.file = item.file, .line = item.line}}; }

/// The notation of groups. Their names are free, except `problem` and those that pick kernels.
Section read_groups(const Item& document, Warnings& warnings) {
    Section section = section_at(document);
    for (const Item& group : document.items) {
        if (is_among(group, top_names)) continue;
        if (group.form == Item::Form::scalar || !suggestion(group.name, top_names).empty()) {
            ignore(group, top_names, warnings);
            continue;
        }
        const bool is_problem =
            same_name(group.name, "problem") || same_name(group.name, "problems");
        for (Item& definition : group.members()) {
            if (picks_kernels(group.name)) definition.name = group.name + '.' + definition.name;
            (is_problem ? section.problem_type : section.space).add({definition, warnings});
        }
    }
    if (section.space.parameters().empty() && section.problem_type.parameters().empty())
        document.fail("there is neither a group of parameters nor BenchmarkProblems" +
                      (warnings.empty() ? "" : " (" + warnings.back() + ')'));
    return section;
}

void read_sizes(const Item& sizes, Section& section, Warnings& warnings) {
    for (Item& size : sizes.members())
        if (same_name(size.name, "Exact"))
            section.sizes.push_back(std::move(size));
        else
            ignore(size, std::array<std::string_view, 1>{"Exact"}, warnings);
}

/// What follows a ProblemType in the notation of BenchmarkProblems.
Section read_size_group(const Item& group, Warnings& warnings) {
    if (group.form != Item::Form::map) group.must_be("ForkParameters and problem sizes");
    Section section = section_at(group);
    for (const Item& step : group.items)
        if (!is_among(step, step_names)) ignore(step, step_names, warnings);

    SearchSpace forks;
    for (const Item& definition : members_of(group, "ForkParameters"))
        forks.add({definition, warnings});
    for (const Item& definition : members_of(group, "BenchmarkCommonParameters")) {
        const auto overrides = [&](const Parameter& fork) {
            return same_name(fork.heading().name, definition.name);
        };
        if (std::ranges::none_of(forks.parameters(), overrides))
            section.space.add({definition, warnings});
        else
            warnings.push_back(definition.sentence(
                fmt::format("{} is ignored here, since ForkParameters has it", definition.name)));
    }
    for (const Parameter& fork : forks.parameters())
        section.space.add(fork);

    if (const Item* sizes = group.find("ProblemSizes")) read_sizes(*sizes, section, warnings);
    for (const Item& last : members_of(group, "BenchmarkFinalParameters"))
        if (same_name(last.name, "ProblemSizes"))
            read_sizes(last, section, warnings);
        else
            ignore(last, step_names, warnings);
    return section;
}

std::vector<Section> read_benchmarks(const Item& benchmarks, Warnings& warnings) {
    std::vector<Section> sections;
    for (const Item& benchmark : benchmarks.elements()) {
        const std::span<const Item> parts = benchmark.elements();
        if (parts.size() < 2)
            benchmark.must_be("a list of a problem type and then its parameters and sizes");
        SearchSpace type;
        for (const Item& value : parts[0].members())
            type.add(Parameter(value));
        for (const Item& group : parts.subspan(1)) {
            if (sections.size() == limits::sections)
                group.fail(fmt::format("there are more than {} sections", limits::sections));
            sections.emplace_back(read_size_group(group, warnings)).problem_type = type;
        }
    }
    if (sections.empty()) benchmarks.must_be("at least one problem");
    return sections;
}

void check_problem_count(const std::vector<Section>& sections) {
    int64_t count = 0;
    for (const Section& section : sections)
        if (count += section.problem_count(); count > limits::problems)
            section.heading.fail(
                fmt::format("there are {} problems, but the limit is {}", count, limits::problems));
}

} // namespace

int64_t Section::problem_count() const {
    return problem_type.size() * std::max<int64_t>(1, std::ssize(sizes));
}

Specification read_specification(std::string_view text, const std::string& name) {
    Specification result;
    const Item document = parse_document(text, name, result.warnings);
    if (document.form != Item::Form::map)
        document.must_be("groups of parameters, or BenchmarkProblems");
    result.settings = read_settings(document, result.warnings);
    if (const Item* benchmarks = document.find("BenchmarkProblems")) {
        result.sections = read_benchmarks(*benchmarks, result.warnings);
        for (const Item& item : document.items)
            if (!is_among(item, top_names)) ignore(item, top_names, result.warnings);
    } else {
        result.sections.push_back(read_groups(document, result.warnings));
    }
    check_problem_count(result.sections);
    return result;
}

Specification read_specification_file(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    std::string text(limits::file_bytes + 1, '\0');
    stream.read(text.data(), std::ssize(text));
    if (!stream && !stream.eof())
        throw Error(Status::bad_file, "{}: cannot be read: {}", file.string(),
                    std::generic_category().message(errno));
    text.resize(stream.gcount());
    return read_specification(text, file.string());
}

} // namespace solfft
