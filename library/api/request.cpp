#include "api/request.h"

namespace solfft {
namespace {

void check_rank(const Problem& problem, size_t rank, std::string_view what) {
    if (rank != problem.axes.size())
        throw Error(Status::invalid_argument, "rank is {}, but the description's {} has rank {}",
                    problem.axes.size(), what, rank);
}

/// Gives each axis its entry of a list that is slowest first, unless that is empty.
template <class T>
void set_axes(Problem& problem, T Dim::* member, const std::vector<T>& values,
              std::string_view what) {
    if (!values.empty()) check_rank(problem, values.size(), what);
    for (size_t i = 0; i < values.size(); ++i)
        problem.axes[i].*member = values[values.size() - 1 - i];
}

/// Gives `problem` the description's strides and its further loops.
Problem laid_out(Problem problem, const solfft_description& description) {
    const Problem& given = description.problem;
    problem = packed(std::move(problem));
    if (!given.axes.empty()) {
        check_rank(problem, given.axes.size(), "layout");
        for (size_t i = 0; i < given.axes.size(); ++i) {
            problem.axes[i].in = given.axes[i].in;
            problem.axes[i].out = given.axes[i].out;
        }
        problem.loops[0].in = description.input_distance;
        problem.loops[0].out = description.output_distance;
    }
    problem.loops.insert(problem.loops.end(), given.loops.begin(), given.loops.end());

    const std::vector<int64_t>& distances = description.filter_distances;
    if (distances.size() > problem.loops.size())
        throw Error(Status::invalid_argument,
                    "the description has {} filter distances, but there are {} batch loops",
                    distances.size(), problem.loops.size());
    for (size_t i = 0; i < distances.size(); ++i)
        problem.loops[i].filter = distances[i];
    return problem;
}

/// A setting that the kind has no use for is more likely a mistake than a wish to be ignored.
void check_settings_apply(const Problem& problem, const solfft_description& description) {
    const bool has_filter = description.mode != Mode::circular || !description.taps.empty() ||
                            !description.filter_distances.empty() ||
                            problem.filter != FilterForm::samples;
    if (has_filter && !is_convolution(problem))
        throw Error(Status::invalid_argument,
                    "the description sets a mode or a filter, but the kind is not a convolution");
    if (problem.orthogonal && problem.kind != Kind::r2r)
        throw Error(Status::invalid_argument,
                    "the description sets orthogonal, but the kind is not a DCT or DST");
}

} // namespace

KindMeaning kind_of(solfft_kind kind) {
    using enum Kind;
    using enum Sign;
    using enum Symmetry;
    return meaning_of<KindMeaning>(kind, "kind",
                                   {{c2c},
                                    {c2c, backward},
                                    {r2c},
                                    {c2r, backward},
                                    {r2r, forward, dct1},
                                    {r2r, forward, dct2},
                                    {r2r, forward, dct3},
                                    {r2r, forward, dct4},
                                    {r2r, forward, dst1},
                                    {r2r, forward, dst2},
                                    {r2r, forward, dst3},
                                    {r2r, forward, dst4},
                                    {complex_convolution},
                                    {real_convolution},
                                    {.kind = complex_convolution, .correlates = true},
                                    {.kind = real_convolution, .correlates = true}});
}

Problem requested_problem(solfft_kind kind, solfft_precision precision, solfft_placement placement,
                          int rank, const int64_t* lengths, int64_t batch,
                          const solfft_description& description) {
    using enum Precision;
    const KindMeaning meaning = kind_of(kind);
    Problem problem = description.problem;
    problem.kind = meaning.kind;
    problem.sign = meaning.sign;
    problem.correlates = meaning.correlates;
    problem.precision = meaning_of(precision, "precision", {f32, f64, f16, bf16});
    problem.in_place = meaning_of(placement, "placement", {false, true});
    check_settings_apply(problem, description);
    if (!is_convolution(problem)) problem.filter = Problem().filter;

    problem.axes.clear();
    for (const int64_t n : read_array(lengths, "lengths", rank, "rank"))
        problem.axes.insert(
            problem.axes.begin(),
            {.n = n, .symmetry = meaning.symmetry, .taps = is_convolution(problem) ? n : 0});
    problem.loops = {{non_negative(batch, "batch")}};
    set_axes(problem, &Dim::read, description.input_ranges, "input range");
    set_axes(problem, &Dim::written, description.output_ranges, "output range");
    set_axes(problem, &Dim::symmetry, description.symmetries, "list of kinds");
    set_axes(problem, &Dim::taps, description.taps, "filter");
    return laid_out(with_mode(std::move(problem), description.mode), description);
}

} // namespace solfft
