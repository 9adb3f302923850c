#include "common/user_data.h"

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

UserBuffers::UserBuffers(const UserData& data, const Problem& problem, Device& device) {
    if (data.is_absent) return;
    const auto buffer = [&](const std::optional<std::string>& bytes) {
        return uploaded(device, bytes ? *bytes : random_user_buffer(problem));
    };
    if (has_function(problem, Side::input)) load_ = buffer(data.load_user);
    if (has_function(problem, Side::output)) store_ = buffer(data.store_user);
}

Runner UserBuffers::given_to(Runner runner) const {
    return
        [runner = std::move(runner), load = load_, store = store_](Buffers buffers, Stream stream) {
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
