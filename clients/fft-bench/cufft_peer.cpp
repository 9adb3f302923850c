#include "fft-bench/peer.h"
#include "support/error.h"

#include <dlfcn.h>

#include <algorithm>
#include <initializer_list>

namespace solfft {
namespace {

void* open_library(std::initializer_list<const char*> names) {
    for (const char* name : names)
        if (void* library = dlopen(name, RTLD_NOW)) return library;
    throw Error(Status::no_device, "--compare cufft: cannot load {}; add it to LD_LIBRARY_PATH",
                *names.begin());
}

/// A function of cuFFT or the driver. They all return 0 for success.
template <class... Args>
class Function {
public:
    Function(void* library, const char* name)
        : name_(name), call_(reinterpret_cast<int (*)(Args...)>(dlsym(library, name))) {
        if (!call_) throw Error(Status::no_device, "--compare cufft: {} is missing", name);
    }
    void operator()(Args... args) const {
        if (const int status = unchecked(args...))
            throw Error(Status::unsupported, "--compare cufft: {} returned {}", name_, status);
    }
    int unchecked(Args... args) const { return call_(args...); }

private:
    const char* name_;
    int (*call_)(Args...);
};

using Long = long long;

struct Cufft {
    void* driver = open_library({"libcuda.so.1"});
    Function<int*, int> get_device{driver, "cuDeviceGet"};
    Function<void**, int> retain_context{driver, "cuDevicePrimaryCtxRetain"};
    Function<void*> set_context{driver, "cuCtxSetCurrent"};

    void* library = open_library({"libcufft.so.12", "libcufft.so.11", "libcufft.so.10",
                                  "/usr/local/cuda/lib64/libcufft.so"});
    Function<int*> create{library, "cufftCreate"};
    Function<int> destroy{library, "cufftDestroy"};
    Function<int, int> set_auto_allocation{library, "cufftSetAutoAllocation"};
    Function<int, void*> set_work_area{library, "cufftSetWorkArea"};
    Function<int, void*> set_stream{library, "cufftSetStream"};
    Function<int, int, Long*, Long*, Long, Long, int, Long*, Long, Long, int, Long, size_t*, int>
        make_plan{library, "cufftXtMakePlanMany"};
    Function<int, const void*, void*, int> execute{library, "cufftXtExec"};
};

const Cufft& cufft() {
    static const Cufft functions;
    return functions;
}

/// cuFFT works in the calling thread's context.
void make_current(const Device& device) {
    constexpr std::string_view prefix = "cuda:";
    const std::string name = device.name();
    if (!name.starts_with(prefix))
        throw Error(Status::unsupported, "--compare cufft needs a cuda device, but this is {}",
                    name);
    int handle = 0;
    void* context = nullptr;
    cufft().get_device(&handle, std::stoi(name.substr(prefix.size())));
    cufft().retain_context(&context, handle);
    cufft().set_context(context);
}

/// A cudaDataType.
int data_type(Precision precision, bool real) {
    switch (precision) {
    case Precision::f16: return real ? 2 : 6;
    case Precision::bf16: return real ? 14 : 15;
    case Precision::f32: return real ? 0 : 4;
    default: return real ? 1 : 5;
    }
}

/// One side in cuFFT's terms: the lengths of an array that holds the data, slowest first.
struct Embedding {
    std::vector<Long> lengths;
    Long stride, distance;
};

Embedding embedding(const Problem& problem, Side side) {
    const std::vector<Extent> dims = extents(problem, side);
    const size_t rank = problem.axes.size();
    Embedding result{{dims[rank - 1].n}, dims[0].stride, dims[rank].stride};
    for (size_t i = rank - 1; i > 0; --i) {
        const auto [n, stride] = dims[i - 1];
        if (stride == 0 || dims[i].stride % stride != 0 || dims[i].stride / stride < n)
            throw Error(Status::unsupported, "--compare cufft: cuFFT cannot express these strides");
        result.lengths.push_back(dims[i].stride / stride);
    }
    return result;
}

size_t make_plan(int handle, const Problem& problem) {
    std::vector<int64_t> lengths(problem.axes.size());
    std::ranges::transform(problem.axes, lengths.begin(), &Dim::n);
    std::vector<Long> n(lengths.rbegin(), lengths.rend());
    // Packed data is given as most callers give it, in case cuFFT keeps a faster path for that.
    const bool basic = packed(problem, lengths, batch(problem)) == problem;
    Embedding in = embedding(problem, Side::input);
    Embedding out = embedding(problem, Side::output);
    size_t work_bytes = 0;
    cufft().set_auto_allocation(handle, 0);
    cufft().make_plan(handle, static_cast<int>(n.size()), n.data(),
                      basic ? nullptr : in.lengths.data(), in.stride, in.distance,
                      data_type(problem.precision, is_real(problem, Side::input)),
                      basic ? nullptr : out.lengths.data(), out.stride, out.distance,
                      data_type(problem.precision, is_real(problem, Side::output)), batch(problem),
                      &work_bytes, data_type(problem.precision, false));
    return work_bytes;
}

Peer plan_cufft_transform(const Problem& problem, const std::shared_ptr<Device>& device) {
    if (problem.kind == Kind::r2r)
        throw Error(Status::unsupported,
                    "--compare cufft: a DCT or DST is unsupported, since cuFFT has "
                    "none; use --compare plain or fftw");
    make_current(*device);
    int handle = 0;
    cufft().create(&handle);
    const std::shared_ptr<void> owner(nullptr,
                                      [handle](void*) { cufft().destroy.unchecked(handle); });
    const auto work_bytes = static_cast<int64_t>(make_plan(handle, problem));
    const int direction = static_cast<int>(problem.sign);

    const auto runner = [handle, owner, work_bytes, direction](Workbench& bench) -> Runner {
        make_current(bench.device());
        const DeviceMemory work = work_bytes > 0 ? bench.device().allocate(work_bytes) : nullptr;
        if (work) cufft().set_work_area(handle, work.get());
        cufft().set_stream(handle, bench.stream());
        return [handle, owner, work, direction](const Buffers& buffers, Stream) {
            cufft().execute(handle, buffers.input, buffers.output, direction);
        };
    };
    return {device, work_bytes, runner};
}

} // namespace

Peer plan_cufft_peer(const Problem& problem, const std::shared_ptr<Device>& device) {
    return plan_unfused(problem, device,
                        [&](const Problem& part) { return plan_cufft_transform(part, device); });
}

} // namespace solfft
