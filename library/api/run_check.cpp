#include "api/run_check.h"

#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

/// Input elements may repeat, so counting them is not enough.
bool is_solid(std::vector<Extent> dims) {
    std::ranges::sort(dims, {}, &Extent::stride);
    int64_t covered = 1;
    for (const auto [n, stride] : dims) {
        if (n > 1 && stride > covered) return false;
        covered += (n - 1) * stride;
    }
    return true;
}

} // namespace

RunCheck::RunCheck(const Plan& plan)
    : in_place_(plan.problem.in_place), is_empty_(plan.launches.empty()) {
    const Problem& problem = plan.problem;
    const auto array = [&](const char* name, Side side, bool needed) {
        const int64_t bytes = array_bytes(problem, side);
        return Array{.name = name,
                     .needed = needed,
                     .written = side == Side::output || problem.may_overwrite_input,
                     .bytes = bytes,
                     .alignment = has_function(problem, side) ? 1 : scalar_bytes(problem.precision),
                     .solid = is_solid(extents(problem, side)),
                     .optional = bytes == 0};
    };
    arrays_ = {array("input", Side::input, true),
               array("input_imag", Side::input, problem.planar_input),
               array("output", Side::output, true),
               array("output_imag", Side::output, problem.planar_output),
               {"filter", is_convolution(problem), false, filter_bytes(problem),
                scalar_bytes(arithmetic_of(problem.precision)), is_solid(filter_extents(problem))},
               {"work", plan.work_bytes > 0, true, plan.work_bytes, 16, true, true}};
}

void RunCheck::operator()(const solfft_arguments& arguments) const {
    if (is_empty_) return;
    const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
    Addresses addresses = {
        address(arguments.input),  address(arguments.input_imag),
        address(arguments.output), address(arguments.output_imag),
        address(arguments.filter), arrays_[work].needed ? address(arguments.work) : 0};
    for (int i = 0; i < count; ++i) {
        const Array& array = arrays_[i];
        if (array.needed && !array.optional && addresses[i] == 0)
            throw Error(Status::invalid_argument, "{} is null{}", array.name,
                        i == input || i == output ? ""
                        : i == filter             ? "; a convolution needs solfft_execute_with"
                                                  : "; planar data needs solfft_execute_with");
        if (!array.needed && addresses[i] != 0)
            throw Error(Status::invalid_argument, "{} is given, but {}", array.name,
                        i == filter ? "the plan is not a convolution" : "that side is not planar");
        if ((addresses[i] & (array.alignment - 1)) != 0)
            throw Error(Status::invalid_argument, "{} is at {:#x}, but must be aligned to {} bytes",
                        array.name, addresses[i], array.alignment);
    }
    if (addresses[work] != 0 && arguments.work_bytes < arrays_[work].bytes)
        throw Error(Status::work_buffer_too_small, "work_bytes is {}, but the plan needs {} bytes",
                    arguments.work_bytes, arrays_[work].bytes);
    if (in_place_) {
        if (addresses[input] != addresses[output] ||
            addresses[input_imag] != addresses[output_imag])
            throw Error(Status::invalid_argument,
                        "input and output differ, but the plan is SOLFFT_IN_PLACE");
        addresses[input] = addresses[input_imag] = 0;
    }
    check_apart(addresses);
}

/// Arrays with gaps may lie in each other's gaps, so those are only told from the very same array.
void RunCheck::check_apart(const Addresses& addresses) const {
    const auto begins_within = [&](int i, int j) {
        const uintptr_t distance = addresses[i] - addresses[j];
        return distance < static_cast<uintptr_t>(arrays_[j].solid ? arrays_[j].bytes : 1);
    };
    for (int i = 0; i < count; ++i)
        for (int j = i + 1; j < count; ++j)
            if (addresses[i] != 0 && addresses[j] != 0 &&
                (arrays_[i].written || arrays_[j].written) &&
                (begins_within(i, j) || begins_within(j, i)))
                throw Error(
                    Status::invalid_argument, "{} overlaps {}{}", arrays_[j].name, arrays_[i].name,
                    i == input && j == output ? ", but the plan is SOLFFT_OUT_OF_PLACE" : "");
}

} // namespace solfft
