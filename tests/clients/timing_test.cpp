#include "common/timing.h"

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

} // namespace
} // namespace solfft
