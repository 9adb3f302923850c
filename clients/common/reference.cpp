#include "common/reference.h"

#include "common/fftw_transform.h"
#include "common/host_memory.h"
#include "common/scalar_walk.h"
#include "common/scalars.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

namespace solfft {
namespace {

// Both guards are NaN in every format, and they differ so that copying a gap shows too.
constexpr uint16_t input_guard = 0xfff9;
constexpr uint16_t output_guard = 0xffff;
constexpr int64_t work_margin = 1024;

template <class Scalar>
using Higher = std::conditional_t<std::is_same_v<Scalar, double>, long double, double>;

template <class Scalar>
Scalar& scalar_at(void* allocation, int64_t offset) {
    return *reinterpret_cast<Scalar*>(static_cast<std::byte*>(allocation) + offset);
}

void fill_with(uint16_t guard, void* memory, int64_t bytes) {
    auto* words = static_cast<uint16_t*>(memory);
    in_pieces(bytes / 2, [=](int64_t a, int64_t b) { std::fill(words + a, words + b, guard); });
}

bool holds_only(uint16_t guard, const void* memory, int64_t bytes) {
    const auto* words = static_cast<const uint16_t*>(memory);
    std::atomic<bool> all = true;
    in_pieces(bytes / 2, [&](int64_t a, int64_t b) {
        if (words[a] != guard || std::memcmp(words + a, words + a + 1, 2 * (b - a - 1)) != 0)
            all = false;
    });
    return all;
}

bool same_bytes(const std::byte* x, const void* original, int64_t bytes) {
    const auto* y = static_cast<const std::byte*>(original);
    std::atomic<bool> same = true;
    in_pieces(bytes, [&](int64_t a, int64_t b) {
        if (std::memcmp(x + a, y + a, b - a) != 0) same = false;
    });
    return same;
}

/// In the planes that hold their own mirror images, makes each value the conjugate of its image,
/// which is zero if it is out of range.
template <class Scalar>
void make_hermitian(const Problem& problem, const Arrays& arrays, void* input) {
    const std::vector<Extent> dims = extents(problem, Side::input);
    const int64_t n = problem.axes[0].n;
    const int64_t rows = ScalarWalk(problem, Side::input, 0).elements() / dims[0].n;
    for (int64_t row = 0; row < rows; ++row) {
        int64_t self = 0;
        int64_t image = 0;
        bool has_image = true;
        for (size_t d = 1, rest = row; d < dims.size(); rest /= dims[d++].n) {
            auto k = static_cast<int64_t>(rest % dims[d].n);
            self += k * dims[d].stride;
            if (d < problem.axes.size()) {
                const Held held(problem, d, Side::input);
                k = held.in_array((held.length - held.in_axis(k)) % held.length);
            }
            has_image &= k >= 0;
            image += k * dims[d].stride;
        }
        for (const int64_t plane : {int64_t{0}, n % 2 == 0 ? n / 2 : 0}) {
            const int64_t k = Held(problem, 0, Side::input).in_array(plane);
            if (k < 0) continue;
            const auto part = [&](int64_t start, int64_t offset) -> Scalar& {
                return scalar_at<Scalar>(input,
                                         (start + k * dims[0].stride) * arrays.step + offset);
            };
            const bool is_real = !has_image || self == image;
            part(self, arrays.imag) =
                Scalar(is_real ? 0 : -static_cast<double>(part(image, arrays.imag)));
            part(self, arrays.real) = has_image ? part(image, arrays.real) : Scalar(0);
        }
    }
}

/// The input's whole allocation. With `real_only`, the imaginary plane is zero.
std::shared_ptr<void> random_input(const Problem& problem, const InputOptions& options,
                                   bool real_only = false) {
    const Arrays arrays = arrays_of(problem, Side::input, options.shift);
    auto allocation = allocate_host(arrays.bytes);
    void* const input = allocation.get();
    fill_with(input_guard, input, arrays.bytes);
    const int64_t zeros = real_only ? arrays.imag : arrays.bytes;
    with_scalar_type(problem.precision, [&]<class Scalar>(Scalar) {
        // Values follow from addresses, so elements that share an address agree.
        ScalarWalk(problem, Side::input, options.shift)
            .visit_all([input, zeros, seed = options.seed](int64_t at, int64_t) {
                scalar_at<Scalar>(input, at) =
                    static_cast<Scalar>(at < zeros ? noise(seed, at) : 0);
            });
        if (options.hermitian && problem.kind == Kind::c2r)
            make_hermitian<Scalar>(problem, arrays, input);
    });
    return allocation;
}

/// The input as transform_packed takes it.
template <class Real>
std::shared_ptr<Real> unpacked(const Problem& problem, void* input, int shift) {
    const ScalarWalk scalars(problem, Side::input, shift);
    const int64_t bytes = scalars.packed_count() * sizeof(Real);
    auto array = std::static_pointer_cast<Real>(allocate_host(bytes));
    if (has_ranges(problem)) fill_with(0, array.get(), bytes);
    with_scalar_type(problem.precision, [&]<class Scalar>(Scalar) {
        scalars.visit_all([input, data = array.get()](int64_t at, int64_t i) {
            data[i] = static_cast<double>(scalar_at<Scalar>(input, at));
        });
    });
    return array;
}

template <class Real>
std::shared_ptr<void> result_of(const Problem& problem, void* input, void* filter, int shift) {
    const auto data = unpacked<Real>(problem, input, shift);
    if (is_convolution(problem)) {
        const Problem of_filter = filter_as_input(problem);
        const auto spectra = unpacked<Real>(of_filter, filter, shift);
        if (problem.filter == FilterForm::samples) transform_packed(of_filter, spectra.get());
        convolve_packed(problem, data.get(), spectra.get());
    } else {
        transform_packed(problem, data.get());
    }
    return data;
}

/// Over the whole result, or 0 if all of it is wanted.
template <class Real>
double mean_square(Problem problem, const void* result) {
    const int64_t wanted = ScalarWalk(problem, Side::output, 0).count();
    for (Dim& axis : problem.axes)
        axis.written = {};
    const ScalarWalk whole(problem, Side::output, 0);
    if (wanted == whole.count()) return 0;
    Real sum = 0;
    const auto* values = static_cast<const Real*>(result);
    whole.visit(0, whole.elements(), [&](int64_t, int64_t i) { sum += values[i] * values[i]; });
    return static_cast<double>(sum / whole.count());
}

/// The length of the real transform that a DCT or DST is by definition.
int64_t logical_length(const Dim& axis) {
    if (axis.symmetry == Symmetry::none) return axis.n;
    if (axis.symmetry == Symmetry::dct1) return 2 * (axis.n - 1);
    return 2 * (axis.symmetry == Symmetry::dst1 ? axis.n + 1 : axis.n);
}

struct Squares {
    double error = 0, expected = 0;
};

template <class Scalar>
Squares compare(const ScalarWalk& scalars, void* actual, const Higher<Scalar>* expected,
                double scale) {
    // The sums leave the scale out, so that an extreme one cannot overflow them.
    const double inverse = scale == 0 ? 1 : 1 / scale;
    std::mutex mutex;
    Squares total;
    in_pieces(scalars.elements(), [&](int64_t first, int64_t last) {
        Squares sums;
        scalars.visit(first, last, [&](int64_t at, int64_t i) {
            const auto value = static_cast<double>(scalar_at<Scalar>(actual, at));
            const double error = static_cast<double>(value - expected[i] * scale) * inverse;
            sums.error += error * error;
            sums.expected += static_cast<double>(expected[i] * expected[i]);
        });
        const std::scoped_lock lock(mutex);
        total = {total.error + sums.error, total.expected + sums.expected};
    });
    return total;
}

/// Overwrites one side's own scalars, which leaves only its gaps to look at.
void cover(const Problem& problem, const ScalarWalk& scalars, void* allocation, uint16_t guard) {
    with_scalar_type(problem.precision, [&]<class Scalar>(Scalar) {
        const uint64_t pattern = guard * uint64_t{0x0001'0001'0001'0001};
        scalars.visit_all([=](int64_t at, int64_t) {
            std::memcpy(static_cast<std::byte*>(allocation) + at, &pattern, sizeof(Scalar));
        });
    });
}

} // namespace

double error_bound(const Problem& problem) {
    bool rough = false;
    double steps = 0;
    for (const Dim& axis : problem.axes) {
        rough |= largest_prime_factor(logical_length(axis)) > 13;
        steps += std::log2(logical_length(axis));
    }
    // A single point is copied exactly, unless a factor rounds it as one step would.
    if (problem.scale != 1 || is_convolution(problem)) steps = std::max(steps, 1.0);
    // The errors of a convolution's transforms are independent, so their squares add.
    if (is_convolution(problem)) steps *= problem.filter == FilterForm::samples ? 3 : 2;
    const double unit = problem.precision == Precision::f64 ? 0x1p-53 : 0x1p-24;
    const double arithmetic = (rough ? 4 : 2) * unit * std::sqrt(steps);
    if (problem.precision == Precision::f16) return arithmetic + 0x1p-11;
    return problem.precision == Precision::bf16 ? arithmetic + 0x1p-8 : arithmetic;
}

std::string describe(const Verdict& verdict) {
    return fmt::format("error {:.2e} ({}bound {:.2e}){}{}", verdict.error,
                       verdict.error <= verdict.bound ? "" : "OVER THE ", verdict.bound,
                       verdict.input_untouched ? "" : ", INPUT OVERWRITTEN",
                       verdict.gaps_untouched ? "" : ", GAP OVERWRITTEN");
}

Reference::Reference(const Problem& problem, const InputOptions& options)
    : problem_(problem), shift_(options.shift), input_(random_input(problem, options)) {
    if (is_convolution(problem))
        filter_ = random_input(filter_as_input(problem), {~options.seed, shift_, options.hermitian},
                               problem.filter == FilterForm::real_spectrum);
    with_scalar_type(problem.precision, [&]<class Scalar>(Scalar) {
        expected_ = result_of<Higher<Scalar>>(problem, input_.get(), filter_.get(), shift_);
        mean_square_ = mean_square<Higher<Scalar>>(problem, expected_.get());
    });
}

Verdict Reference::check(const Executable& executable) const {
    Workbench bench(executable.device());
    return check(executable, bench);
}

Verdict Reference::check(const Executable& executable, Workbench& bench) const {
    const int64_t work_bytes = executable.plan().work_bytes;
    std::byte* work = bench.work(work_bytes + work_margin);
    bench.device().fill(work, output_guard & 0xff, work_bytes + work_margin, bench.stream());
    Verdict verdict = check(bench.runner(executable), bench);
    std::byte* host = bench.staging(work_margin);
    bench.device().download(host, work + work_bytes, work_margin);
    verdict.gaps_untouched &= holds_only(output_guard, host, work_margin);
    return verdict;
}

Verdict Reference::check(const Runner& runner, Workbench& bench) const {
    const ScalarWalk in(problem_, Side::input, shift_);
    const ScalarWalk out(problem_, Side::output, shift_);
    Device& device = bench.device();
    std::byte* input = bench.allocation(problem_, Side::input, shift_);
    std::byte* output = bench.allocation(problem_, Side::output, shift_);
    std::byte* filter = filter_ ? bench.filter_allocation(problem_, shift_) : nullptr;
    const int64_t filter_bytes =
        filter_ ? arrays_of(filter_as_input(problem_), Side::input, shift_).bytes : 0;
    std::byte* host =
        bench.staging(std::max({in.allocation_bytes(), out.allocation_bytes(), filter_bytes}));

    device.upload(input, input_.get(), in.allocation_bytes());
    if (filter_) device.upload(filter, filter_.get(), filter_bytes);
    if (!problem_.in_place)
        device.fill(output, output_guard & 0xff, out.allocation_bytes(), bench.stream());
    runner(bench.buffers(problem_, shift_), bench.stream());
    device.synchronize(bench.stream());
    device.download(host, output, out.allocation_bytes());

    Squares sums = with_scalar_type(problem_.precision, [&]<class Scalar>(Scalar) {
        return compare<Scalar>(out, host, static_cast<const Higher<Scalar>*>(expected_.get()),
                               problem_.scale);
    });
    sums.expected = std::max(sums.expected, mean_square_ * static_cast<double>(out.count()));
    Verdict verdict{.error = sums.error == 0 ? 0 : std::sqrt(sums.error / sums.expected),
                    .bound = error_bound(problem_)};
    // Below 2^-14, half precision rounds to a fixed step instead of a relative one.
    if (problem_.precision == Precision::f16 && problem_.scale != 0 && sums.expected > 0)
        verdict.bound += 0x1p-25 / std::abs(problem_.scale) *
                         std::sqrt(static_cast<double>(out.count()) / sums.expected);

    const uint16_t guard = problem_.in_place ? input_guard : output_guard;
    cover(problem_, out, host, guard);
    if (problem_.in_place && (is_halved(problem_) || has_ranges(problem_)))
        cover(problem_, in, host, guard);
    verdict.gaps_untouched = holds_only(guard, host, out.allocation_bytes());
    if (filter_) {
        device.download(host, filter, filter_bytes);
        verdict.input_untouched = same_bytes(host, filter_.get(), filter_bytes);
    }
    if (problem_.in_place) return verdict;

    device.download(host, input, in.allocation_bytes());
    if (problem_.may_overwrite_input) {
        cover(problem_, in, host, input_guard);
        verdict.gaps_untouched &= holds_only(input_guard, host, in.allocation_bytes());
    } else {
        verdict.input_untouched &= same_bytes(host, input_.get(), in.allocation_bytes());
    }
    return verdict;
}

} // namespace solfft
