#pragma once

#include "plan/plan.h"

#include <gtest/gtest.h>

namespace solfft {

/// A small problem, and a recipe that makes one kind of kernel for it.
struct Example {
    std::string name;
    Problem problem;
    Recipe recipe;
};

inline void PrintTo(const Example& example, std::ostream* out) {
    *out << describe(example.recipe);
} // NOLINT(readability-identifier-naming)

inline Problem shaped(Kind kind, const std::vector<int64_t>& lengths, int64_t batch = 1,
                      Precision precision = Precision::f32, bool in_place = false) {
    return packed({.kind = kind,
                   .sign = kind == Kind::c2r ? Sign::backward : Sign::forward,
                   .precision = precision,
                   .in_place = in_place},
                  lengths, batch);
}

inline Problem shaped(Symmetry symmetry, const std::vector<int64_t>& lengths, int64_t batch) {
    Problem problem = shaped(Kind::r2r, lengths, batch);
    for (Dim& axis : problem.axes)
        axis.symmetry = symmetry;
    return problem;
}

/// Rows of 12, and so many of them.
inline Problem plane(Symmetry along, Symmetry across, int64_t rows) {
    Problem problem = shaped(along, {12, rows}, 3);
    problem.axes[1].symmetry = across;
    return problem;
}

/// A convolution in which each channel has a filter of its own, which the batch shares.
inline Problem with_channels(int64_t length, int64_t channels, int64_t batch) {
    Problem problem = shaped(Kind::complex_convolution, {length}, channels);
    problem.loops[0].filter = length;
    problem.loops.push_back({batch, channels * length, channels * length});
    return problem;
}

/// Each of the batch is convolved with every filter.
inline Problem filter_bank(int64_t length, int64_t filters, int64_t batch) {
    Problem problem = with_channels(length, filters, batch);
    problem.loops[0].in = 0;
    problem.loops[1].in = length;
    return problem;
}

/// A convolution in which each transform has a filter of these samples.
inline Problem with_samples(Problem problem, const std::vector<int64_t>& taps) {
    problem.filter = FilterForm::samples;
    for (size_t i = 0; i < taps.size(); ++i)
        problem.axes[i].taps = taps[i];
    problem = packed(problem);
    problem.loops[0].filter = product(taps);
    return problem;
}

/// The r2c of overlapping frames of several signals, with a hop of a quarter.
inline Problem frames(int64_t length, int64_t count, int64_t signals) {
    Problem problem = shaped(Kind::r2c, {length}, count);
    Dim& hop = problem.loops[0];
    hop.in = length / 4;
    problem.loops.push_back({signals, hop.in * (count + 3), hop.out * count});
    return problem;
}

/// With these ranges along every axis.
inline Problem ranged(Problem problem, Range read, Range written) {
    for (Dim& axis : problem.axes) {
        axis.read = read;
        axis.written = written;
    }
    return packed(problem);
}

/// With functions that only copy, for a real input in single precision. A real output has a fetch.
inline Problem with_functions(Problem problem) {
    problem.load_function = R"(__device__ real load(const void* input, element at, void*) {
        return ((const real*)input)[at.offset];
    })";
    const char* const store_real = R"(
        __device__ real* fetch(void* out, element at, void*) { return (real*)out + at.offset; }
        __device__ void store(void*, element, real x, void*, real* place) { *place = x; })";
    // Part by part, since the array may be aligned only for a real.
    const char* const store_parts =
        R"(__device__ void store(void* out, element at, complex z, void*) {
        ((real*)out)[2 * at.offset] = z.x, ((real*)out)[2 * at.offset + 1] = z.y;
    })";
    problem.store_function = is_real(problem, Side::output) ? store_real : store_parts;
    problem.loaded_bytes = 4;
    problem.stored_bytes = element_bytes(problem, Side::output);
    return problem;
}

