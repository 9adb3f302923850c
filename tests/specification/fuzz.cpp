// A libFuzzer target. Whatever the bytes, reading may only succeed or throw Error, and so may
// turning a candidate into a recipe.

#include "specification/candidates.h"
#include "specification/specification.h"
#include "support/error.h"

namespace solfft {
namespace {

void fuzz(std::string_view text) {
    constexpr int64_t quick_to_plan = 2048;
    const Specification specification = read_specification(text, "fuzz");
    for (const Section& section : specification.sections)
        describe(section.space[section.space.size() - 1]);

    const Section& section = specification.sections.front();
    const Problem problem = fft_problems(section).front();
    if (points(problem) > quick_to_plan) return;
    int rejected = 0;
    CandidateSource source(section.space, {problem, {}}, [&](auto&&...) { ++rejected; });
    source.next([&] { return rejected == 4; });
}

} // namespace
} // namespace solfft

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    try {
        solfft::fuzz({data, size});
    } catch (const solfft::Error&) {
        return 0; // a refusal is an answer
    }
    return 0;
}
