#include "support/expect_correct.h"

#include "runtime/choose_plan.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace solfft {
namespace {

void expect_correct(const Problem& problem, const Plan& plan, const std::shared_ptr<Device>& device,
                    const InputOptions& input) {
    const Verdict verdict = Reference(problem, input).check({plan, device, WorkOwner::caller});
    EXPECT_TRUE(verdict.passed()) << describe(verdict) << "\n"
                                  << spell(problem) << "\n"
                                  << describe(plan.recipe);
}

} // namespace

std::shared_ptr<Device> test_device() {
    static const auto device = open_device();
    return device;
}

bool is_gpu(const Device& device) {
    return device.target().dialect == Dialect::amd || device.target().dialect == Dialect::nvidia;
}

std::string spell(const Problem& problem) {
    const auto dims = [](const std::vector<Dim>& list) {
        std::string text;
        for (const Dim& dim : list)
            text +=
                fmt::format("{}{{{}, {}, {}}}", text.empty() ? "" : ", ", dim.n, dim.in, dim.out);
        return text;
    };
    constexpr std::array kinds = {"c2c", "r2c", "c2r"};
    constexpr std::array precisions = {"f16", "bf16", "f32", "f64"};
    return fmt::format(
        "{{.axes = {{{}}}, .loops = {{{}}}, .kind = Kind::{}, .sign = Sign::{}, .precision = "
        "Precision::{}{}{}{}{}, .scale = {}}}",
        dims(problem.axes), dims(problem.loops), kinds.at(static_cast<size_t>(problem.kind)),
        problem.sign == Sign::forward ? "forward" : "backward",
        precisions.at(static_cast<size_t>(problem.precision)),
        problem.in_place ? ", .in_place = true" : "",
        problem.planar_input ? ", .planar_input = true" : "",
        problem.planar_output ? ", .planar_output = true" : "",
        problem.may_overwrite_input ? ", .may_overwrite_input = true" : "", problem.scale);
}

void expect_correct(const Problem& problem, const Recipe& recipe,
                    const std::shared_ptr<Device>& device, const InputOptions& input) {
    validate(problem);
    expect_correct(problem, build_plan(problem, recipe, device->target()), device, input);
}

void expect_correct(const Problem& problem, const InputOptions& input) {
    expect_correct(problem, choose_plan(problem, test_device()->target()).plan, test_device(),
                   input);
}

} // namespace solfft
