#include "fft-bench/user_data.h"

#include "common/scalars.h"

namespace solfft {
namespace {

std::string random_user_buffer(const Problem& problem) {
    return with_scalar_type(arithmetic_of(problem.precision), [&]<class Scalar>(Scalar) {
        std::string bytes;
        for (int64_t i = 0; i < 2 * points(problem); ++i) {
            const auto value = static_cast<Scalar>(noise(0, i));
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        }
        return bytes;
    });
}

} // namespace

Runner UserData::given_to(const Runner& runner, const Problem& problem, Device& device) const {
    const auto buffer = [&](const std::string& function, const std::optional<std::string>& bytes) {
        if (function.empty()) return DeviceMemory();
        return uploaded(device, bytes ? *bytes : random_user_buffer(problem));
    };
    return [runner, load = buffer(problem.load_function, load_user),
            store = buffer(problem.store_function, store_user)](Buffers buffers, Stream stream) {
        buffers.load_user = load.get();
        buffers.store_user = store.get();
        runner(buffers, stream);
    };
}

DeviceMemory uploaded(Device& device, std::string_view bytes) {
    DeviceMemory memory = device.allocate(std::ssize(bytes));
    device.upload(memory.get(), bytes.data(), std::ssize(bytes));
    return memory;
}

} // namespace solfft
