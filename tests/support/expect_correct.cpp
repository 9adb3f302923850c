#include "support/expect_correct.h"

#include "device/emulator.h"
#include "runtime/choose_plan.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace solfft {
namespace {

std::string spell_dims(const std::vector<Dim>& dims) {
    constexpr std::array symmetries = {"none", "dct1", "dct2", "dct3", "dct4",
                                       "dst1", "dst2", "dst3", "dst4"};
    std::string text;
    for (const Dim& dim : dims) {
        text += fmt::format("{}{{{}, {}, {}", text.empty() ? "" : ", ", dim.n, dim.in, dim.out);
        if (dim != Dim{dim.n, dim.in, dim.out})
            text +=
                fmt::format(", {{{}, {}}}, {{{}, {}}}, Symmetry::{}, {}, {}", dim.read.first,
                            dim.read.count, dim.written.first, dim.written.count,
                            symmetries.at(static_cast<size_t>(dim.symmetry)), dim.filter, dim.taps);
        text += '}';
    }
    return text;
}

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

std::shared_ptr<Device> cluster_device() {
    static const auto device = test_device()->target().max_cluster > 1
                                   ? test_device()
                                   : open_emulator({.target = with_clusters()});
    return device;
}

bool is_gpu(const Device& device) {
    return device.target().dialect == Dialect::amd || device.target().dialect == Dialect::nvidia;
}

std::string spell(const Problem& problem) {
    constexpr std::array kinds = {
        "c2c", "r2c", "c2r", "r2r", "complex_convolution", "real_convolution"};
    constexpr std::array precisions = {"f16", "bf16", "f32", "f64"};
    constexpr std::array forms = {"", ", .filter = FilterForm::real_spectrum",
                                  ", .filter = FilterForm::samples"};
    const auto flag = [](const char* name, bool set) {
        return set ? fmt::format(", .{} = true", name) : "";
    };
    const auto source = [](const char* name, const std::string& text) {
        return text.empty() ? "" : fmt::format(", .{} = R\"({})\"", name, text);
    };
    return fmt::format(
        "{{.axes = {{{}}}, .loops = {{{}}}, .kind = Kind::{}, .sign = Sign::{}, .precision = "
        "Precision::{}{}{}{}{}, .scale = {}{}{}{}{}{}, .loaded_bytes = {}, .stored_bytes = {}}}",
        spell_dims(problem.axes), spell_dims(problem.loops),
        kinds.at(static_cast<size_t>(problem.kind)),
        problem.sign == Sign::forward ? "forward" : "backward",
        precisions.at(static_cast<size_t>(problem.precision)), flag("in_place", problem.in_place),
        flag("planar_input", problem.planar_input), flag("planar_output", problem.planar_output),
        flag("may_overwrite_input", problem.may_overwrite_input), problem.scale,
        flag("orthogonal", problem.orthogonal), flag("correlates", problem.correlates),
        forms.at(static_cast<size_t>(problem.filter)),
        source("load_function", problem.load_function),
        source("store_function", problem.store_function), problem.loaded_bytes,
        problem.stored_bytes);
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