/// The same with a fetch for the load too, and with the forms that long functions get.
inline Problem with_long_functions(Problem problem) {
    problem = with_functions(problem);
    problem.load_function = R"(#define SOLFFT_LOAD_LOOPS 1
        __device__ real fetch(const void* in, element at, void*) { return ((const real*)in)[at.offset]; }
        __device__ real load(const void*, element, void*, real x) { return x; })";
    problem.store_function.insert(0, "#define SOLFFT_STORE_APART 1\n");
    return problem;
}

inline Recipe pass(std::vector<AxisTuning> axes, int tile, int threads, Tuning flags = {}) {
    flags.axes = std::move(axes);
    flags.tile = tile;
    flags.threads = threads;
    return Recipe{flags};
}

/// For a plane of a DCT or DST, whose slower axis is then the real one.
inline Recipe columns_first(Recipe recipe) { return {Reorder{{1, 0}}, {std::move(recipe)}}; }

inline AxisTuning joined(std::vector<int> factors) {
    return {.factors = std::move(factors), .joined_mirror = true};
}

/// In a kernel's source, past the character `from`.
inline int64_t occurrences(const Kernel& kernel, std::string_view text, size_t from = 0) {
    int64_t count = 0;
    while ((from = kernel.source.find(text, from + 1)) != std::string::npos)
        ++count;
    return count;
}

inline const Tuning fast{.derived_twiddles = true, .streaming = true, .joined_points = 16};
inline const Tuning staged{.direct_load = false, .direct_store = false};

