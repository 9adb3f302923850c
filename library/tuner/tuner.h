#pragma once

#include "runtime/executable.h"
#include "search/planner.h"
#include "tuner/proposer.h"

#include <atomic>
#include <functional>
#include <span>

namespace solfft {

/// What the tuner needs from its caller, who has the buffers and the reference. Both are called on
/// the caller's thread, with plans that have no work buffer of their own.
struct Judge {
    /// The microseconds of one run of each, taking turns. Unless `careful`, a glance will do.
    std::function<std::vector<double>(std::span<const Executable* const>, bool careful)> time;
    /// What is wrong with a plan's result, or nothing.
    std::function<std::string(const Executable&)> fault;
};

struct TuneOptions {
    double budget_seconds = 6; ///< after which no new candidate is begun
    double enough_us = 0;      ///< stop early at this time, such as that of a plain copy
    int64_t max_work_bytes = any_work_size;
    std::vector<Recipe> known; ///< earlier winners, to start from and to beat
    /// If set, these are the only candidates. It is called by one thread at a time.
    std::function<std::optional<Recipe>()> candidates;
    /// Told of each candidate that is dropped, and why, and of each that is timed. Likewise.
    std::function<void(const Recipe&, std::string_view why)> on_rejection;
    std::function<void(const Trial&)> on_trial;
    const std::atomic<bool>* interrupted = nullptr;
};

struct Tuned {
    Trial winner;              ///< checked, and never slower than the planner's choice
    double planner_us;         ///< in the same final
    std::vector<Trial> trials; ///< every candidate that was timed, fastest first
};

/// Compiles candidates on all cores while the device times them, then times the leaders again.
/// Throws if not even the planner's choice gives the right result.
Tuned tune(const Problem& given, const std::shared_ptr<Device>& device, const Judge& judge,
           const TuneOptions& options = {});

} // namespace solfft
