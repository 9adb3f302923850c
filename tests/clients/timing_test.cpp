#include "common/timing.h"
#include "common/workbench.h"
#include "support/expect_correct.h"

#include <gmock/gmock.h>

namespace solfft {
namespace {

/// A device that is nothing but a clock, which the contenders move.
class Clock final : public Device {
public:
    double now = 0;

    double time_us(Stream, const std::function<void()>& enqueue) override {
        const double start = now;
        enqueue();
        return now - start;
    }

    std::string name() const override { return "clock"; }
    const Target& target() const override { throw std::logic_error("not a real device"); }
    std::shared_ptr<const LoadedKernel> load(const Kernel&) override { return nullptr; }
    DeviceMemory allocate(int64_t) override { return nullptr; }
    void upload(void*, const void*, int64_t) override {}
    void download(void*, const void*, int64_t) override {}
    void fill(void*, unsigned char, int64_t, Stream) override {}
    std::shared_ptr<void> create_stream() override { return nullptr; }
    void synchronize(Stream) override {}
    std::unique_ptr<Turnstile> create_turnstile() override { return nullptr; }
};

TEST(Timing, TakesTurnsAndIgnoresPreparationWarmUpAndOutliers) {
    Clock clock;
    std::string turns;
    const auto contender = [&](char name, double us) {
        const auto prepare = [&, name] {
            turns += name;
            clock.now += 1e6;
        };
        const auto run = [&, name, us] {
            const auto sample = std::ranges::count(turns, name);
            clock.now += sample == 1 || sample == 6 ? 100 * us : us;
        };
        return Contender{&clock, nullptr, prepare, run};
    };
    EXPECT_THAT(median_times_us({contender('a', 10), contender('b', 5000)}),
                testing::ElementsAre(10, 5000));
    EXPECT_THAT(turns, testing::EndsWith("ababababababab"));
}

TEST(Workbench, CountsTheBytesOfAFunctionsArrayInItsOwnType) {
    Problem problem = packed({.kind = Kind::r2c}, {64}, 10);
    EXPECT_EQ(copy_bytes(problem), (640 * 4 + 330 * 8) / 2);
    problem.load_function = problem.store_function = "never compiled";
    problem.loaded_bytes = 1;
    problem.stored_bytes = 4;
    EXPECT_EQ(copy_bytes(problem), (640 + 330 * 4) / 2);
}

TEST(Workbench, InARelayEachRunReadsWhatTheLastWroteAndASampleStartsAfresh) {
    Workbench bench(open_device("emulator"));
    // The output is far the larger, so both arrays must have grown to hold it.
    Problem problem = packed({.kind = Kind::c2c}, {8}, 2);
    problem.loops[0].out = 1 << 20;
    const int64_t last = span_bytes(problem, Side::output) / 4 - 1;
    std::vector<float> firsts;
    const Contender relay = bench.relay_contender(problem, [&](const Buffers& buffers, Stream) {
        firsts.push_back(*static_cast<const float*>(buffers.input));
        auto* const output = static_cast<float*>(buffers.output);
        output[0] = output[last] = firsts.back() * 2;
    });
    for (int sample = 0; sample < 2; ++sample) {
        relay.prepare();
        bench.device().synchronize(bench.stream());
        for (int run = 0; run < 3; ++run)
            relay.enqueue();
    }
    const float x = firsts.at(0);
    EXPECT_NE(x, 0);
    EXPECT_THAT(firsts, testing::ElementsAre(x, 2 * x, 4 * x, x, 2 * x, 4 * x));
}

} // namespace
} // namespace solfft
