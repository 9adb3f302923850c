#include "common/command_line.h"
#include "common/function_options.h"
#include "common/progress.h"
#include "fft-bench/fused_options.h"
#include "fft-bench/report.h"
#include "fft-bench/transform_file.h"
#include "solution_map/lookup.h"
#include "support/parallel.h"

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <span>

namespace solfft {
namespace {

/// The most that is checked without being asked.
constexpr int64_t small_bytes = 64 << 20;
/// Plans that wait to be timed hold device memory, so only this many are made ahead.
constexpr size_t plans_ahead = 512;

struct Options {
    BenchSettings settings;
    std::optional<bool> check;
    RawFiles files;
    bool explain = false, json = false, time_plans = false;
};

void add_options(CLI::App& app, Options& options) {
    BenchSettings& settings = options.settings;
    const auto any_case_none = [](const std::string& name) {
        return CLI::detail::to_lower(name) == "none" ? "none" : name;
    };
    app.add_option("--map", settings.plan.map, "Take plans from this map file, or from none")
        ->transform(any_case_none);
    app.add_option("--arch", settings.plan.arch, "Use the map's entries for this arch")
        ->transform(CLI::detail::to_lower);
    const auto add_switch = [&](const char* name, auto& setting, bool value, const char* help) {
        return app.add_flag_callback(name, [&setting, value] { setting = value; }, help);
    };
    auto* check = add_switch("--check", options.check, true,
                             "Compare with FFTW; the input and all gaps must be untouched");
    add_switch("--no-check", options.check, false, "Do not check even one small problem")
        ->excludes(check);
    auto* compare =
        app.add_option("--compare", settings.peer,
                       "Time this library too, in turns. plain: our transform with nothing fused "
                       "into it, which for a DCT is r2c. bare: the same problem without its load "
                       "and store functions")
            ->transform(CLI::IsMember({"cufft", "fftw", "plain", "bare"}, CLI::ignore_case));
    add_switch("--no-peer-check", settings.check_peer, false,
               "Do not measure that library's error");
    add_switch("--no-time", settings.time, false, "Only plan and check, a problem on each core");
    app.add_flag("--time-plans", options.time_plans,
                 "Plan one problem at a time, so that plan_ms is that of an idle machine");
    app.add_option_function<int>(
           "--threads",
           [](int threads) { setenv("SOLFFT_THREADS", std::to_string(threads).c_str(), 1); },
           "Threads of the cpu device and of FFTW. Default: SOLFFT_THREADS, or all cores")
        ->check(CLI::Range(1, 1024));
    app.add_flag("--explain", options.explain, "Print the plan's origin, tree and kernels");
    app.add_flag("--json", options.json, "Print one JSON object for each problem");
    auto* input =
        app.add_option("--input", options.files.input, "Transform this raw buffer, untimed");
    auto* output = app.add_option("--output", options.files.output, "Save its transform here");
    input->needs(output)->excludes(compare, app.get_option("--suite"));
    output->needs(input);
    app.add_option("--filter", options.files.filter, "The raw filter to convolve it with")
        ->needs(input);
    app.footer("Examples:\n"
               "  fft-bench --length 100 --precision double\n"
               "  fft-bench --length 192 192 96 --type r2c --compare cufft --explain\n"
               "  fft-bench --length 4096 --batch 8192 --type convolve --compare cufft\n"
               "  fft-bench --suite benchmarks/suite.txt --group prime --check --json");
}

using Finish = std::function<void(const BenchTrial&)>;

/// Compiles on all cores, and then measures on a quiet machine.
void run_in_turn(std::span<const NamedProblem> problems, const std::shared_ptr<Device>& device,
                 const BenchSettings& settings, size_t ahead, Progress& progress,
                 const Finish& finish) {
    Workbench bench(device);
    for (size_t first = 0; first < problems.size(); first += ahead) {
        std::vector<BenchTrial> trials(std::min(ahead, problems.size() - first));
        parallel_for(trials.size(), [&](size_t i) {
            trials[i] = prepare(problems[first + i], device, settings);
            progress.advance();
        });
        for (BenchTrial& trial : trials) {
            measure(trial, bench, settings);
            finish(trial);
        }
    }
}

void run_at_once(std::span<const NamedProblem> problems, const std::shared_ptr<Device>& device,
                 const BenchSettings& settings, Progress& progress, const Finish& finish) {
    std::atomic<size_t> next = 0;
    std::mutex finishing;
    parallel_for(available_cores(), [&](size_t) {
        Workbench bench(device);
        for (size_t i = next++; i < problems.size(); i = next++) {
            BenchTrial trial = prepare(problems[i], device, settings);
            progress.advance();
            measure(trial, bench, settings);
            const std::scoped_lock lock(finishing);
            finish(trial);
        }
    });
}

/// Reads the map once before any problem does, so that a fault in it is reported once.
void open_chosen_map(const PlanOptions& options) {
    if (options.map.empty() || options.map == "none") return;
    const auto map = open_map(options.map);
    for (const std::string& warning : map->warnings)
        fmt::print(stderr, "warning: {}\n", warning);
}

bool is_small(const Problem& problem) {
    return span_bytes(problem, Side::input) + span_bytes(problem, Side::output) <= small_bytes;
}

/// `first` is the only problem, or the first of a suite, whose problems all have the same
/// functions.
BenchSettings settings_for(const Options& options, const Problem& first, bool is_suite) {
    const bool from_file = !options.files.input.empty();
    if (from_file && is_convolution(first) == options.files.filter.empty())
        throw CLI::ValidationError("--filter", "is needed with --input for a convolution or a "
                                               "correlation, and for nothing else");
    if (has_functions(first) && options.check.value_or(false))
        throw CLI::ValidationError("--check", "cannot know what a load or store function computes; "
                                              "get its result with --input and --output");
    BenchSettings settings = options.settings;
    settings.time &= !from_file;
    settings.check =
        options.check.value_or(!is_suite && !from_file && !has_functions(first) && is_small(first));
    return settings;
}

int run(const ProblemOptions& named, const FusedOptions& fused, const FunctionOptions& functions,
        const Options& options) {
    const std::vector<NamedProblem> problems = functions.given_to(fused.problems(named));
    BenchSettings settings = settings_for(options, problems[0].problem, named.is_suite());
    settings.user = functions.user_data();
    open_chosen_map(settings.plan);
    const auto device = open_device(named.device());

    const Format text_format = named.is_suite() ? Format::table : Format::record;
    Report report(options.json ? Format::json : text_format, options.explain, device->name(),
                  settings);
    if (!options.json) fmt::print("{}\n", report.heading());
    {
        // Each problem takes two steps: planning and measuring.
        Progress progress("fft-bench", named.is_suite() ? 2 * problems.size() : 0);
        const Finish finish = [&](const BenchTrial& trial) {
            if (!options.files.input.empty() && trial.executable)
                transform_file(trial.named.problem, *trial.executable, options.files,
                               settings.user);
            progress.print(report.add(trial));
            progress.advance();
            if (!named.is_suite() && !trial.failure.empty())
                throw std::runtime_error(trial.failure);
        };
        if (settings.time || options.time_plans)
            run_in_turn(problems, device, settings, options.time_plans ? 1 : plans_ahead, progress,
                        finish);
        else
            run_at_once(problems, device, settings, progress, finish);
    }
    if (named.is_suite()) fmt::print(options.json ? stderr : stdout, "{}", report.summary());
    return report.failures() == 0 ? 0 : 1;
}

} // namespace
} // namespace solfft

int main(int argc, char** argv) {
    CLI::App app("Times and checks one FFT, or a suite of them.", "fft-bench");
    solfft::ProblemOptions problems(app, solfft::ProblemOptions::Kinds::all);
    solfft::FusedOptions fused(app);
    solfft::FunctionOptions functions(app);
    solfft::Options options;
    solfft::add_options(app, options);
    return solfft::run_program(app, argc, argv,
                               [&] { return solfft::run(problems, fused, functions, options); });
}
