// What the library does to the process that it lives in.

#include "c_plan.h"
#include "gpu_runtime.h"
#include "runtime/choose_plan.h"

#include <fmt/format.h>
#include <malloc.h>

#include <clocale>
#include <filesystem>
#include <fstream>

namespace solfft {
namespace {

struct Usage {
    int64_t heap_bytes = 0, device_bytes = 0, mapped_code = 0, open_files = 0;
};

Usage usage() {
    const auto heap = mallinfo2();
    Usage result{.heap_bytes = static_cast<int64_t>(heap.uordblks + heap.hblkhd)};
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
        result.mapped_code += line.find(" r-xp ") != std::string::npos;
    result.open_files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    if (is_gpu(*test_device())) {
        size_t free = 0;
        size_t total = 0;
        enter_gpu();
        EXPECT_EQ(call_driver("hipMemGetInfo", "cuMemGetInfo_v2", &free, &total), 0);
        result.device_bytes = static_cast<int64_t>(total - free);
    }
    return result;
}

TEST(Host, PlanChurnUsesBoundedResources) {
    const auto churn = [](int64_t first, int64_t last) {
        std::vector<Problem> problems;
        for (int64_t n = first; n < last; ++n) // on the emulator, kernels that compile quickly
            problems.push_back(is_gpu(*test_device()) ? dense({}, {n + 1})
                                                      : Problem{.axes = {{2 + n % 3, 1, n}}});
        problems.insert(problems.end(), 16, needs_work()); // megabytes of tables and work each
        expect_right(problems);
    };
    constexpr int64_t full = 140; // more kernels than a device keeps loaded
    churn(1, full);
    const Usage before = usage();
    churn(full, is_gpu(*test_device()) ? 500 : 200);
    const Usage after = usage();
    EXPECT_LE(after.heap_bytes, before.heap_bytes + (8 << 20));
    EXPECT_LE(after.device_bytes, before.device_bytes + (8 << 20));
    EXPECT_LE(after.mapped_code, before.mapped_code);
    EXPECT_LE(after.open_files, before.open_files);
}

/// Makes a locale with a decimal comma, since a machine may have none installed.
bool enter_comma_locale() {
    const std::filesystem::path folder = testing::TempDir() + fmt::format("solfft-{}", getpid());
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "source")
        << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
    const std::string command =
        fmt::format("cd '{}' && localedef -c -i source ./comma 2>/dev/null", folder.string());
    // It reports failure over the categories that are left out, so setlocale is the judge.
    std::ignore = std::system(command.c_str()); // NOLINT(bugprone-command-processor)
    setenv("LOCPATH", folder.c_str(), 1);
    const bool entered = std::setlocale(LC_NUMERIC, "comma") != nullptr;
    if (entered) std::locale::global({std::locale::classic(), "comma", std::locale::numeric});
    unsetenv("LOCPATH");
    std::filesystem::remove_all(folder);
    return entered;
}

TEST(Host, DecimalCommaLocaleChangesNothingAndIsNotChanged) {
    const Problem problem = dense({.scale = 0.375}, {1260}, 1234);
    const auto source = [&] {
        return choose_plan(problem, test_device()->target()).plan.launches.at(0).kernel.source;
    };
    const std::string in_c_locale = source();
    if (!enter_comma_locale()) GTEST_SKIP() << "localedef cannot make a locale here";
    EXPECT_EQ(source(), in_c_locale);
    EXPECT_TRUE(CPlan(problem).is_right());
    EXPECT_STREQ(std::localeconv()->decimal_point, ",");
    EXPECT_EQ(std::use_facet<std::numpunct<char>>(std::locale()).decimal_point(), ',');
    std::locale::global(std::locale::classic());
}

} // namespace
} // namespace solfft
