// Each kernel of gfx90a.dat by itself, the unreachable ones too.

#include "device/compiler.h"
#include "device/rtc.h"
#include "map_fixtures.h"
#include "solution_map/exercise.h"
#include "support/error.h"
#include "support/expect_correct.h"
#include "support/parallel.h"

#include <algorithm>
#include <climits>

namespace solfft {
namespace {

const KernelNode& kernel_at(Place place) { return std::get<KernelNode>(place.node()); }

Launch launch_of(const KernelNode& kernel, const Target& target) {
    const auto [problem, recipe] = exercise_for(kernel);
    return build_plan(problem, recipe, target).launches.at(0);
}

void expect_as_listed(const Launch& launch, const KernelNode& listed) {
    Tuning effective = launch.passes.at(0).tuning;
    if (listed.ebtype == "C2R_PRE") std::ranges::reverse(effective.axes);
    std::vector<int> factors;
    std::array<int, 2> tpt{};
    for (size_t i = 0; i < effective.axes.size(); ++i) {
        std::ranges::copy(effective.axes[i].factors, std::back_inserter(factors));
        tpt.at(i) = effective.axes[i].threads;
    }
    EXPECT_EQ(factors, listed.factors);
    EXPECT_EQ(tpt, listed.tpt);
    EXPECT_EQ(effective.tile, listed.tpb);
    EXPECT_EQ(launch.kernel.threads, listed.wgs);
    EXPECT_EQ(effective.twiddles_in_lds, listed.use_3steps);
    if (listed.ebtype != "NONE") return;
    const bool reads_rows_and_turns = listed.sbrc_trans != "NONE";
    EXPECT_EQ(effective.direct_load, listed.dir_reg && !reads_rows_and_turns);
    EXPECT_EQ(effective.direct_store, listed.dir_reg && !listed.scheme.ends_with("_CR"));
    EXPECT_EQ(effective.half_lds, listed.half_lds);
}

void for_each_kernel(const std::vector<Place>& places,
                     const std::function<void(const KernelNode&)>& body) {
    parallel_for(places.size(), [&](size_t i) {
        SCOPED_TRACE(gfx90a().where(places[i]));
        EXPECT_NO_THROW(body(kernel_at(places[i])));
    });
}

TEST(MapKernels, EachMatchesFftwWithItsListedTuning) {
    const std::vector<Place> kernels = kernels_of(gfx90a());
    ASSERT_EQ(kernels.size(), 280);
    for_each_kernel(kernels, [](const KernelNode& kernel) {
        const auto [problem, recipe] = exercise_for(kernel);
        expect_as_listed(launch_of(kernel, test_device()->target()), kernel);
        expect_correct(problem, recipe);
    });
}

TEST(MapKernels, EachFitsItsOwnGpuAsListed) {
    for_each_kernel(kernels_of(gfx90a()), [](const KernelNode& kernel) {
        const Launch launch = launch_of(kernel, target_for_arch("gfx90a"));
        expect_as_listed(launch, kernel);
        EXPECT_EQ(launch.passes.at(0).tuning.buffer_instructions, kernel.buffer_inst);
    });
}

TEST(MapKernels, EachFlagThatBindsChangesTheCode) {
    const Target target = target_for_arch("gfx90a");
    for_each_kernel(one_of_each_kind(kernels_of(gfx90a())), [&](const KernelNode& kernel) {
        const auto [problem, recipe] = exercise_for(kernel);
        const TunedPass listed = build_plan(problem, recipe, target).launches.at(0).passes.at(0);
        for (const auto flag :
             {&Tuning::half_lds, &Tuning::twiddles_in_lds, &Tuning::buffer_instructions,
              &Tuning::direct_load, &Tuning::direct_store}) {
            if (!(listed.tuning.*flag) || kernel.ebtype != "NONE") continue;
            TunedPass without = listed;
            without.tuning.*flag = false;
            EXPECT_TRUE(generate(without, target).source != generate(listed, target).source)
                << describe(without.tuning);
        }
    });
}

TEST(MapKernels, OneOfEachKindCompilesToAnAmdCodeObject) {
    const Target target = target_for_arch("gfx90a");
    const std::vector<Place> sample = one_of_each_kind(kernels_of(gfx90a()));
    if (!SharedLibrary(rtc_libraries(target, INT_MAX), SharedLibrary::Lifetime::process,
                       Status::compile_failed))
        GTEST_SKIP() << "hipRTC is not installed";
    for_each_kernel(sample, [&](const KernelNode& kernel) {
        const CompiledKernel compiled = compile_for(launch_of(kernel, target).kernel, target);
        EXPECT_NE(compiled.code.find("amdgcn-amd-amdhsa--gfx90a"), std::string::npos);
        EXPECT_GT(compiled.resources.registers, 0);
        EXPECT_LE(compiled.lds_bytes, 65536);
    });
}

} // namespace
} // namespace solfft
