#pragma once

#include "common/reference.h"

namespace solfft {

/// The device that SOLFFT_DEVICE names.
std::shared_ptr<Device> test_device();

/// For an emulator that has clusters.
inline Target with_clusters() { return {.arch = "emulator", .max_cluster = 8}; }

/// The test device if it has clusters, and otherwise such an emulator.
std::shared_ptr<Device> cluster_device();

bool is_gpu(const Device& device);

/// The problem as a C++ initializer, to paste into a test.
std::string spell(const Problem& problem);

/// Fails the test unless the recipe gives FFTW's result within the bound, and leaves the input and
/// all gaps alone.
void expect_correct(const Problem& problem, const Recipe& recipe,
                    const std::shared_ptr<Device>& device = test_device(),
                    const InputOptions& input = {});

/// The same for the plan that a user would get.
void expect_correct(const Problem& problem, const InputOptions& input = {});

} // namespace solfft
