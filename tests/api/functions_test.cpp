// The user's load and store functions. Random problems with them are in property_test.cpp.

#include "../generator/examples.h"
#include "on_device.h"

#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <numbers>

namespace solfft {
namespace {

using testing::Each;
using testing::FloatNear;
using testing::Pointwise;

TEST(Functions, TakeBytesInAndGivePowerOut) {
    constexpr int n = 16;
    // Frames overlap, and the text is as an editor on Windows saves it.
    Problem problem{.axes = {{n, 1, 1}}, .loops = {{3, n / 2, n / 2 + 1}}, .kind = Kind::r2c};
    problem.load_function =
        "\xEF\xBB\xBF__device__ real load(const void* input, element at, void* window) {\r\n"
        "    return ((const signed char*)input)[at.offset] * ((const float*)window)[at.index];\r\n"
        "} // no newline follows";
    problem.store_function = R"(
        __device__ void store(void* output, element at, complex z, void*) {
            ((float*)output)[at.offset] = sqrtf(z.x * z.x + z.y * z.y);
        })";
    problem.loaded_bytes = 1;
    problem.stored_bytes = 4;
    const CPlan plan(problem);
    EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_INPUT), 2 * n);
    EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_OUTPUT), 3 * (n / 2 + 1) * 4);

    std::vector<signed char> samples(2 * n + 1);
    std::vector<float> window(n);
    for (size_t i = 0; i < samples.size(); ++i) {
        samples[i] = static_cast<signed char>(i * i * 37);
        window[i % n] = static_cast<float>(1 + i % n) / n;
    }
    std::vector<float> expected;
    for (int frame = 0; frame < 3; ++frame)
        for (int k = 0; k <= n / 2; ++k) {
            std::complex<double> sum;
            for (int j = 0; j < n; ++j)
                sum += std::polar(1.0, -2 * std::numbers::pi * j * k / n) *
                       double{static_cast<float>(samples[1 + frame * n / 2 + j]) * window[j]};
            expected.push_back(static_cast<float>(std::abs(sum)));
        }

    const OnDevice input(samples);
    const OnDevice weights(window);
    const OnDevice output(std::vector<float>(expected.size(), NAN));
    run(plan, {.input = static_cast<char*>(input.get()) + 1,
               .output = output.get(),
               .load_user = weights.get()});
    EXPECT_THAT(output.values(), Pointwise(FloatNear(2e-4), expected));
}

/// How often the two functions are called for each element of a packed problem. A fetch adds 100.
std::pair<std::vector<int>, std::vector<int>> calls(Problem problem, bool fetches) {
    constexpr std::string_view count = R"(
        __device__ void count(void* counts, element at, int step = 1) {
        #if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
            atomicAdd((int*)counts + at.offset, step);
        #else
            __atomic_fetch_add((int*)counts + at.offset, step, __ATOMIC_RELAXED);
        #endif
        }
        __device__ int fetch(const void*, element at, void* n) { count(n, at, 100); return 0; })";
    const auto type = [&](Side side) { return is_real(problem, side) ? "real" : "complex"; };
    const auto elements = [&](Side side) {
        return std::vector<int>(span_bytes(problem, side) / element_bytes(problem, side));
    };
    problem.load_function = fmt::format("{} __device__ {} load(const void*, element at, void* n{}) "
                                        "{{ count(n, at); return {{}}; }}",
                                        count, type(Side::input), fetches ? ", int" : "");
    problem.store_function = fmt::format(
        "{} __device__ void store(void*, element at, {}, void* n{}) {{ count(n, at); }}", count,
        type(Side::output), fetches ? ", int" : "");
    const OnDevice loads(elements(Side::input));
    const OnDevice stores(elements(Side::output));
    run(CPlan(problem), {.load_user = loads.get(), .store_user = stores.get()});
    return {loads.values(), stores.values()};
}

