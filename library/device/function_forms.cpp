#include "device/function_forms.h"

#include <fmt/format.h>

#include <algorithm>

namespace solfft {
namespace {

/// What one more copy adds. That leaves out routines that all copies call, as a division's do.
int64_t length_of(const FunctionCopies& function, const Kernel& kernel,
                  const ProbeLength& probe_length) {
    constexpr int further_calls = 4;
    const auto length_with = [&](int more) {
        std::vector<std::string> options;
        options.reserve(kernel.functions.size());
        for (const FunctionCopies& each : kernel.functions)
            options.push_back(
                fmt::format("-D{}CALLS={}", each.prefix, &each == &function ? 1 + more : 1));
        return probe_length(options);
    };
    return (length_with(further_calls) - length_with(0)) / further_calls;
}

/// A loop costs next to nothing, so it is taken well before the room runs out.
std::string_view form_of(const FunctionCopies& function, int64_t length, int64_t room) {
    const bool loops =
        function.in_loop < function.written_out && function.written_out * length > room / 2;
    const int64_t copies = loops ? function.in_loop : function.written_out;
    if (copies * length > room && function.may_stand_apart) return "APART";
    return loops ? "LOOPS" : "";
}

} // namespace

std::vector<std::string> function_forms(const Kernel& kernel, const ProbeLength& probe_length) {
    std::vector<int64_t> lengths;
    int64_t written_out = 0;
    for (const FunctionCopies& function : kernel.functions)
        written_out +=
            function.written_out * lengths.emplace_back(length_of(function, kernel, probe_length));

    std::vector<std::string> options;
    for (size_t i = 0; i < lengths.size(); ++i) {
        const FunctionCopies& function = kernel.functions[i];
        const int64_t own = function.written_out * lengths[i];
        const int64_t others = std::min(written_out - own, kernel.spare_instructions / 2);
        const std::string_view form =
            form_of(function, lengths[i], kernel.spare_instructions - others);
        if (!form.empty()) options.push_back(fmt::format("-D{}{}", function.prefix, form));
    }
    return options;
}

} // namespace solfft
