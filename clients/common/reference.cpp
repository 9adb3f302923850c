#include "common/reference.h"

#include "common/fftw_transform.h"
#include "common/host_memory.h"
#include "common/scalars.h"
#include "support/parallel.h"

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

/// Calls body(first, last) on all cores for pieces of 0 to `count`.
void in_pieces(int64_t count, const std::function<void(int64_t, int64_t)>& body) {
    constexpr int64_t piece = 1 << 18;
    parallel_for(ceil_div(count, piece),
                 [&](int64_t i) { body(i * piece, std::min(count, (i + 1) * piece)); });
}

/// The scalars of one side, paired with their places in the array that transform_packed takes.
class Scalars {
public:
    Scalars(const Problem& problem, Side side, int shift)
        : arrays_(arrays_of(problem, side, shift)), dims_(extents(problem, side)),
          parts_(is_real(problem, side) ? 1 : 2) {
        if (problem.axes.empty()) dims_.insert(dims_.begin(), {1, 0});
        pitch_ = parts_ == 1 ? 2 * (dims_[0].n / 2 + 1) : 2 * dims_[0].n;
        for (const Extent& dim : dims_)
            elements_ *= dim.n;
    }

    int64_t elements() const { return elements_; }
    int64_t count() const { return elements_ * parts_; }
    int64_t packed_count() const { return elements_ / dims_[0].n * pitch_; }
    int64_t allocation_bytes() const { return arrays_.bytes; }

    /// Calls body(byte offset, packed index) for the scalars of the elements `first` to `last`.
    template <class Body>
    void visit(int64_t first, int64_t last, Body body) const {
        const auto [n, stride] = dims_[0];
        for (int64_t row = first / n; row * n < last; ++row) {
            const int64_t start = row_start(row);
            const int64_t end = std::min(n, last - row * n);
            for (int64_t k = std::max<int64_t>(0, first - row * n); k < end; ++k) {
                const int64_t at = (start + k * stride) * arrays_.step;
                body(at + arrays_.real, row * pitch_ + k * parts_);
                if (parts_ == 2) body(at + arrays_.imag, row * pitch_ + k * 2 + 1);
            }
        }
    }

    template <class Body>
    void visit_all(Body body) const {
        in_pieces(elements_, [&](int64_t first, int64_t last) { visit(first, last, body); });
    }

private:
    int64_t row_start(int64_t row) const {
        int64_t start = 0;
        for (size_t d = 1; d < dims_.size(); row /= dims_[d++].n)
            start += row % dims_[d].n * dims_[d].stride;
        return start;
    }

    Arrays arrays_;
    std::vector<Extent> dims_;
    int64_t parts_, pitch_ = 0, elements_ = 1;
};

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

bool same_bytes(const std::byte* x, const std::byte* y, int64_t bytes) {
    std::atomic<bool> same = true;
    in_pieces(bytes, [&](int64_t a, int64_t b) {
        if (std::memcmp(x + a, y + a, b - a) != 0) same = false;
    });
    return same;
}

/// In the planes that hold their own mirror images, makes each value the conjugate of its image.
template <class Scalar>
void make_hermitian(const Problem& problem, const Arrays& arrays, void* input) {
    const std::vector<Extent> dims = extents(problem, Side::input);
    const int64_t n = problem.axes[0].n;
    for (int64_t row = 0; row < points(problem) / n * batch(problem); ++row) {
        int64_t self = 0;
        int64_t image = 0;
        for (size_t d = 1, rest = row; d < dims.size(); rest /= dims[d++].n) {
            const auto k = static_cast<int64_t>(rest % dims[d].n);
            self += k * dims[d].stride;
            image += (d < problem.axes.size() && k > 0 ? dims[d].n - k : k) * dims[d].stride;
        }
        for (const int64_t k : {int64_t{0}, n % 2 == 0 ? n / 2 : 0}) {
            const auto part = [&](int64_t start, int64_t offset) -> Scalar& {
                return scalar_at<Scalar>(input,
                                         (start + k * dims[0].stride) * arrays.step + offset);
            };
            const auto imag = static_cast<double>(part(image, arrays.imag));
            part(self, arrays.real) = part(image, arrays.real);
            part(self, arrays.imag) = static_cast<Scalar>(self == image ? 0 : -imag);
        }
    }
}

