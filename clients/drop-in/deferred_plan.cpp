#include "deferred_plan.h"

#include <cmath>
#include <cstdlib>

namespace solfft::drop_in {
namespace {

/// Throws unless `status` is success. `if_refused` is the result for an invalid argument.
void check(solfft_status status, Result if_refused = Result::invalid_value) {
    const auto fail = [](Result result) { throw Refusal(result, "{}", solfft_last_error()); };
    switch (status) {
    case SOLFFT_SUCCESS: return;
    case SOLFFT_INVALID_ARGUMENT: return fail(if_refused);
    case SOLFFT_UNSUPPORTED: return fail(Result::not_supported);
    case SOLFFT_OUT_OF_MEMORY: return fail(Result::alloc_failed);
    case SOLFFT_WORK_BUFFER_TOO_SMALL: return fail(Result::no_workspace);
    case SOLFFT_DEVICE_FAILED: return fail(Result::exec_failed);
    case SOLFFT_BAD_FILE:
    case SOLFFT_NO_DEVICE:
    case SOLFFT_COMPILE_FAILED: return fail(Result::setup_failed);
    default: return fail(Result::internal_error);
    }
}

std::shared_ptr<solfft_description> description_of(const Request& request,
                                                   const solfft_device& device) {
    solfft_description* description = nullptr;
    check(solfft_description_create(&description));
    std::shared_ptr<solfft_description> owner(description, solfft_description_destroy);
    check(solfft_description_set_device(description, &device));
    check(solfft_description_set_work_owner(description, SOLFFT_WORK_OF_CALLER));
    if (request.layouts) {
        const auto& [in, out] = *request.layouts;
        check(solfft_description_set_layout(description, std::ssize(in.strides), in.strides.data(),
                                            in.distance, out.strides.data(), out.distance));
    }
    return owner;
}

} // namespace

SharedDevice open_card(std::string_view vendor, int index) {
    solfft_device* device = nullptr;
    solfft_status status = solfft_device_open(&device, fmt::format("{}:{}", vendor, index).c_str());
    // Never unasked: the program's pointers would crash any other device.
    if (status == SOLFFT_NO_DEVICE && std::getenv("SOLFFT_DEVICE") != nullptr)
        status = solfft_device_open(&device, nullptr);
    check(status, Result::setup_failed);
    return {device, solfft_device_close};
}

int64_t work_bytes_for(const Request& request, const solfft_device& device) {
    const auto description = description_of(request, device);
    const auto estimate = [&](solfft_placement placement, int64_t& bytes) {
        return solfft_estimate_work_bytes(&bytes, request.type.kind, request.type.precision,
                                          placement, std::ssize(request.lengths),
                                          request.lengths.data(), request.batch, description.get());
    };
    int64_t out_of_place = 0;
    check(estimate(SOLFFT_OUT_OF_PLACE, out_of_place),
          request.layouts ? Result::invalid_value : Result::invalid_size);
    // Many layouts only make sense out of place. They are refused if they are run in place.
    int64_t in_place = 0;
    return estimate(SOLFFT_IN_PLACE, in_place) == SOLFFT_SUCCESS ? std::max(in_place, out_of_place)
                                                                 : out_of_place;
}

int64_t DeferredPlan::make(Request request, SharedDevice device) {
    const std::scoped_lock lock(mutex_);
    if (request_) throw Refusal(Result::invalid_plan, "the plan has been made already");
    work_bytes_ = work_bytes_for(request, *device);
    request_ = std::move(request);
    device_ = std::move(device);
    return work_bytes_;
}

int64_t DeferredPlan::work_bytes() {
    const std::scoped_lock lock(mutex_);
    request();
    return work_bytes_;
}

void DeferredPlan::set_scale(double scale) {
    const std::scoped_lock lock(mutex_);
    if (request_)
        throw Refusal(Result::invalid_plan, "the scale must be set before the plan is made");
    if (!std::isfinite(scale))
        throw Refusal(Result::invalid_value, "the scale is {}, but it must be finite", scale);
    scale_ = scale;
}

void DeferredPlan::set_auto_allocation(bool allocates) {
    const std::scoped_lock lock(mutex_);
    // A plan that was made with an area of its own keeps it, though we allocate it later.
    if (!request_ || allocates) allocates_ = allocates;
}

void DeferredPlan::set_work_area(void* area) {
    const std::scoped_lock lock(mutex_);
    work_area_ = std::shared_ptr<void>(std::shared_ptr<void>(), area);
}

void DeferredPlan::set_stream(void* stream) {
    const std::scoped_lock lock(mutex_);
    stream_ = stream;
}

void DeferredPlan::run(std::optional<Type> type, const void* input, void* output, int direction) {
    const std::scoped_lock lock(mutex_);
    if (request().type != type.value_or(request().type))
        throw Refusal(Result::invalid_type, "this function cannot run {}", describe(request()));
    solfft_kind kind = request().type.kind;
    if (kind == SOLFFT_C2C_FORWARD && direction != -1 && direction != 1)
        throw Refusal(Result::invalid_value, "direction is {}, but it must be -1 or 1", direction);
    if (kind == SOLFFT_C2C_FORWARD && direction == 1) kind = SOLFFT_C2C_BACKWARD;

    const bool in_place = non_null(input, "idata") == non_null(output, "odata");
    const Variant& chosen = variant(kind, in_place ? SOLFFT_IN_PLACE : SOLFFT_OUT_OF_PLACE);
    const solfft_arguments arguments{.size = sizeof(solfft_arguments),
                                     .input = input,
                                     .output = output,
                                     .work = chosen.work_bytes > 0 ? work_area() : nullptr,
                                     .work_bytes = chosen.work_bytes,
                                     .stream = stream_};
    check(solfft_execute_with(chosen.plan.get(), &arguments));
}

const Request& DeferredPlan::request() const {
    if (!request_) throw Refusal(Result::invalid_plan, "the plan has been created but not made");
    return *request_;
}

const DeferredPlan::Variant& DeferredPlan::variant(solfft_kind kind, solfft_placement placement) {
    Variant& variant = variants_[kind][placement];
    if (variant.plan) return variant;

    const Request& r = request();
    const auto description = description_of(r, *device_);
    check(solfft_description_set_scale(description.get(), scale_));
    // The program may have allocated just what we told it.
    check(solfft_description_set_max_work_bytes(description.get(), work_bytes_));
    solfft_plan* plan = nullptr;
    check(solfft_plan_create(&plan, kind, r.type.precision, placement, std::ssize(r.lengths),
                             r.lengths.data(), r.batch, description.get()),
          Result::not_supported);
    variant.plan.reset(plan, solfft_plan_destroy);
    check(solfft_plan_bytes(plan, SOLFFT_BUFFER_WORK, &variant.work_bytes));
    return variant;
}

void* DeferredPlan::work_area() {
    if (!work_area_ && allocates_) {
        void* memory = nullptr;
        check(solfft_allocate(device_.get(), &memory, work_bytes_));
        work_area_.reset(memory, solfft_free);
    }
    return work_area_.get();
}

} // namespace solfft::drop_in