TEST(Functions, AreCalledAsOftenAsDocumented) {
    for (const auto& [problem, most_loads] : {std::pair{padded(dense({}, {83}, 3), 50), 1},
                                              {dense(of_kind(Kind::r2c), {6, 24}, 3), 1},
                                              {dense(of_kind(Kind::r2c), {100000}), 1},
                                              {shaped(Symmetry::dct2, {32}, 3), 1},
                                              {shaped(Symmetry::dct2, {8, 6}, 3), 1},
                                              {dense(of_kind(Kind::c2r), {100000}), 2},
                                              {shaped(Symmetry::dst1, {31}, 3), 2},
                                              {shaped(Symmetry::dct3, {32}, 3), 4},
                                              {shaped(Symmetry::dct3, {8, 6}, 3), 4},
                                              {shaped(Symmetry::dst3, {12, 40, 10}, 3), 4}}) {
        for (const bool fetches : {false, true}) {
            const auto [loads, stores] = calls(problem, fetches);
            std::vector<int> allowed{fetches ? 101 : 1};
            while (std::ssize(allowed) < most_loads)
                allowed.push_back(allowed.back() + allowed.front());
            EXPECT_THAT(loads, Each(testing::AnyOfArray(allowed))) << spell(problem);
            EXPECT_THAT(stores, Each(allowed.front())) << spell(problem);
        }
    }
}

std::vector<float> waves(int64_t bytes, double step) {
    std::vector<float> values(bytes / sizeof(float));
    for (size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<float>(std::sin(step * static_cast<double>(i * i)));
    return values;
}

TEST(Functions, AStoreTakesWhatItsFetchHasRead) {
    for (Problem problem :
         {dense(of_kind(Kind::c2r), {1000}, 3), dense(of_kind(Kind::c2r), {100000}),
          shaped(Symmetry::dct2, {2048}, 3), shaped(Symmetry::dct3, {4096}, 3),
          shaped(Symmetry::dst4, {20, 45}, 3)}) {
        const CPlan plain(problem);
        const int64_t bytes = plain.bytes(SOLFFT_BUFFER_OUTPUT);
        const std::vector<float> before = waves(bytes, 0.2);
        const std::vector<float> window = waves(bytes / batch(problem), 0.3);
        const OnDevice input(waves(plain.bytes(SOLFFT_BUFFER_INPUT), 0.1));
        const OnDevice result(before);
        run(plain, {.input = input.get(), .output = result.get()});
        std::vector<float> expected = result.values();
        for (size_t i = 0; i < expected.size(); ++i)
            expected[i] = before[i] + expected[i] * window[i % window.size()];

        problem.store_function = R"(
            struct Terms { real sum, weight; };
            __device__ Terms fetch(const void* output, element at, void* window) {
                return {((const real*)output)[at.offset], ((const real*)window)[at.index]};
            }
            __device__ void store(void* output, element at, real x, void*, Terms terms) {
                ((real*)output)[at.offset] = terms.sum + x * terms.weight;
            })";
        problem.stored_bytes = sizeof(float);
        const OnDevice sums(before);
        const OnDevice weights(window);
        run(CPlan(problem),
            {.input = input.get(), .output = sums.get(), .store_user = weights.get()});
        const float tolerance = 1e-6F * std::ranges::max(expected);
        EXPECT_THAT(sums.values(), Pointwise(FloatNear(tolerance), expected)) << spell(problem);
    }
}

TEST(Functions, ALoadTakesWhatItsFetchHasRead) {
    for (Problem problem :
         {dense(of_kind(Kind::r2c), {1000}, 3), dense(of_kind(Kind::r2c), {100000}),
          shaped(Symmetry::dct3, {4096}, 3), shaped(Symmetry::dst4, {20, 45}, 3)}) {
        const CPlan plain(problem);
        std::vector<short> samples;
        std::vector<float> windowed;
        for (const float wave : waves(plain.bytes(SOLFFT_BUFFER_INPUT), 0.1)) {
            const auto index = static_cast<double>(std::ssize(samples) % points(problem));
            samples.push_back(static_cast<short>(30000 * wave));
            windowed.push_back(static_cast<float>(samples.back() / 32767.0 * std::cos(index / 64)));
        }
        const OnDevice result(waves(plain.bytes(SOLFFT_BUFFER_OUTPUT), 0));
        run(plain, {.input = OnDevice(windowed).get(), .output = result.get()});
        const std::vector<float> expected = result.values();

        problem.load_function = R"(
            __device__ short fetch(const void* input, element at, void*) {
                return ((const short*)input)[at.offset];
            }
            __device__ real load(const void*, element at, void*, short sample) {
                return sample / 32767.0f * cosf(at.index / 64.0f);
            })";
        problem.loaded_bytes = sizeof(short);
        const OnDevice fused(waves(plain.bytes(SOLFFT_BUFFER_OUTPUT), 0));
        run(CPlan(problem), {.input = OnDevice(samples).get(), .output = fused.get()});
        const float tolerance = 1e-6F * std::ranges::max(expected);
        EXPECT_THAT(fused.values(), Pointwise(FloatNear(tolerance), expected)) << spell(problem);
    }
}

