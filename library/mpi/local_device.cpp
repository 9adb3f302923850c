#include "mpi/local_device.h"

#include "support/error.h"

#include <dlfcn.h>

namespace solfft::mpi {
namespace {

/// These queries are extensions, so they are looked up in whichever MPI the program runs on.
bool mpi_confirms(const char* query) {
    const auto function = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query));
    return function != nullptr && function() != 0;
}

} // namespace

void check_solfft(solfft_status status) {
    if (status != SOLFFT_SUCCESS)
        throw Error(static_cast<Status>(status), "{}", solfft_last_error());
}

std::string short_name(const solfft_device* device) {
    const char* name = nullptr;
    check_solfft(solfft_device_name(device, &name));
    const std::string_view text = name;
    return std::string(text.substr(0, text.find(' ')));
}

LocalDevice::LocalDevice(const std::string& name) {
    solfft_device* device = nullptr;
    check_solfft(solfft_device_open(&device, name.empty() ? nullptr : name.c_str()));
    device_.reset(device, solfft_device_close);
    name_ = short_name(device);
}

Transport LocalDevice::transport() const {
    if (name_.starts_with("cpu") || name_.starts_with("emulator")) return Transport::strided;
    const bool accepted = name_.starts_with("cuda") ? mpi_confirms("MPIX_Query_cuda_support")
                                                    : mpi_confirms("MPIX_Query_rocm_support") ||
                                                          mpi_confirms("MPIX_Query_hip_support");
    return accepted ? Transport::device : Transport::staged;
}

std::shared_ptr<void> LocalDevice::allocate(int64_t bytes) const {
    void* memory = nullptr;
    if (bytes > 0) check_solfft(solfft_allocate(handle(), &memory, bytes));
    return {memory, solfft_free};
}

/// Calls solfft_plan_create or solfft_estimate_work_bytes, which take the same arguments.
template <class Result, class Function>
Result LocalDevice::ask(Function function, const LocalProblem& problem) const {
    struct Dims {
        std::vector<int64_t> n, in, out;
        int count() const { return static_cast<int>(n.size()); }
    };
    Dims axes;
    Dims loops;
    for (int i = 0; i < axis_count; ++i) {
        Dims& dims = Axes(problem.axes)[i] ? axes : loops;
        dims.n.push_back(problem.lengths[i]);
        dims.in.push_back(problem.in[i]);
        dims.out.push_back(problem.out[i]);
    }
    if (axes.n.empty()) axes = {{1}, {1}, {1}};

    solfft_description* d = nullptr;
    check_solfft(solfft_description_create(&d));
    const std::shared_ptr<solfft_description> owner(d, solfft_description_destroy);
    for (const solfft_status status : {
             solfft_description_set_device(d, handle()),
             solfft_description_set_layout(d, axes.count(), axes.in.data(), 0, axes.out.data(), 0),
             solfft_description_set_loops(d, loops.count(), loops.n.data(), loops.in.data(),
                                          loops.out.data()),
             solfft_description_set_storage(
                 d, problem.planar_input ? SOLFFT_PLANAR : SOLFFT_INTERLEAVED, SOLFFT_INTERLEAVED),
             solfft_description_set_scale(d, problem.scale),
             solfft_description_set_may_overwrite_input(d, problem.may_overwrite_input),
             solfft_description_set_work_owner(d, SOLFFT_WORK_OF_CALLER),
         })
        check_solfft(status);
    Result result{};
    check_solfft(function(&result, problem.kind, problem.precision,
                          problem.in_place ? SOLFFT_IN_PLACE : SOLFFT_OUT_OF_PLACE, axes.count(),
                          axes.n.data(), 1, d));
    return result;
}

const solfft_plan* LocalDevice::plan(const LocalProblem& problem) {
    std::shared_ptr<solfft_plan>& plan = plans_[problem];
    if (!plan) plan.reset(ask<solfft_plan*>(solfft_plan_create, problem), solfft_plan_destroy);
    return plan.get();
}

int64_t LocalDevice::work_bytes(const LocalProblem& problem) const {
    if (!estimates_.contains(problem))
        estimates_[problem] = ask<int64_t>(solfft_estimate_work_bytes, problem);
    return estimates_[problem];
}

} // namespace solfft::mpi
