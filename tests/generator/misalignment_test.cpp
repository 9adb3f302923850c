// The emulator leaves most of a kernel unchecked, but must fail wherever a GPU would fault.

#include "../device/fixtures.h"
#include "device/emulator.h"
#include "examples.h"
#include "support/expect_correct.h"

namespace solfft {
namespace {

/// The parameter is the batch.
class Misalignment : public testing::TestWithParam<int> {
protected:
    void SetUp() override {
        const char* const is_clang = "\n#ifdef __clang__\nout[0] = 1;\n#endif\n";
        if (run(*device, test_kernel(device->target(), is_clang, 1))[0] == 1)
            GTEST_SKIP() << "Clang does not check the copy of a struct";
    }

    Plan plan_of(const Problem& problem) const {
        const Tuning tuning{.axes = {{{8, 4}}}, .tile = 1, .threads = 32};
        return build_plan(problem, {tuning}, device->target());
    }

    void expect_to_need_aligned_arrays(const Plan& plan) const {
        const Executable executable(plan, device);
        EXPECT_TRUE(Reference(plan.problem).check(executable).passed());
        EXPECT_THAT([&] { Reference(plan.problem, {.shift = 1}).check(executable); },
                    fails(Status::device_failed, "misaligned"));
    }

    const std::shared_ptr<Device> device = open_emulator();
    const Problem rows = shaped(Kind::r2c, {64}, GetParam());
};

TEST_P(Misalignment, IsCaughtInAPassThatDoesNotTestForIt) {
    for (const std::string_view test : {"is_aligned(in)", "is_aligned(out)"}) {
        SCOPED_TRACE(test);
        Plan plan = plan_of(rows);
        std::string& source = plan.launches[0].kernel.source;
        source.replace(source.find(test), test.size(), "true");
        expect_to_need_aligned_arrays(plan);
    }
}

TEST_P(Misalignment, IsCaughtInAFunction) {
    Problem problem = with_functions(rows);
    problem.store_function = R"(
        __device__ __forceinline__ void store(void* out, element at, complex z, void*) {
            ((complex*)out)[at.offset] = z;
        })";
    expect_to_need_aligned_arrays(plan_of(problem));
}

// A long launch is compiled with optimisation, which moves the accesses into the pass.
INSTANTIATE_TEST_SUITE_P(Emulator, Misalignment, testing::Values(2, 5000));

} // namespace
} // namespace solfft