TEST(Functions, OneWithNoFurtherArgumentMayUseTheNameFetchAsItLikes) {
    for (const char* own :
         {"__device__ int fetch(int one) { return one; }",
          "__device__ int fetch(const void*, element, void* null) { return *(volatile int*)null; }",
          "#define fetch(one) one", "constexpr int fetch = 1;", "namespace fetch {}"}) {
        Problem problem = dense(of_kind(Kind::c2r), {8});
        problem.store_function = fmt::format(R"({}
            template <class T> __device__ void store(void* output, element at, T x, void*) {{
                ((T*)output)[at.offset] = x;
            }})",
                                             own);
        problem.load_function = fmt::format(R"({}
            __device__ complex load(const void* input, element at, void*) {{
                return ((const complex*)input)[at.offset];
            }})",
                                            own);
        EXPECT_TRUE(CPlan(problem).is_right()) << own;
    }
}

TEST(Functions, ACompileErrorComesBackWithTheCompilersMessage) {
    Problem problem = dense({}, {8});
    problem.store_function = "\n__device__ void store(void*, element, complex, void*) { mispelt; }";
    solfft_plan* plan = nullptr;
    const solfft_status status = create_plan(&plan, problem, description_of(problem).get());
    EXPECT_TRUE(refused(status, "the store function does not compile", SOLFFT_COMPILE_FAILED));
    EXPECT_THAT(solfft_last_error(), testing::ContainsRegex("store function[:(]2.*mispelt"));

    Problem warned = problem;
    warned.load_function = "#pragma message(\"harmless\")\n"
                           "__device__ complex load(const void*, element, void*) { return {}; }";
    EXPECT_TRUE(refused(create_plan(&plan, warned, description_of(warned).get()),
                        "the store function does not compile", SOLFFT_COMPILE_FAILED));
    EXPECT_THAT(solfft_last_error(), testing::HasSubstr("harmless"));

    const std::string of_five = "__device__ void store(void*, element, complex, void*, real) {}";
    for (const auto& [fetch, cause] :
         {std::pair{"", "what fetch.output, at, user. returns"},
          {"__device__ real fetch(element) { return 0; }", "what fetch"},
          {"__device__ void fetch(void*, element, void*) {}", "plain_value|Fetched"}}) {
        problem.store_function = fetch + of_five;
        EXPECT_TRUE(refused(create_plan(&plan, problem, description_of(problem).get()),
                            "the store function does not compile", SOLFFT_COMPILE_FAILED));
        EXPECT_THAT(solfft_last_error(), testing::ContainsRegex(cause));
    }

    problem.store_function.clear();
    for (const char* source :
         {"__device__ real load(const void*, element, void*) { return 0; }",
          "__device__ complex load(const void*, element, void*) { return {};",
          "__device__ complex load(const void*, element, void*, real) { return {}; }"}) {
        problem.load_function = source;
        EXPECT_TRUE(refused(create_plan(&plan, problem, description_of(problem).get()),
                            "the load function does not compile", SOLFFT_COMPILE_FAILED));
    }
    EXPECT_THAT(solfft_last_error(), testing::HasSubstr("what fetch(input, at, user) returns"));
}

} // namespace
} // namespace solfft
