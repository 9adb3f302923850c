// A libFuzzer target. Whatever the bytes, a reader may only succeed or throw Error, and a map that
// it accepts must survive being written, read again and pruned.

#include "solution_map/edit.h"
#include "solution_map/read.h"
#include "solution_map/token.h"
#include "solution_map/write.h"
#include "support/error.h"

#include <cstdlib>

namespace solfft {
namespace {

template <class Reader>
auto attempt(Reader read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const Error&) {
        return std::nullopt;
    }
}

void require(bool holds) {
    if (!holds) std::abort();
}

void fuzz(std::string_view text) {
    if (const auto problem = attempt([&] { return problem_from_token(text); }))
        require(problem_from_token(minimal_token(*problem)).axes.size() == problem->axes.size());
    if (const auto map = attempt([&] { return read_map(text, "fuzz"); })) {
        const std::string written = write_map(*map);
        require(write_map(read_map(written, "written")) == written);
        const SolutionMap lean = pruned(in_oldest_version(*map), [](Place) { return true; });
        read_map(write_map(lean), "pruned");
    }
}

} // namespace
} // namespace solfft

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    solfft::fuzz({data, size});
    return 0;
}
