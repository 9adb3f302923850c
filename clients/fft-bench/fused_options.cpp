#include "fft-bench/fused_options.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

/// Packs the filter, and leaves the other arrays as they are.
void lay_out_filter(Problem& problem, bool per_batch) {
    const Problem dense = packed(problem);
    for (size_t i = 0; i < problem.axes.size(); ++i)
        problem.axes[i].filter = dense.axes[i].filter;
    if (!per_batch) return;
    validate(problem); // or its size might overflow
    problem.loops[0].filter = filter_bytes(problem) / filter_element_bytes(problem);
}

/// Slowest axis first, such as "all x 100 from 3".
std::string describe_ranges(const Problem& problem, Range Dim::* side) {
    if (std::ranges::count(problem.axes, Range{}, side) == std::ssize(problem.axes)) return {};
    std::vector<std::string> words;
    for (const Dim& axis : problem.axes) {
        const auto [first, count] = axis.*side;
        words.insert(words.begin(), count == 0 ? "all" : fmt::format("{} from {}", count, first));
    }
    return fmt::format("{} {}", side == &Dim::read ? "input" : "output", fmt::join(words, " by "));
}

} // namespace

FusedOptions::FusedOptions(CLI::App& app) : app_(app) {
    const auto add_lengths = [&](const char* name, auto& values, const char* help) {
        return app.add_option(name, values, help)->transform(decimal())->needs("--length");
    };
    add_lengths("--icount", read_.counts,
                "The input holds this many of each axis; the rest is zero");
    add_lengths("--ifirst", read_.firsts, "The first of them. Default: 0")->needs("--icount");
    add_lengths("--ocount", written_.counts, "The output holds this many of each axis");
    add_lengths("--ofirst", written_.firsts, "The first of them. Default: 0")->needs("--ocount");
    app.add_flag("--orthogonal", orthogonal_, "A DCT or DST weighs its end points by sqrt(2)");

    add_choice(app, "--mode", mode_,
               {{"circular", Mode::circular},
                {"full", Mode::full},
                {"same", Mode::same},
                {"valid", Mode::valid}},
               "Of a convolution. Default: circular. The others are linear, as in SciPy")
        ->needs("--length");
    add_lengths("--filter-length", taps_, "The filter's samples on each axis. Default: --length");
    add_choice(app, "--filter-form", form_,
               {{"spectrum", FilterForm::spectrum},
                {"real-spectrum", FilterForm::real_spectrum},
                {"samples", FilterForm::samples}},
               "Default: spectrum");
    app.add_flag("--filter-per-batch", filter_per_batch_, "A filter for each transform");
}

Problem FusedOptions::with_ranges(Problem problem) const {
    const auto for_each_axis = [&](const char* option, const std::vector<int64_t>& values,
                                   int64_t least, const auto& member) {
        if (values.empty()) return;
        expect_one_for_each_axis(option, values.size(), problem);
        if (std::ranges::min(values) < least)
            throw CLI::ValidationError(option, fmt::format("must be at least {}", least));
        for (size_t i = 0; i < values.size(); ++i)
            member(problem.axes[i]) = values[values.size() - 1 - i];
    };
    for_each_axis("--icount", read_.counts, 1, [](Dim& d) -> auto& { return d.read.count; });
    for_each_axis("--ifirst", read_.firsts, INT64_MIN,
                  [](Dim& d) -> auto& { return d.read.first; });
    for_each_axis("--ocount", written_.counts, 1, [](Dim& d) -> auto& { return d.written.count; });
    for_each_axis("--ofirst", written_.firsts, INT64_MIN,
                  [](Dim& d) -> auto& { return d.written.first; });
    if (!is_convolution(problem)) return problem;
    for_each_axis("--filter-length", taps_, 1, [](Dim& d) -> auto& { return d.taps; });
    return with_mode(problem, mode_);
}

void FusedOptions::check_that_they_apply(const std::vector<NamedProblem>& problems) const {
    const auto check = [&](const char* option, bool (*applies)(const Problem&), const char* kind) {
        if (app_.count(option) > 0 &&
            std::ranges::none_of(problems, applies, &NamedProblem::problem))
            throw CLI::ValidationError(option, fmt::format("is only for {}", kind));
    };
    for (const char* option : {"--mode", "--filter-length", "--filter-form", "--filter-per-batch"})
        check(option, is_convolution, "a convolution or a correlation");
    check("--orthogonal", [](const Problem& p) { return p.kind == Kind::r2r; }, "a DCT or DST");
}

std::vector<NamedProblem> FusedOptions::problems(const ProblemOptions& named) const {
    std::vector<NamedProblem> problems =
        named.problems(std::bind_front(&FusedOptions::with_ranges, this));
    check_that_they_apply(problems);
    for (NamedProblem& one : problems) {
        Problem& problem = one.problem;
        problem.orthogonal = orthogonal_ && problem.kind == Kind::r2r;
        if (!is_convolution(problem)) continue;
        problem.filter = form_;
        lay_out_filter(problem, filter_per_batch_);
    }
    return problems;
}

std::string describe_fused(const Problem& problem) {
    const auto when = [](bool holds, const char* text) { return std::string(holds ? text : ""); };
    std::vector<std::string> parts{
        when(problem.correlates, "correlation"),
        when(problem.filter == FilterForm::samples, "filter as samples"),
        when(problem.filter == FilterForm::real_spectrum, "filter as a real spectrum"),
        when(problem.loops[0].filter != 0, "a filter for each transform"),
        when(problem.orthogonal, "orthogonal"),
        describe_ranges(problem, &Dim::read),
        describe_ranges(problem, &Dim::written),
        when(!problem.load_function.empty(), "load function"),
        when(!problem.store_function.empty(), "store function")};
    std::erase(parts, "");
    return fmt::to_string(fmt::join(parts, ", "));
}

} // namespace solfft
