#include "fft-bench/report.h"

#include "fft-bench/fused_options.h"
#include "runtime/explain.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace solfft {
namespace {

using Json = nlohmann::ordered_json;

std::vector<int> factors_of(const Launch& launch) {
    std::vector<int> factors;
    for (const TunedPass& pass : launch.passes)
        for (const AxisTuning& axis : pass.tuning.axes)
            factors.insert(factors.end(), axis.factors.begin(), axis.factors.end());
    return factors;
}

Json kernels_json(const Executable& executable) {
    Json kernels = Json::array();
    for (const Launch& launch : executable.plan().launches) {
        const KernelResources resources = executable.resources(kernels.size());
        Json tunings = Json::array();
        for (const TunedPass& pass : launch.passes)
            tunings.push_back(describe(pass.tuning));
        kernels.push_back({{"name", launch.kernel.name},
                           {"factors", factors_of(launch)},
                           {"tpb", launch.passes.front().tuning.tile},
                           {"wgs", launch.kernel.threads},
                           {"blocks", launch.kernel.blocks},
                           {"lds_bytes", launch.kernel.lds_bytes},
                           {"registers", resources.registers},
                           {"scratch_bytes", resources.scratch_bytes},
                           {"tunings", tunings}});
    }
    return kernels;
}

std::string explanation(const BenchTrial& trial) {
    std::string text = explain(*trial.executable, trial.origin, trial.reason);
    text.pop_back(); // the caller ends the line
    return text;
}

std::optional<double> geometric_mean(const std::vector<double>& values) {
    if (values.empty()) return std::nullopt;
    double sum = 0;
    for (const double value : values)
        sum += std::log(value);
    return std::exp(sum / static_cast<double>(values.size()));
}

std::optional<double> speedup(const BenchTrial& trial) {
    if (!trial.peer_us || !trial.time_us) return std::nullopt;
    return *trial.peer_us / *trial.time_us;
}

std::string cell(std::optional<double> value, int decimals) {
    return value ? fmt::format("{:.{}f}", *value, decimals) : "-";
}

constexpr std::string_view row_format =
    "{:8} {:30} {:>8} {:8} {:>7} {:>10} {:>10} {:>10} {:>7}  {}";

} // namespace

Report::Report(Format format, bool explain, std::string device, BenchSettings settings)
    : format_(format), explain_(explain), device_(std::move(device)),
      settings_(std::move(settings)) {}

std::string Report::heading() const {
    if (format_ == Format::json) return {};
    std::string device = "device   " + device_;
    if (format_ == Format::record) return device;
    return device + '\n' +
           fmt::format(row_format, "group", "token", "batch", "origin", "kernels", "time_us",
                       "copy_us", "peer_us", "speedup", "check");
}

std::string Report::add(const BenchTrial& trial) {
    count(trial);
    if (format_ == Format::json) return json(trial);
    const std::string text = format_ == Format::table ? row(trial) : record(trial);
    return explain_ && trial.executable ? text + '\n' + explanation(trial) : text;
}

std::string Report::record(const BenchTrial& trial) const {
    std::string text =
        fmt::format("problem  {}, batch {}", trial.named.token, batch(trial.named.problem));
    if (const std::string fused = describe_fused(trial.named.problem); !fused.empty())
        text += "\nwith     " + fused;
    if (trial.executable) {
        const Plan& plan = trial.executable->plan();
        text += fmt::format("\nplan     from the {} in {:.1f} ms, with {} bytes of work buffer",
                            name_of(trial.origin), trial.plan_ms, plan.work_bytes);
        for (const Launch& launch : plan.launches)
            text += fmt::format("\nkernel   factors {}, tpb {}, wgs {}", factors_of(launch),
                                launch.passes.front().tuning.tile, launch.kernel.threads);
    }
    if (trial.time_us)
        text += fmt::format("\ntime     {} us (a copy takes {} us)", cell(trial.time_us, 2),
                            cell(trial.copy_us, 2));
    if (trial.verdict)
        text +=
            fmt::format("\ncheck    {} against FFTW: {}",
                        trial.verdict->passed() ? "passed" : "FAILED", describe(*trial.verdict));
    else if (has_functions(trial.named.problem))
        text += "\ncheck    none: FFTW cannot know what a load or store function computes";
    if (trial.peer) {
        text += fmt::format("\n{:8} ", settings_.peer);
        if (trial.peer_us)
            text += fmt::format("{} us ({} times ours), ", cell(trial.peer_us, 2),
                                cell(speedup(trial), 2));
        if (trial.peer_error) text += fmt::format("error {:.2e}, ", *trial.peer_error);
        text += fmt::format("{} bytes of work buffer", trial.peer->work_bytes);
    }
    return text;
}