struct Squares {
    double error = 0, expected = 0;
};

template <class Scalar>
Squares compare(const Scalars& scalars, void* actual, const Higher<Scalar>* expected,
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
void cover(const Problem& problem, const Scalars& scalars, void* allocation, uint16_t guard) {
    with_scalar_type(problem.precision, [&]<class Scalar>(Scalar) {
        const uint64_t pattern = guard * uint64_t{0x0001'0001'0001'0001};
        scalars.visit_all([=](int64_t at, int64_t) {
            std::memcpy(static_cast<std::byte*>(allocation) + at, &pattern, sizeof(Scalar));
        });
    });
}

} // namespace

double error_bound(const Problem& problem) {
    const bool rough = std::ranges::any_of(
        problem.axes, [](const Dim& axis) { return largest_prime_factor(axis.n) > 13; });
    // A single point is copied exactly, unless a scale rounds it as one step would.
    const double steps = std::max(std::log2(points(problem)), problem.scale == 1 ? 0.0 : 1.0);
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
    : problem_(problem), shift_(options.shift) {
    const Scalars scalars(problem, Side::input, shift_);
    input_ = allocate_host(scalars.allocation_bytes());
    void* const input = input_.get();
    fill_with(input_guard, input, scalars.allocation_bytes());
    with_scalar_type(problem.precision, [&]<class Scalar>(Scalar) {
        // Values follow from addresses, so elements that share an address agree.
        scalars.visit_all([input, seed = options.seed](int64_t at, int64_t) {
            scalar_at<Scalar>(input, at) = static_cast<Scalar>(noise(seed, at));
        });
        if (options.hermitian && problem.kind == Kind::c2r)
            make_hermitian<Scalar>(problem, arrays_of(problem, Side::input, shift_), input);
        expected_ = allocate_host(scalars.packed_count() * sizeof(Higher<Scalar>));
        auto* const data = static_cast<Higher<Scalar>*>(expected_.get());
        scalars.visit_all([=](int64_t at, int64_t i) {
            data[i] = static_cast<double>(scalar_at<Scalar>(input, at));
        });
        transform_packed(problem, data);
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
    const Scalars in(problem_, Side::input, shift_);
    const Scalars out(problem_, Side::output, shift_);
    Device& device = bench.device();
    std::byte* input = bench.allocation(problem_, Side::input, shift_);
    std::byte* output = bench.allocation(problem_, Side::output, shift_);
    std::byte* host = bench.staging(std::max(in.allocation_bytes(), out.allocation_bytes()));

    device.upload(input, input_.get(), in.allocation_bytes());
    if (!problem_.in_place)
        device.fill(output, output_guard & 0xff, out.allocation_bytes(), bench.stream());
    runner(bench.buffers(problem_, shift_), bench.stream());
    device.synchronize(bench.stream());
    device.download(host, output, out.allocation_bytes());

    const Squares sums = with_scalar_type(problem_.precision, [&]<class Scalar>(Scalar) {
        return compare<Scalar>(out, host, static_cast<const Higher<Scalar>*>(expected_.get()),
                               problem_.scale);
    });
    Verdict verdict{.error = sums.error == 0 ? 0 : std::sqrt(sums.error / sums.expected),
                    .bound = error_bound(problem_)};
    // Below 2^-14, half precision rounds to a fixed step instead of a relative one.
    if (problem_.precision == Precision::f16 && problem_.scale != 0 && sums.expected > 0)
        verdict.bound += 0x1p-25 / std::abs(problem_.scale) *
                         std::sqrt(static_cast<double>(out.count()) / sums.expected);

    const uint16_t guard = problem_.in_place ? input_guard : output_guard;
    cover(problem_, out, host, guard);
    if (problem_.in_place && problem_.kind != Kind::c2c) cover(problem_, in, host, guard);
    verdict.gaps_untouched = holds_only(guard, host, out.allocation_bytes());
    if (problem_.in_place) return verdict;

    device.download(host, input, in.allocation_bytes());
    if (problem_.may_overwrite_input) {
        cover(problem_, in, host, input_guard);
        verdict.gaps_untouched &= holds_only(input_guard, host, in.allocation_bytes());
    } else {
        verdict.input_untouched =
            same_bytes(host, static_cast<const std::byte*>(input_.get()), in.allocation_bytes());
    }
    return verdict;
}

} // namespace solfft
