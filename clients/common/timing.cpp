#include "common/timing.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr double max_runs = 1000;

double sample_us(const Contender& contender, int runs) {
    contender.prepare();
    const auto back_to_back = [&] {
        for (int i = 0; i < runs; ++i)
            contender.enqueue();
    };
    return contender.device->time_us(contender.stream, back_to_back) / runs;
}

/// How many runs fill a sample. Finding out is the warm-up.
int runs_per_sample(const Contender& contender, double wanted_us) {
    sample_us(contender, 1); // the first run may load code and touch fresh pages
    int runs = 1;
    for (int round = 0; round < 2; ++round) { // one short run alone is mostly launch latency
        runs = static_cast<int>(std::clamp(wanted_us / sample_us(contender, runs), 1.0, max_runs));
        if (runs == 1) break;
    }
    return runs;
}

} // namespace

std::vector<double> median_times_us(const std::vector<Contender>& contenders,
                                    const TimingOptions& options) {
    std::vector<int> runs;
    runs.reserve(contenders.size());
    for (const Contender& contender : contenders)
        runs.push_back(runs_per_sample(contender, options.sample_us));

    std::vector<std::vector<double>> samples(contenders.size());
    for (int round = 0; round < options.samples; ++round)
        for (size_t i = 0; i < contenders.size(); ++i)
            samples[i].push_back(sample_us(contenders[i], runs[i]));

    std::vector<double> medians;
    for (std::vector<double>& times : samples) {
        std::ranges::sort(times);
        medians.push_back((times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2);
    }
    return medians;
}

} // namespace solfft