std::string Report::row(const BenchTrial& trial) const {
    std::string outcome = trial.verdict ? describe(*trial.verdict) : "-";
    if (trial.peer_error) outcome += fmt::format(", {} {:.2e}", settings_.peer, *trial.peer_error);
    if (!trial.passed()) outcome = "FAILED: " + (trial.failure.empty() ? outcome : trial.failure);
    const auto& executable = trial.executable;
    return fmt::format(row_format, trial.named.group, trial.named.token, batch(trial.named.problem),
                       executable ? name_of(trial.origin) : "-",
                       executable ? executable->plan().launches.size() : 0, cell(trial.time_us, 2),
                       cell(trial.copy_us, 2), cell(trial.peer_us, 2), cell(speedup(trial), 2),
                       outcome);
}

std::string Report::json(const BenchTrial& trial) const {
    Json line = {{"token", trial.named.token},
                 {"batch", batch(trial.named.problem)},
                 {"device", device_},
                 {"passed", trial.passed()}};
    const auto put = [&](const char* key, std::optional<double> value) {
        if (value) line[key] = *value;
    };
    if (!trial.named.group.empty()) line["group"] = trial.named.group;
    if (const std::string fused = describe_fused(trial.named.problem); !fused.empty())
        line["with"] = fused;
    if (!trial.failure.empty()) line["failure"] = trial.failure;
    put("time_us", trial.time_us);
    put("copy_us", trial.copy_us);
    if (trial.verdict) {
        line["error"] = trial.verdict->error;
        line["bound"] = trial.verdict->bound;
        line["input_untouched"] = trial.verdict->input_untouched;
        line["gaps_untouched"] = trial.verdict->gaps_untouched;
    }
    if (trial.peer) {
        line["peer"] = settings_.peer;
        put("peer_us", trial.peer_us);
        put("peer_error", trial.peer_error);
        line["peer_work_bytes"] = trial.peer->work_bytes;
    }
    if (trial.executable) {
        line["origin"] = name_of(trial.origin);
        line["plan_ms"] = trial.plan_ms;
        line["work_bytes"] = trial.executable->plan().work_bytes;
        line["kernels"] = kernels_json(*trial.executable);
        if (explain_) line["explain"] = explanation(trial);
    }
    return line.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void Report::count(const BenchTrial& trial) {
    ++trials_;
    if (!trial.passed()) ++failures_;
    // A wrong answer has no speed, and neither has doing nothing.
    if (!trial.passed() || !trial.executable || !trial.time_us || !trial.copy_us ||
        batch(trial.named.problem) == 0)
        return;
    auto group = std::ranges::find(groups_, trial.named.group, &Group::name);
    if (group == groups_.end()) group = groups_.insert(group, {trial.named.group});
    group->times_us.push_back(*trial.time_us);
    group->over_copy.push_back(*trial.time_us / *trial.copy_us);
    if (const auto ratio = speedup(trial)) group->speedups.push_back(*ratio);
    group->work_bytes += trial.executable->plan().work_bytes;
    if (trial.peer) group->peer_work_bytes += trial.peer->work_bytes;
}

std::string Report::summary() const {
    std::string text;
    for (const Group& group : groups_) {
        text += fmt::format("{}: {} problems, geometric mean {} us, {} copies", group.name,
                            group.times_us.size(), cell(geometric_mean(group.times_us), 2),
                            cell(geometric_mean(group.over_copy), 2));
        if (!group.speedups.empty())
            text += fmt::format(", {} times the speed of {} (least {:.2f}), work {} MiB against {}",
                                cell(geometric_mean(group.speedups), 3), settings_.peer,
                                std::ranges::min(group.speedups), group.work_bytes >> 20,
                                group.peer_work_bytes >> 20);
        text += '\n';
    }
    return text + fmt::format("{} of {} problems failed\n", failures_, trials_);
}

} // namespace solfft