inline std::vector<Example> fused_examples() {
    using enum Kind;
    const Tuning alone{.derived_twiddles = true, .resident_blocks = 1};
    return {
        {"padded_convolution", ranged(shaped(real_convolution, {24, 20}, 3), {0, 13}, {-5, 11}),
         pass({{{2, 3, 2}}, {{5, 4}}}, 2, 32)},
        {"convolution_ring",
         shaped(real_convolution, {600}, 9),
         {Cut{.split_axis = 0, .split_length = 40, .lag_bytes = 2500},
          {pass({{{4, 5}}}, 4, 32), pass({{{5, 3}}}, 8, 32), pass({{{5, 4}}}, 4, 32)}}},
        {"channels_in_one_launch",
         with_channels(120, 3, 4),
         {Cut{.split_axis = 0, .split_length = 12, .lag_bytes = 1000},
          {pass({{{4, 3}}}, 4, 32), pass({{{5, 2}}}, 8, 32), pass({{{3, 4}}}, 4, 32)}}},
        {"pruned_convolution",
         ranged(shaped(complex_convolution, {20, 12}, 3), {-3, 7}, {2, 9}),
         {Cut{.first = {0}},
          {pass({{{5, 4}}}, 4, 32), pass({{{4, 3}}}, 8, 32), pass({{{5, 4}}}, 4, 32)}}},
        {"cosine", shaped(Symmetry::dct2, {60}, 7), pass({{{5, 6}}}, 4, 32)},
        {"zigzag", shaped(Symmetry::dst2, {1050}, 2), pass({{{7, 5, 15}}}, 1, 32, alone)},
        {"zigzag_odd", shaped(Symmetry::dct2, {315}, 2), pass({{{5, 7, 9}}}, 1, 32, fast)},
        {"zigzag_store", shaped(Symmetry::dct3, {1050}, 2), pass({{{7, 5, 15}}}, 1, 32, alone)},
        {"zigzag_rows", shaped(Symmetry::dst4, {150}, 11), pass({{{15, 5}}}, 3, 32, fast)},
        {"zigzag_odd_rows", shaped(Symmetry::dst3, {45}, 11), pass({{{9, 5}}}, 8, 32, fast)},
        {"zigzag_functions", with_functions(shaped(Symmetry::dst4, {1050}, 2)),
         pass({{{7, 5, 15}}}, 1, 32, alone)},
        {"odd_pitch", ranged(shaped(real_convolution, {120}, 7), {0, 60}, {3, 101}),
         pass({{{6, 10}}}, 4, 32, fast)},
        {"staged_cosine", shaped(Symmetry::dct2, {25}, 21),
         pass({{{25}}}, 16, 64, {.direct_load = false, .direct_store = false})},
        {"staged_pairs", shaped(Symmetry::dst3, {14, 6}, 21),
         pass({{{7}}, {{6}}}, 4, 64, {.direct_load = false, .direct_store = false})},
        {"inverse_sine", shaped(Symmetry::dst3, {200}, 3), pass({{{10, 10}}}, 1, 32, fast)},
        {"long_sine",
         shaped(Symmetry::dst3, {600}, 2),
         {Cut{.split_axis = 0, .split_length = 40},
          {pass({{{5, 3}}}, 8, 32), pass({{{4, 5}}}, 4, 32)}}},
        {"cosine_plane", shaped(Symmetry::dct2, {20, 12}, 3),
         pass({{{5, 2}}, {{4, 3}}}, 2, 32, fast)},
        {"odd_extension", plane(Symmetry::dst1, Symmetry::dct2, 6),
         pass({{{13}}, {{3, 2}}}, 2, 32, fast)},
        {"inverse_sine_cube", shaped(Symmetry::dst3, {9, 7, 4}, 3),
         pass({{{3, 3}}, {{4, 4}}, {{4}}}, 2, 32)},
        {"joined_convolution", shaped(real_convolution, {120}, 7),
         pass({joined({3, 4, 5})}, 3, 32, fast)},
        {"joined_cosine_cube", shaped(Symmetry::dct2, {10, 7, 12}, 3),
         pass({joined({5}), joined({7}), joined({4, 3})}, 2, 32, fast)},
        {"reordered_cosine_cube",
         shaped(Symmetry::dct2, {9, 7, 12}, 3),
         {Reorder{{2, 0, 1}}, {pass({joined({2, 3}), joined({9}), {{7}}}, 2, 32, fast)}}},
        {"paired_columns",
         shaped(Symmetry::dst3, {9, 6, 15}, 3),
         {Cut{.first = {0, 1}, .paired_columns = true},
          {pass({{{9}}, {{6}}}, 4, 32), pass({joined({3, 5})}, 8, 32)}}},
        {"two_ended_loads",
         shaped(Symmetry::dct2, {1000}, 9),
         {Cut{.split_axis = 0, .split_length = 40, .lag_bytes = 5000},
          {pass({{{4, 5}}}, 6, 32, fast), pass({{{5, 5}}}, 8, 32, fast)}}},
        {"two_ended_stores",
         shaped(Symmetry::dst3, {945}, 9),
         {Cut{.split_axis = 0, .split_length = 45, .lag_bytes = 5000},
          {pass({{{3, 7}}}, 5, 32, fast), pass({{{9, 5}}}, 8, 32, fast)}}},
        {"functions", with_functions(shaped(r2c, {60}, 9)), pass({{{6, 5}}}, 4, 32)},
        {"long_functions", with_long_functions(shaped(r2c, {60}, 9)), pass({{{6, 5}}}, 8, 32)},
        {"function_rounds", with_functions(shaped(r2c, {600}, 9)),
         pass({{{20, 15}}}, 7, 48, {.resident_blocks = 8})},
    };
}

/// One of each kind. Rounds are ragged and the last tile is partial wherever they can be.
/// Passes that transform their filters too.
inline std::vector<Example> filter_pass_examples() {
    using enum Kind;
    const auto padded = [](const Problem& problem) { return ranged(problem, {0, 13}, {-5, 11}); };
    return {
        {"complex_rows", with_samples(shaped(complex_convolution, {120}, 7), {120}),
         pass({{{6, 5, 4}}}, 3, 32, fast)},
        {"real_rows", with_samples(shaped(real_convolution, {120}, 7), {37}),
         pass({joined({4, 5, 3})}, 3, 32, fast)},
        {"padded_plane", with_samples(padded(shaped(real_convolution, {24, 20}, 3)), {5, 17}),
         pass({{{2, 3, 2}}, {{5, 4}}}, 2, 32)},
        {"staged_rows", with_samples(shaped(real_convolution, {15}, 21), {4}),
         pass({{{15}}}, 8, 32, staged)},
    };
}

