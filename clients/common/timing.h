#pragma once

#include "device/device.h"

#include <functional>
#include <vector>

namespace solfft {

/// Something to time. Workbench makes these.
struct Contender {
    Device* device;
    Stream stream;
    std::function<void()> prepare; ///< before each sample, untimed
    std::function<void()> enqueue; ///< one run
};

struct TimingOptions {
    int samples = 7;
    double sample_us = 1500; ///< a sample is as many back-to-back runs as fill this, at least one
};

/// The median time of one run of each contender, after a warm-up. They take turns sample by sample,
/// so that a change in the device's clock touches all alike.
std::vector<double> median_times_us(const std::vector<Contender>& contenders,
                                    const TimingOptions& options = {});

} // namespace solfft
