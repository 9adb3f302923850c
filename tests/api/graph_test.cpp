#include "c_plan.h"
#include "gpu_runtime.h"

namespace solfft {
namespace {

using Graph = GpuTest;

/// Captures what `enqueue` puts on the bench's stream, in the mode that forbids the most. The
/// result replays it.
Runner captured(const Workbench& bench, const std::function<void()>& enqueue) {
    constexpr int global_mode = 0;
    void* graph = nullptr;
    void* instance = nullptr;
    EXPECT_EQ(call_driver("hipStreamBeginCapture", "cuStreamBeginCapture_v2", bench.stream(),
                          global_mode),
              0);
    enqueue();
    EXPECT_EQ(call_driver("hipStreamEndCapture", "cuStreamEndCapture", bench.stream(), &graph), 0);
    EXPECT_EQ(call_driver("hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags", &instance,
                          graph, 0ULL),
              0);
    return [instance](const Buffers&, Stream stream) {
        EXPECT_EQ(call_driver("hipGraphLaunch", "cuGraphLaunch", instance, stream), 0);
    };
}

void expect_replays_right(const Problem& problem, const Runner& replay, Workbench& bench) {
    for (uint64_t seed = 1; seed <= 3; ++seed) {
        const Verdict verdict = Reference(problem, {.seed = seed}).check(replay, bench);
        EXPECT_TRUE(verdict.passed()) << describe(verdict) << "\n" << spell(problem);
    }
}

TEST_F(Graph, ReplaysARun) {
    // One kernel; several, with the plan's work buffer; and two passes that may share a launch.
    for (const Problem& problem :
         {dense({.precision = Precision::f64}, {131}), needs_work(), dense({}, {65536}, 256)}) {
        const CPlan plan(problem);
        Workbench bench(test_device());
        const Buffers buffers = bench.buffers(problem);
        const Runner replay = captured(bench, [&] { plan.runner()(buffers, bench.stream()); });
        expect_replays_right(problem, replay, bench);
        EXPECT_TRUE(plan.is_right());
    }
}

TEST_F(Graph, PlanningInsideACaptureLeavesItIntact) {
    const Problem problem = dense({}, {40013});
    Workbench bench(test_device());
    const Buffers buffers = bench.buffers(problem);
    std::optional<CPlan> plan;
    const Runner replay =
        captured(bench, [&] { plan.emplace(problem).runner()(buffers, bench.stream()); });
    expect_replays_right(problem, replay, bench);
}

} // namespace
} // namespace solfft