inline std::vector<Example> examples() {
    using enum Kind;
    std::vector<Example> all{
        {"rows", shaped(c2c, {100}, 7, Precision::f64), pass({{{5, 4, 5}, 25}}, 3, 75)},
        {"staged", shaped(c2c, {17}, 70),
         pass({{{17}}}, 32, 32, {.direct_load = false, .direct_store = false})},
        {"staged_hermitian", shaped(c2r, {17}, 70),
         pass({{{17}}}, 32, 32, {.direct_store = false})},
        {"half_lds", shaped(c2c, {210}, 5), pass({{{7, 6, 5}, 14}}, 2, 28, {.half_lds = true})},
        {"post", shaped(r2c, {60}, 9), pass({{{6, 5}}}, 4, 32)},
        {"pre", shaped(c2r, {48}, 9), pass({{{4, 6}}}, 4, 32)},
        {"odd_real", shaped(r2c, {15, 6}, 3), pass({{{5, 3}}, {{2, 3}}}, 2, 32, fast)},
        {"odd_hermitian", shaped(c2r, {15, 6}, 3), pass({{{5, 3}}, {{2, 3}}}, 2, 32, fast)},
        {"joined_real_plane", shaped(r2c, {24, 20}, 2), pass({{{4, 3}}, {{4, 5}}}, 1, 32, fast)},
        {"joined_hermitian_plane", shaped(c2r, {24, 20}, 2),
         pass({{{4, 3}}, {{5, 4}}}, 1, 32, fast)},
        {"rader", shaped(c2c, {97}, 5, Precision::f64), pass({{{12, 8}}}, 2, 32, fast)},
        {"rader_post", shaped(r2c, {74}, 5), pass({{{6, 6}}}, 2, 32)},
        {"rader_pre", shaped(c2r, {74}, 5), pass({{{6, 6}}}, 2, 32)},
        {"rader_hermitian", shaped(c2r, {37}, 5), pass({{{6, 6}}}, 2, 32)},
        {"bluestein", shaped(c2c, {83}, 5, Precision::f64), pass({{{7, 4, 6}}}, 2, 32, fast)},
        {"bluestein_plane", shaped(r2c, {38, 23}, 2), pass({{{8, 5}}, {{6, 8}}}, 1, 64, fast)},
        {"bluestein_hermitian_plane", shaped(c2r, {38, 23}, 2), pass({{{8, 5}}, {{6, 8}}}, 1, 64)},
        {"half_precision", shaped(c2c, {64}, 5, Precision::f16), pass({{{8, 8}}}, 4, 32)},
        {"bfloat16", shaped(r2c, {64}, 5, Precision::bf16), pass({{{8, 4}}}, 4, 32)},
        {"columns_then_rows",
         shaped(c2c, {1260}, 2, Precision::f64),
         {Cut{.split_axis = 0, .split_length = 36, .order = {1, 0}},
          {pass({{{6, 6}, 6}}, 8, 48, {.twiddles_in_lds = true, .buffer_instructions = true}),
           pass({{{7, 5}, 7}}, 8, 56, {.direct_load = false})}}},
        {"transposes",
         shaped(c2c, {40, 35}, 2),
         {Cut{.order = {1, 0}}, {Recipe{}, pass({{{8, 5}}, {{7, 5}}}, 1, 64)}}},
        {"cut_across_axes",
         shaped(r2c, {20, 12, 6}, 1),
         {Cut{.first = {0}, .split_axis = 1, .split_length = 4},
          {pass({{{5, 2}}, {{4}}}, 2, 32, fast), pass({{{3}}, {{6}}}, 8, 32, fast)}}},
        {"shared_launch",
         shaped(c2c, {1200}, 5),
         {Cut{.split_axis = 0, .split_length = 40, .lag_bytes = 20000},
          {pass({{{8, 5}}}, 8, 32, fast), pass({{{6, 5}}}, 16, 32, fast)}}},
        {"ring",
         shaped(r2c, {600}, 9),
         {Cut{.split_axis = 0, .split_length = 40, .lag_bytes = 2500},
          {pass({{{4, 5}}}, 4, 32), pass({{{5, 3}}}, 8, 32)}}},
        {"late_twiddle",
         shaped(c2r, {20, 12, 6}, 1),
         {Cut{.first = {2}, .split_axis = 1, .split_length = 3, .late_twiddle = true},
          {pass({{{3}}, {{6}}}, 8, 32, fast), pass({{{5, 2}}, {{4}}}, 2, 32, fast)}}},
        {"folded_store",
         shaped(r2c, {600}, 2),
         {Cut{.split_axis = 0, .split_length = 40},
          {pass({{{4, 5}}}, 4, 32), pass({{{5, 3}}}, 8, 32)}}},
        {"folded_load",
         shaped(c2r, {600}, 2),
         {Cut{.split_axis = 0, .split_length = 40},
          {pass({{{5, 3}}}, 8, 32), pass({{{4, 5}}}, 4, 32)}}},
        {"twiddled_real_step",
         shaped(r2c, {2340}, 2),
         {Cut{.split_axis = 0, .split_length = 156},
          {pass({{{6, 13}}}, 6, 32, fast), pass({{{5, 3}}}, 8, 32, fast)}}},
        {"twiddled_inverse_real_step",
         shaped(c2r, {2340}, 2),
         {Cut{.split_axis = 0, .split_length = 156, .late_twiddle = true},
          {pass({{{5, 3}}}, 8, 32, fast), pass({{{6, 13}}}, 6, 32, fast)}}},
        {"long_bluestein",
         shaped(c2c, {283}, 2),
         {Bluestein{576},
          {{Cut{.split_axis = 0, .split_length = 24},
            {pass({{{6, 4}}}, 8, 32), pass({{{4, 6}}}, 5, 32), pass({{{8, 3}}}, 16, 32)}}}}},
        {"looped_rader", shaped(c2r, {1427}, 2), pass({{{31, 23, 2}}}, 1, 16, fast)},
        {"separate_pass",
         shaped(r2c, {2600}, 2),
         {HalfLength{}, {pass({{{13, 10, 10}}}, 1, 128), Recipe{}}}},
        {"combine_pass",
         shaped(c2r, {90}, 30),
         {HalfLength{}, {Recipe{}, pass({{{9, 5}}}, 4, 32)}}},
    };
    std::ranges::move(fused_examples(), std::back_inserter(all));
    std::ranges::move(filter_pass_examples(), std::back_inserter(all));
    return all;
}

