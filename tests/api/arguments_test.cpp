#include "c_plan.h"

#include <thread>

namespace solfft {
namespace {

using testing::HasSubstr;

TEST(Create, RefusesBadArgumentsByName) {
    const int64_t length = 8;
    solfft_plan* plan = nullptr;
    const auto create = [&](int kind, int precision, int placement, int rank,
                            const int64_t* lengths, int64_t batch = 1,
                            const solfft_description* description = nullptr) {
        plan = reinterpret_cast<solfft_plan*>(&plan);
        const solfft_status status = solfft_plan_create(
            &plan, static_cast<solfft_kind>(kind), static_cast<solfft_precision>(precision),
            static_cast<solfft_placement>(placement), rank, lengths, batch, description);
        EXPECT_EQ(plan, nullptr);
        return status;
    };
    EXPECT_TRUE(refused(create(16, 0, 0, 1, &length), "solfft_plan_create: kind is 16"));
    EXPECT_TRUE(refused(create(0, -1, 0, 1, &length), "precision is -1"));
    EXPECT_TRUE(refused(create(0, 0, 2, 1, &length), "placement is 2"));
    EXPECT_TRUE(refused(create(0, 0, 0, 0, &length), "rank is 0"));
    EXPECT_TRUE(refused(create(0, 0, 0, -1, &length), "rank is -1"));
    EXPECT_TRUE(refused(create(0, 0, 0, 1 << 30, &length), "rank is 1073741824"));
    EXPECT_TRUE(refused(create(0, 0, 0, 1, nullptr), "lengths is null"));
    EXPECT_TRUE(refused(create(0, 0, 0, 1, &length, -2), "batch is -2"));
    EXPECT_TRUE(refused(create(0, 0, 0, 1, &length, INT64_MAX), "overflows"));
    EXPECT_TRUE(refused(create(0, 0, 0, 1, &length, 1, description_of(dense({}, {2, 2})).get()),
                        "rank is 1, but the description's layout has rank 2"));
    EXPECT_TRUE(refused(create_plan(nullptr, dense({}, {8}), nullptr), "plan is null"));
}

TEST(Create, NullDescriptionMeansPackedWithTheLastAxisHalved) {
    const CPlan plan(dense(of_kind(Kind::r2c), {4, 6}, 3), nullptr);
    EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_INPUT), 3 * 4 * 6 * 4);
    EXPECT_EQ(plan.bytes(SOLFFT_BUFFER_OUTPUT), 3 * 4 * 4 * 8);
    EXPECT_TRUE(plan.is_right());
    const CPlan in_place(dense(of_kind(Kind::r2c, Precision::f32, true), {4, 6}, 3), nullptr);
    EXPECT_EQ(in_place.bytes(SOLFFT_BUFFER_INPUT), 3 * 4 * 4 * 8);
    EXPECT_TRUE(in_place.is_right());
}

TEST(Create, TakesTheMapThatIsNamedAndSaysWhy) {
    const Problem problem = dense(of_kind(Kind::r2c, Precision::f64), {486});
    const auto explanation = [&](const Problem& wanted, const char* map) {
        const Description description = description_of(wanted);
        ok(solfft_description_set_map(description.get(), map, nullptr));
        const CPlan plan(wanted, description.get());
        EXPECT_TRUE(plan.is_right());
        return plan.explanation();
    };
    EXPECT_THAT(explanation(problem, "gfx90a.dat"),
                HasSubstr("origin: map (gfx90a.dat: 486_dp_op_real_fwd"));
    EXPECT_THAT(explanation(problem, "none"), HasSubstr("origin: planner (maps are turned off)"));
    EXPECT_THAT(explanation(dense({}, {8}), "gfx90a.dat"),
                testing::ContainsRegex("origin: planner .*8_sp_op_complex"));

    const Description description = new_description();
    ok(solfft_description_set_map(description.get(), "no-such-map.dat", nullptr));
    solfft_plan* plan = nullptr;
    EXPECT_TRUE(refused(create_plan(&plan, problem, description.get()), "no-such-map.dat",
                        SOLFFT_BAD_FILE));
}

