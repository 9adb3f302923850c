#include "solution_map/fields.h"
#include "solution_map/token.h"
#include "specification/choices.h"
#include "specification/names.h"
#include "specification/specification.h"
#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr std::array<std::string_view, 9> problem_names{"length",    "token",    "batch",
                                                        "precision", "DataType", "type",
                                                        "inverse",   "in_place", "OperationType"};
constexpr size_t max_lengths = 64;

/// Names that only a matrix product has.
constexpr std::array<std::string_view, 8> gemm_names{"layout_a",   "datatype_a",       "tile_m",
                                                     "warp_m",     "TransposeA",       "DepthU",
                                                     "ThreadTile", "MatrixInstruction"};

void refuse_other_operations(const Section& section) {
    const auto refuse = [](const Item& sign, std::string_view operation, std::string_view why) {
        sign.fail(fmt::format("this file describes {}, not an FFT ({}), so it cannot be tuned",
                              operation, why));
    };
    for (const Item& value : section.problem_type[0]) {
        if (!same_name(value.name, "OperationType")) continue;
        if (same_name(value.text, "FFT")) return;
        const bool gemm =
            same_name(value.text, "GEMM") || same_name(value.text, "TensorContraction");
        refuse(value, gemm ? "GEMM" : "another operation",
               fmt::format("OperationType is {:.60}", describe(value)));
    }
    for (const SearchSpace* space : {&section.problem_type, &section.space})
        for (const Parameter& parameter : space->parameters())
            if (const Item& heading = parameter.heading();
                std::ranges::count(gemm_names, plain_name(heading.name), plain_name) > 0)
                refuse(heading, "GEMM", "it has the parameter " + heading.name);
}

Precision precision_named(const Item& item) {
    constexpr std::array<std::string_view, 4> letters{"h", "b", "s", "d"};
    constexpr std::array<std::string_view, 4> widths{"fp16", "bf16", "fp32", "fp64"};
    constexpr std::array<std::string_view, 4> complex_letters{"h", "b", "c", "z"};
    for (const auto& words : {letters, widths, complex_letters})
        if (const auto* found = std::ranges::find(words, plain_name(item.text));
            found != words.end())
            return Precision(found - words.begin());
    return Precision(item.one_of(precision_names));
}

/// A problem's values. A later one replaces an earlier one of the same name.
struct Description {
    std::optional<Item> extent; ///< the length or the token
    std::optional<int64_t> batch;
    std::optional<Precision> precision;
    std::optional<Kind> kind;
    std::optional<bool> inverse, in_place;

    void read(const Item& item) {
        const std::string name = plain_name(item.name);
        if (name == "exact" && item.form == Item::Form::map) {
            for (const Item& member : item.items)
                read(member);
        } else if (name == "exact" || name == "length" || name == "token") {
            if (extent)
                item.fail(fmt::format("{} and {} both give the size", extent->name, item.name));
            extent = item;
        } else if (name == "batch") {
            batch = item.whole_number(1);
        } else if (name == "precision" || name == "datatype") {
            precision = precision_named(item);
        } else if (name == "type") {
            kind = Kind(item.one_of(std::array<std::string_view, 3>{"c2c", "r2c", "c2r"}));
        } else if (name == "inverse") {
            inverse = item.flag();
        } else if (name == "inplace") {
            in_place = item.flag();
        } else if (name == "operationtype") {
            if (!same_name(item.text, "FFT")) item.must_be("FFT");
        } else {
            item.fail(fmt::format("{} does not describe an FFT problem{}", item.name,
                                  advice(item.name, problem_names)));
        }
    }

    Problem applied_to(Problem problem) const {
        problem.precision = precision.value_or(problem.precision);
        problem.kind = kind.value_or(problem.kind);
        problem.in_place = in_place.value_or(problem.in_place);
        if (inverse.value_or(false) || problem.kind == Kind::c2r) problem.sign = Sign::backward;
        return problem;
    }
};

/// Runs `body`, and gives its error the place of `item`.
auto at(const Item& item, const auto& body) {
    try {
        return body();
    } catch (const Error& error) {
        item.fail(error.what());
    }
}

Problem from_token(const Description& description) {
    const Item& token = *description.extent;
    const Problem named =
        at(token, [&] { return problem_from_token(token.text, description.batch); });
    if (!is_plain_kind(named.kind))
        token.fail(fmt::format("{} is a convolution, DCT or DST, which a specification cannot "
                               "describe; tune it with --token or --suite",
                               token.text));
    Problem problem = description.applied_to(named);
    if (minimal_token(problem) != minimal_token(named))
        token.fail(fmt::format("the token {} contradicts the precision, type or in_place that is "
                               "given with it",
                               token.text));
    return problem;
}

Problem from_lengths(const Description& description) {
    const std::span<const Item> given = description.extent->elements();
    if (given.empty() || given.size() > max_lengths)
        description.extent->must_be("a length for each axis, slowest first");
    std::vector<int64_t> lengths(given.size());
    std::ranges::transform(given, lengths.rbegin(),
                           [](const Item& n) { return n.whole_number(1); });
    return packed(description.applied_to({}), lengths, description.batch.value_or(1));
}

Problem problem_from(const Description& description, const Item& heading) {
    if (!description.extent)
        heading.fail(
            "there is no problem to tune; give a length or a token in the group `problem`, "
            "or an Exact in ProblemSizes");
    const Item& extent = *description.extent;
    const bool is_token =
        same_name(extent.name, "token") || extent.text.find('_') != std::string::npos;
    const Problem problem = is_token ? from_token(description) : from_lengths(description);
    at(extent, [&] { validate(problem); });
    return problem;
}

} // namespace

std::vector<Problem> fft_problems(const Section& section) {
    refuse_other_operations(section);
    check_parameters(section.space);
    std::vector<Problem> problems;
    for (int64_t number = 0; number < section.problem_type.size(); ++number) {
        Description type;
        for (const Item& value : section.problem_type[number])
            type.read(value);
        if (section.sizes.empty()) problems.push_back(problem_from(type, section.heading));
        for (const Item& size : section.sizes) {
            Description description = type;
            description.read(size);
            problems.push_back(problem_from(description, size));
        }
    }
    return problems;
}

} // namespace solfft