/// The same for passes that share a cluster, which only some devices have.
inline std::vector<Example> cluster_examples() {
    using enum Kind;
    const auto in_cluster = [](Cut cut,
                               const std::vector<std::pair<std::vector<AxisTuning>, int>>& passes) {
        cut.in_cluster = true;
        Recipe recipe{cut};
        for (const auto& [axes, tile] : passes)
            recipe.children.push_back(
                {Tuning{.axes = axes, .tile = tile, .threads = 32, .derived_twiddles = true}});
        return recipe;
    };
    const Cut early{.split_axis = 0, .split_length = 40};
    const Cut late{.split_axis = 0, .split_length = 40, .late_twiddle = true};
    return {
        {"columns", shaped(c2c, {1000}, 3, Precision::f64),
         in_cluster(late, {{{{{8, 5}}}, 7}, {{{{5, 5}}}, 10}})},
        {"one_step_each", shaped(c2c, {1000}), in_cluster(early, {{{{{40}}}, 9}, {{{{25}}}, 14}})},
        {"joined_loops", shaped(c2c, {12, 12, 12}, 2),
         in_cluster({.first = {0}, .split_axis = 1, .split_length = 3},
                    {{{{{4, 3}}, {{3}}}, 8}, {{{{4}}, {{6, 2}}}, 7}})},
        {"real", shaped(r2c, {1000}, 3), in_cluster(late, {{{{{4, 5}}}, 9}, {{{{5, 5}}}, 7}})},
        {"inverse_real", shaped(c2r, {1000}, 3),
         in_cluster(early, {{{{{5, 5}}}, 7}, {{{{4, 5}}}, 9}})},
        {"inverse_odd_plane", shaped(c2r, {15, 30}, 2, Precision::f16),
         in_cluster({.first = {1}}, {{{{{5, 6}}}, 3}, {{{{3, 5}}}, 11}})},
        {"convolution", shaped(real_convolution, {1000}, 3),
         in_cluster(late, {{{{{4, 5}}}, 9}, {{{{5, 5}}}, 7}, {{{{5, 4}}}, 9}})},
        {"pruned_plane", ranged(shaped(c2c, {20, 18}, 3), {-3, 11}, {2, 9}),
         in_cluster({.first = {0}}, {{{{{5, 2, 2}}}, 5}, {{{{6, 3}}}, 5}})},
        {"linear_convolution", ranged(shaped(real_convolution, {20, 18}, 3), {0, 13}, {2, 13}),
         in_cluster({.first = {0}}, {{{{{5, 2}}}, 7}, {{{{6, 3}}}, 4}, {{{{2, 5}}}, 7}})},
        {"bluestein",
         shaped(c2c, {283}, 2),
         {Bluestein{600},
          {in_cluster(late, {{{{{8, 5}}}, 4}, {{{{5, 3}}}, 11}, {{{{8, 5}}}, 4}})}}},
        {"bluestein_in_a_tile", shaped(c2c, {40 * 11}, 2),
         in_cluster(late, {{{{{8, 5}}}, 4}, {{{{6, 4}}}, 14}})},
        {"cosine", shaped(Symmetry::dct2, {1000}, 3),
         in_cluster(late, {{{{{4, 5}}}, 9}, {{{{5, 5}}}, 7}})},
        {"cosine_plane", shaped(Symmetry::dct2, {20, 18}, 3),
         in_cluster({.first = {0}}, {{{joined({10})}, 7}, {{joined({6, 3})}, 4}})},
        {"reordered_cosine_plane",
         shaped(Symmetry::dct2, {18, 20}, 3),
         {Reorder{{1, 0}}, {in_cluster({.first = {1}}, {{{joined({10})}, 7}, {{{{6, 3}}}, 4}})}}},
        {"split_cosine_plane",
         shaped(Symmetry::dct2, {12, 40}, 3),
         {Reorder{{1, 0}},
          {in_cluster({.first = {0}, .split_axis = 1, .split_length = 8, .late_twiddle = true},
                      {{{joined({4}), joined({3, 4})}, 2}, {{{{5}}}, 24}})}}},
        {"two_ended_columns",
         shaped(Symmetry::dct3, {18, 20}, 3),
         {Reorder{{1, 0}}, {in_cluster({.first = {0}}, {{{{{6, 3}}}, 4}, {{joined({10})}, 8}})}}},
        {"two_ended_stores", shaped(Symmetry::dct3, {1000}, 3),
         in_cluster(early, {{{{{5, 5}}}, 6}, {{{{4, 5}}}, 8}})},
        {"functions", with_functions(shaped(r2c, {1000}, 3)),
         in_cluster(late, {{{{{4, 5}}}, 9}, {{{{5, 5}}}, 7}})},
    };
}

class EachKind : public testing::TestWithParam<Example> {};

inline std::string example_name(const testing::TestParamInfo<Example>& info) {
    return info.param.name;
}

} // namespace solfft
