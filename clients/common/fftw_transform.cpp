#include "common/fftw_transform.h"

#include "common/host_memory.h"
#include "support/parallel.h"

#include <fftw3.h>

#include <algorithm>
#include <array>
#include <complex>
#include <mutex>
#include <numbers>

namespace solfft {
namespace {

/// FFTW's functions for one real type, and the lock that its planner needs.
template <class Real>
struct Fftw;

#define SOLFFT_FFTW(Real, prefix)                                                                  \
    template <>                                                                                    \
    struct Fftw<Real> {                                                                            \
        using Complex = prefix##complex;                                                           \
        static constexpr auto init_threads = prefix##init_threads;                                 \
        static constexpr auto plan_with_nthreads = prefix##plan_with_nthreads;                     \
        static constexpr auto plan_c2c = prefix##plan_guru64_dft;                                  \
        static constexpr auto plan_r2c = prefix##plan_guru64_dft_r2c;                              \
        static constexpr auto plan_c2r = prefix##plan_guru64_dft_c2r;                              \
        static constexpr auto plan_r2r = prefix##plan_guru64_r2r;                                  \
        static constexpr auto execute_c2c = prefix##execute_dft;                                   \
        static constexpr auto execute_r2c = prefix##execute_dft_r2c;                               \
        static constexpr auto execute_c2r = prefix##execute_dft_c2r;                               \
        static constexpr auto execute_r2r = prefix##execute_r2r;                                   \
        static constexpr auto destroy_plan = prefix##destroy_plan;                                 \
        static inline std::mutex planner;                                                          \
    }

SOLFFT_FFTW(float, fftwf_);
SOLFFT_FFTW(double, fftw_);
SOLFFT_FFTW(long double, fftwl_);

/// A task is about this many points: enough to pay for a thread, and small enough for a cache.
constexpr int64_t task_points = 1 << 15;

std::vector<fftw_iodim64> slowest_first(const std::vector<Dim>& dims) {
    std::vector<fftw_iodim64> result;
    for (const Dim& dim : dims)
        result.insert(result.begin(), {dim.n, dim.in, dim.out});
    return result;
}

std::vector<fftw_r2r_kind> r2r_kinds(const std::vector<Dim>& axes) {
    constexpr std::array kinds = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                                  FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
    std::vector<fftw_r2r_kind> result;
    for (const Dim& axis : axes)
        result.insert(result.begin(), kinds.at(static_cast<size_t>(axis.symmetry) - 1));
    return result;
}

/// Cores that are left over when each line has one go to FFTW's own threads.
int threads_per_line(int64_t n, int64_t lines) {
    return n < task_points ? 1 : static_cast<int>(ceil_div(available_cores(), lines));
}

template <class Real>
void transform_rows(const Problem& problem, Real* data, int64_t rows) {
    const int64_t n = problem.axes[0].n;
    const int64_t pitch = row_pitch(problem);
    const Problem row{.axes = {{n, 1, 1}}, .kind = problem.kind, .sign = problem.sign};
    const auto run = plan_fftw<Real>(row, data, data, threads_per_line(n, rows));
    const int64_t group = ceil_div(task_points, n);
    parallel_for(ceil_div(rows, group), [&](int64_t task) {
        for (int64_t i = task * group; i < std::min(rows, (task + 1) * group); ++i) {
            Real* x = data + i * pitch;
            if (problem.kind == Kind::c2r) x[1] = 0;
            if (problem.kind == Kind::c2r && n % 2 == 0) x[n + 1] = 0;
            run(x, x);
        }
    });
}

/// Transforms the middle axis of [outer][n][inner]. Neighbouring columns are gathered into rows
/// first: without measuring, FFTW walks each column alone and misses the cache at every step.
template <class Element>
void transform_columns(Element* data, int64_t outer, int64_t n, int64_t inner,
                       const std::function<void(void*, void*)>& run) {
    const int64_t columns = outer * inner;
    const int64_t group = std::min(columns, ceil_div(task_points, n));
    parallel_for(ceil_div(columns, group), [&](int64_t task) {
        std::vector<Element*> starts;
        for (int64_t c = task * group; c < std::min(columns, (task + 1) * group); ++c)
            starts.push_back(data + c / inner * n * inner + c % inner);
        thread_local std::vector<Element> storage;
        storage.resize(group * n);
        Element* const rows = storage.data();
        for (int64_t k = 0; k < n; ++k)
            for (int64_t c = 0; c < std::ssize(starts); ++c)
                rows[c * n + k] = starts[c][k * inner];
        for (int64_t c = 0; c < std::ssize(starts); ++c)
            run(rows + c * n, rows + c * n);
        for (int64_t k = 0; k < n; ++k)
            for (int64_t c = 0; c < std::ssize(starts); ++c)
                starts[c][k * inner] = rows[c * n + k];
    });
}

/// One line of a DCT or DST, in place. SciPy's `orthogonalize` weighs the end points that lie on a
/// mirror: the inputs by sqrt(2), and the outputs by its inverse.
template <class Real>
std::function<void(void*, void*)> plan_symmetric_line(const Dim& axis, bool orthogonal,
                                                      Real* data) {
    using enum Symmetry;
    const Problem line{.axes = {{.n = axis.n, .in = 1, .out = 1, .symmetry = axis.symmetry}},
                       .kind = Kind::r2r};
    auto run = plan_fftw<Real>(line, data, data);
    if (!orthogonal) return run;
    return [run, last = axis.n - 1, symmetry = axis.symmetry](void* array, void*) {
        constexpr Real root2 = std::numbers::sqrt2_v<Real>;
        auto* x = static_cast<Real*>(array);
        if (symmetry == dct1 || symmetry == dct3) x[0] *= root2;
        if (symmetry == dct1 || symmetry == dst3) x[last] *= root2;
        run(x, x);
        if (symmetry == dct1 || symmetry == dct2) x[0] /= root2;
        if (symmetry == dct1 || symmetry == dst2) x[last] /= root2;
    };
}

template <class Real>
void transform_symmetric(const Problem& problem, Real* data) {
    int64_t inner = 1;
    int64_t outer = points(problem) * batch(problem);
    for (const Dim& axis : problem.axes) {
        outer /= axis.n;
        transform_columns(data, outer, axis.n, inner,
                          plan_symmetric_line(axis, problem.orthogonal, data));
        inner *= axis.n;
    }
}

/// Which of the filters a transform of the batch takes.
int64_t filter_of(const Problem& problem, int64_t transform) {
    int64_t filter = 0;
    int64_t filters = 1;
    for (const Dim& loop : problem.loops) {
        if (loop.filter != 0) {
            filter += transform % loop.n * filters;
            filters *= loop.n;
        }
        transform /= loop.n;
    }
    return filter;
}

} // namespace

int64_t row_pitch(const Problem& problem) {
    const int64_t n = problem.axes.empty() ? 1 : problem.axes[0].n;
    if (problem.kind == Kind::r2r) return n;
    return 2 * (is_halved(problem) ? n / 2 + 1 : n);
}

template <class Real>
std::function<void(void*, void*)> plan_fftw(const Problem& problem, void* input, void* output,
                                            int threads, bool measure) {
    using F = Fftw<Real>;
    constexpr auto real = [](void* array) { return static_cast<Real*>(array); };
    constexpr auto complex = [](void* array) { return static_cast<typename F::Complex*>(array); };
    const auto axes = slowest_first(problem.axes);
    const auto loops = slowest_first(problem.loops);
    // The reference runs one r2r plan on lines that have only a scalar's alignment.
    const unsigned alignment = problem.kind == Kind::r2r ? FFTW_UNALIGNED : 0;
    const unsigned flags = measure ? FFTW_MEASURE : FFTW_ESTIMATE | alignment;
    const auto plan_with = [&](auto function, auto... rest) {
        const std::scoped_lock lock(F::planner);
        F::init_threads();
        F::plan_with_nthreads(threads);
        auto* plan = function(std::ssize(axes), axes.data(), std::ssize(loops), loops.data(),
                              rest..., flags);
        if (!plan) throw Error(Status::unsupported, "FFTW has no plan for this layout");
        return std::shared_ptr<std::remove_pointer_t<decltype(plan)>>(plan, [](auto* done) {
            const std::scoped_lock lock(F::planner);
            F::destroy_plan(done);
        });
    };
    if (problem.kind == Kind::r2c)
        return [=, plan = plan_with(F::plan_r2c, real(input), complex(output))](
                   void* in, void* out) { F::execute_r2c(plan.get(), real(in), complex(out)); };
    if (problem.kind == Kind::c2r)
        return [=, plan = plan_with(F::plan_c2r, complex(input), real(output))](
                   void* in, void* out) { F::execute_c2r(plan.get(), complex(in), real(out)); };
    if (problem.kind == Kind::r2r)
        return [=, plan = plan_with(F::plan_r2r, real(input), real(output),
                                    r2r_kinds(problem.axes).data())](void* in, void* out) {
            F::execute_r2r(plan.get(), real(in), real(out));
        };
    const int sign = static_cast<int>(problem.sign);
    return [=, plan = plan_with(F::plan_c2c, complex(input), complex(output), sign)](
               void* in, void* out) { F::execute_c2c(plan.get(), complex(in), complex(out)); };
}

template <class Real>
void transform_packed(const Problem& problem, Real* data) {
    if (problem.axes.empty() || batch(problem) == 0) return;
    if (problem.kind == Kind::r2r) return transform_symmetric(problem, data);
    const int64_t n = problem.axes[0].n;
    const int64_t rows = points(problem) / n * batch(problem);
    if (problem.kind != Kind::c2r) transform_rows(problem, data, rows);
    int64_t inner = row_pitch(problem) / 2;
    int64_t outer = rows;
    for (size_t axis = 1; axis < problem.axes.size(); ++axis) {
        const int64_t length = problem.axes[axis].n;
        outer /= length;
        transform_columns(reinterpret_cast<std::complex<Real>*>(data), outer, length, inner,
                          plan_fftw<Real>({.axes = {{length, 1, 1}}, .sign = problem.sign}, data,
                                          data, threads_per_line(length, outer * inner)));
        inner *= length;
    }
    if (problem.kind == Kind::c2r) transform_rows(problem, data, rows);
}

template <class Real>
void convolve_packed(const Problem& problem, Real* data, const Real* spectra) {
    Problem half = problem;
    half.kind = is_halved(problem) ? Kind::r2c : Kind::c2c;
    half.sign = Sign::forward;
    transform_packed(half, data);

    const int64_t rows = problem.axes.empty() ? 1 : points(problem) / problem.axes[0].n;
    const int64_t modes = rows * row_pitch(problem) / 2;
    const Real scale = 1 / static_cast<Real>(points(problem));
    parallel_for(batch(problem), [&](int64_t transform) {
        auto* x = reinterpret_cast<std::complex<Real>*>(data) + transform * modes;
        const auto* h = reinterpret_cast<const std::complex<Real>*>(spectra) +
                        filter_of(problem, transform) * modes;
        for (int64_t k = 0; k < modes; ++k)
            x[k] *= (problem.correlates ? std::conj(h[k]) : h[k]) * scale;
    });

    half.kind = is_halved(problem) ? Kind::c2r : Kind::c2c;
    half.sign = Sign::backward;
    transform_packed(half, data);
}

template std::function<void(void*, void*)> plan_fftw<float>(const Problem&, void*, void*, int,
                                                            bool);
template std::function<void(void*, void*)> plan_fftw<double>(const Problem&, void*, void*, int,
                                                             bool);
template void transform_packed(const Problem&, double*);
template void transform_packed(const Problem&, long double*);
template void convolve_packed(const Problem&, double*, const double*);
template void convolve_packed(const Problem&, long double*, const long double*);

} // namespace solfft
