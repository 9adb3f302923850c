#include "runtime/executable.h"

#include "kernel-generator/user_code.h"
#include "support/error.h"
#include "support/parallel.h"

#include <array>

namespace solfft {

Executable::Executable(Plan plan, std::shared_ptr<Device> device, WorkOwner owner)
    : plan_(std::move(plan)), device_(std::move(device)), loaded_(plan_.launches.size()) {
    // Memory comes first: it is the likeliest thing to be missing and the quickest to find out.
    if (owner == WorkOwner::plan && plan_.work_bytes > 0) {
        own_work_ = device_->allocate(plan_.work_bytes);
        turnstile_ = device_->create_turnstile();
    }
    // Large tables take as long to compute as a kernel takes to compile, so each is its own task.
    parallel_for(2 * loaded_.size(), [&](size_t task) {
        const Kernel& kernel = plan_.launches[task % loaded_.size()].kernel;
        Loaded& loaded = loaded_[task % loaded_.size()];
        if (task < loaded_.size()) {
            blaming_user_code([&] { loaded.kernel = device_->load(kernel); });
        } else if (const auto data = table_data(kernel.tables); !data.empty()) {
            loaded.tables = device_->allocate(std::ssize(data));
            device_->upload(loaded.tables.get(), data.data(), std::ssize(data));
        }
    });
}

void Executable::run(const Buffers& buffers, void* work, Stream stream) const {
    if (work || plan_.work_bytes == 0) {
        enqueue(buffers, work, stream);
    } else if (own_work_) {
        const auto with_own_work = [&] { enqueue(buffers, own_work_.get(), stream); };
        turnstile_->pass(stream, std::cref(with_own_work)); // a reference is never put on the heap
    } else {
        throw Error(Status::work_buffer_too_small,
                    "work is null, but the plan needs {} bytes and has no work buffer of its own",
                    plan_.work_bytes);
    }
}

void Executable::enqueue(const Buffers& buffers, void* work, Stream stream) const {
    // In the order of Operand::Base. A plan writes the input only where the problem allows it.
    const std::array<const void*, 7> bases = {
        nullptr,        buffers.input, buffers.input_imag, buffers.output, buffers.output_imag,
        buffers.filter, work};
    const auto address = [&](Operand operand) -> void* {
        const void* base = bases[static_cast<size_t>(operand.base)];
        return base ? static_cast<std::byte*>(const_cast<void*>(base)) + operand.offset : nullptr;
    };
    for (size_t i = 0; i < loaded_.size(); ++i) {
        const Launch& launch = plan_.launches[i];
        const KernelArguments arguments{.in = address(launch.in),
                                        .in_imag = address(launch.in_imag),
                                        .out = address(launch.out),
                                        .out_imag = address(launch.out_imag),
                                        .between = address(launch.between),
                                        .between_imag = address(launch.between_imag),
                                        .counters = address(launch.counters),
                                        .tables = loaded_[i].tables.get(),
                                        .filter = address(launch.filter),
                                        .load_user = buffers.load_user,
                                        .store_user = buffers.store_user};
        if (launch.kernel.counter_bytes > 0)
            device_->fill(arguments.counters, 0, launch.kernel.counter_bytes, stream);
        loaded_[i].kernel->launch(launch.kernel.blocks, arguments, stream);
    }
}

} // namespace solfft
