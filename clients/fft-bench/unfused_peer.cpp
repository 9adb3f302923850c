#include "fft-bench/peer.h"
#include "fft-bench/plain_kernels.h"
#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

/// Transforms and kernels, one after another, and the arrays between them.
class Sequence {
public:
    /// The caller's arrays, and then those of add_array.
    using Array = size_t;
    static constexpr Array input = 0, output = 1, filter = 2;

    Sequence(std::shared_ptr<Device> device, PlanTransform transform)
        : device_(std::move(device)), transform_(std::move(transform)) {}

    /// `problem` is packed, with one loop.
    void add(const Problem& problem, Array from, Array to) {
        const Problem whole = without_ranges(problem);
        Array signal = from;
        Array result = to;
        if (span_bytes(whole, Side::input) > span_bytes(problem, Side::input)) {
            signal = add_array(span_bytes(whole, Side::input));
            add(pad_kernel(problem, device_->target()), from, signal);
        }
        if (span_bytes(whole, Side::output) > span_bytes(problem, Side::output)) {
            const bool reuses =
                signal != from && is_real(whole, Side::input) == is_real(whole, Side::output);
            result = reuses ? signal : add_array(span_bytes(whole, Side::output));
        }
        if (is_convolution(whole))
            add_convolution(whole, signal, result);
        else
            add_transform(whole, signal, result);
        if (result != to) add(crop_kernel(problem, device_->target()), result, to);
    }

    Peer peer() const {
        int64_t work_bytes = 0;
        for (const int64_t bytes : array_bytes_)
            work_bytes += bytes;
        for (const Step& step : steps_)
            work_bytes += step.peer.work_bytes;
        return {device_, work_bytes, [*this](Workbench& bench) { return runner(bench); }};
    }

private:
    struct Step {
        Peer peer;
        Array from, to, filter;
    };

    Array add_array(int64_t bytes) {
        array_bytes_.push_back(bytes);
        return filter + array_bytes_.size();
    }

    void add(const Kernel& kernel, Array from, Array to, Array factors = filter) {
        Runner run = [loaded = device_->load(kernel),
                      blocks = kernel.blocks](const Buffers& buffers, Stream stream) {
            loaded->launch(blocks,
                           {.in = buffers.input, .out = buffers.output, .filter = buffers.filter},
                           stream);
        };
        steps_.push_back({{.runner = [run](Workbench&) { return run; }}, from, to, factors});
    }

    void add_transform(Problem problem, Array from, Array to) {
        problem.in_place = from == to;
        steps_.push_back({transform_(problem), from, to, filter});
    }

    void add_convolution(const Problem& problem, Array from, Array to) {
        std::vector<int64_t> lengths(problem.axes.size());
        std::ranges::transform(problem.axes, lengths.begin(), &Dim::n);
        const bool real = is_halved(problem);
        const Problem forward =
            packed({.kind = real ? Kind::r2c : Kind::c2c, .precision = problem.precision}, lengths,
                   batch(problem));
        const Problem backward = packed({.kind = real ? Kind::c2r : Kind::c2c,
                                         .sign = Sign::backward,
                                         .precision = problem.precision},
                                        lengths, batch(problem));

        Array factors = filter;
        if (problem.filter == FilterForm::samples) {
            Problem of_filter = filter_as_input(problem);
            of_filter.loops.resize(1, {1});
            of_filter = packed(of_filter);
            factors = add_array(span_bytes(of_filter, Side::output));
            add(of_filter, filter, factors);
        }
        const Array spectrum = real ? add_array(span_bytes(forward, Side::output)) : to;
        add_transform(forward, from, spectrum);
        add(multiply_kernel(problem, device_->target()), spectrum, spectrum, factors);
        add_transform(backward, spectrum, to);
    }

    Runner runner(Workbench& bench) const {
        std::vector<DeviceMemory> own;
        own.reserve(array_bytes_.size());
        for (const int64_t bytes : array_bytes_)
            own.push_back(device_->allocate(bytes));
        std::vector<Runner> runners;
        runners.reserve(steps_.size());
        for (const Step& step : steps_)
            runners.push_back(step.peer.runner(bench));

        return [own, runners, steps = steps_](const Buffers& given, Stream stream) {
            const auto address = [&](Array array) {
                if (array > filter) return own[array - filter - 1].get();
                return array == output
                           ? given.output
                           : const_cast<void*>(array == input ? given.input : given.filter);
            };
            for (size_t i = 0; i < steps.size(); ++i)
                runners[i]({.input = address(steps[i].from),
                            .output = address(steps[i].to),
                            .filter = address(steps[i].filter)},
                           stream);
        };
    }

    std::shared_ptr<Device> device_;
    PlanTransform transform_;
    std::vector<Step> steps_;
    std::vector<int64_t> array_bytes_;
};

bool is_packed(const Problem& problem) {
    const Problem dense = packed(problem);
    const int64_t distance = problem.loops[0].filter;
    Problem shared = dense;
    shared.loops[0].filter = 0;
    return problem.loops.size() == 1 && dense == problem &&
           (distance == 0 || distance * filter_element_bytes(problem) == filter_bytes(shared));
}

} // namespace

Peer plan_unfused(const Problem& problem, const std::shared_ptr<Device>& device,
                  const PlanTransform& transform) {
    const auto refuse = [](bool holds, std::string_view what) {
        if (holds)
            throw Error(Status::unsupported, "--compare: another library is unsupported {}", what);
    };
    refuse(has_functions(problem), "with a load or store function; use --compare plain");
    if (!is_convolution(problem) && !has_ranges(problem)) return transform(problem);
    refuse(scalar_bytes(problem.precision) == 2, "for a convolution or a range of 16-bit data");
    refuse(!is_packed(problem), "for a convolution or a range that is not packed");
    refuse(problem.in_place && has_ranges(problem), "for a linear convolution or a range in place");

    Sequence sequence(device, transform);
    sequence.add(problem, Sequence::input, problem.in_place ? Sequence::input : Sequence::output);
    return sequence.peer();
}

} // namespace solfft
