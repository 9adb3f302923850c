#pragma once

#include "fft-bench/measure.h"

namespace solfft {

enum class Format { record, table, json };

/// Puts trials into words, and keeps what the summary of a suite needs.
class Report {
public:
    Report(Format format, bool explain, std::string device, BenchSettings settings);

    /// What comes before the first trial, if anything.
    std::string heading() const;
    std::string add(const BenchTrial& trial);
    /// The geometric means of each group, and the count of failures.
    std::string summary() const;
    int failures() const { return failures_; }

private:
    struct Group {
        std::string name;
        std::vector<double> times_us, over_copy, speedups;
        int64_t work_bytes = 0, peer_work_bytes = 0;
    };

    std::string record(const BenchTrial& trial) const;
    std::string row(const BenchTrial& trial) const;
    std::string json(const BenchTrial& trial) const;
    void count(const BenchTrial& trial);

    Format format_;
    bool explain_;
    std::string device_;
    BenchSettings settings_;
    std::vector<Group> groups_;
    int trials_ = 0, failures_ = 0;
};

} // namespace solfft