TEST(Execute, RefusesBadPointersAndTouchesNothing) {
    const Problem problem = dense({}, {8});
    const CPlan plan(problem);
    const CPlan in_place(dense({.in_place = true}, {8}));
    const CPlan planar(dense({.planar_input = true}, {8}));
    Workbench bench(test_device());
    std::byte* x = bench.work(256);
    std::byte* y = x + 64;
    const std::vector<unsigned char> before(256, 7);
    ok(solfft_copy_to_device(nullptr, x, before.data(), 256));

    EXPECT_TRUE(refused(solfft_execute(nullptr, x, y, nullptr), "plan is null"));
    EXPECT_TRUE(refused(solfft_execute(plan.get(), nullptr, y, nullptr), "input is null"));
    EXPECT_TRUE(refused(solfft_execute(plan.get(), x, nullptr, nullptr), "output is null"));
    EXPECT_TRUE(refused(solfft_execute(plan.get(), x, y + 2, nullptr), "aligned to 4 bytes"));
    for (std::byte* output : {y, y - 60, y + 60})
        EXPECT_TRUE(
            refused(solfft_execute(plan.get(), y, output, nullptr), "output overlaps input"));
    EXPECT_TRUE(refused(solfft_execute(in_place.get(), x, y, nullptr), "SOLFFT_IN_PLACE"));
    EXPECT_TRUE(refused(solfft_execute(planar.get(), x, y, nullptr), "input_imag is null"));
    solfft_arguments arguments = arguments_of({x, nullptr, y, y + 64});
    EXPECT_TRUE(refused(solfft_execute_with(plan.get(), &arguments), "output_imag is given"));
    arguments.size = 0;
    EXPECT_TRUE(refused(solfft_execute_with(plan.get(), &arguments), "size is 0"));
    EXPECT_TRUE(refused(solfft_execute_with(plan.get(), nullptr), "arguments is null"));

    std::vector<unsigned char> after(256);
    ok(solfft_copy_to_host(nullptr, after.data(), x, 256));
    EXPECT_EQ(after, before);
    EXPECT_EQ(solfft_execute(plan.get(), x, y, nullptr),
              SOLFFT_SUCCESS); // adjacent is not overlapping
    ok(solfft_synchronize(nullptr, nullptr));
}

TEST(Execute, OutputMayLieInTheGapsOfTheInput) {
    const CPlan plan(Problem{.axes = {{2, 2, 2}}});
    std::array<float, 8> data = {1, 2, 0, 0, 3, 5, 0, 0};
    Workbench bench(test_device());
    std::byte* memory = bench.work(sizeof data);
    ok(solfft_copy_to_device(nullptr, memory, data.data(), sizeof data));
    ok(solfft_execute(plan.get(), memory, memory + 8, nullptr));
    ok(solfft_copy_to_host(nullptr, data.data(), memory, sizeof data));
    EXPECT_THAT(data, testing::ElementsAre(1, 2, 4, 7, 3, 5, -2, -3));
}

TEST(Helpers, RefuseBadArguments) {
    void* memory = nullptr;
    EXPECT_TRUE(refused(solfft_allocate(nullptr, &memory, -1), "bytes is -1"));
    EXPECT_TRUE(refused(solfft_allocate(nullptr, &memory, 1LL << 60), "", SOLFFT_OUT_OF_MEMORY));
    ok(solfft_allocate(nullptr, &memory, 16));
    EXPECT_TRUE(refused(solfft_copy_to_device(nullptr, memory, nullptr, 16), "source is null"));
    EXPECT_TRUE(refused(solfft_stream_destroy(memory), "not from solfft_stream_create"));
    EXPECT_EQ(solfft_free(memory), SOLFFT_SUCCESS);
    EXPECT_TRUE(refused(solfft_free(memory), "released already"));
    EXPECT_TRUE(refused(solfft_description_set_scale(nullptr, 1), "description is null"));
    EXPECT_EQ(solfft_free(nullptr), SOLFFT_SUCCESS);
    EXPECT_EQ(solfft_plan_destroy(nullptr), SOLFFT_SUCCESS);
}

TEST(Helpers, OpenADeviceByName) {
    solfft_device* device = nullptr;
    EXPECT_TRUE(refused(solfft_device_open(&device, "abacus"), "abacus"));
    ok(solfft_device_open(&device, "emulator"));
    const char* name = nullptr;
    ok(solfft_device_name(device, &name));
    EXPECT_THAT(name, testing::StartsWith("emulator"));

    const Description description = new_description();
    ok(solfft_description_set_device(description.get(), device));
    ok(solfft_device_close(device));
    const Problem problem = dense({}, {8});
    Workbench bench(open_device("emulator"));
    EXPECT_TRUE(
        Reference(problem).check(CPlan(problem, description.get()).runner(), bench).passed());
}

TEST(Helpers, NextFastLength) {
    const auto next = [](solfft_kind kind, int64_t length) {
        int64_t fast = 0;
        ok(solfft_next_fast_length(kind, length, &fast));
        return fast;
    };
    EXPECT_EQ(next(SOLFFT_C2C_FORWARD, 1), 1);
    EXPECT_EQ(next(SOLFFT_C2C_FORWARD, 101), 105);
    EXPECT_EQ(next(SOLFFT_R2C, 101), 108);
    EXPECT_EQ(next(SOLFFT_C2R, 1LL << 52), 1LL << 52);
    int64_t fast = 0;
    EXPECT_TRUE(refused(solfft_next_fast_length(SOLFFT_R2C, 0, &fast), "length is 0"));
    EXPECT_TRUE(refused(solfft_next_fast_length(SOLFFT_R2C, INT64_MAX, &fast), "2^52"));
}

TEST(Errors, EachThreadHasItsOwnSentence) {
    EXPECT_TRUE(refused(solfft_description_create(nullptr), "description is null"));
    std::jthread([] {
        EXPECT_STREQ(solfft_last_error(), "");
        EXPECT_TRUE(refused(solfft_device_open(nullptr, nullptr), "device is null"));
    }).join();
    EXPECT_THAT(solfft_last_error(), HasSubstr("description is null"));
}

} // namespace
} // namespace solfft
