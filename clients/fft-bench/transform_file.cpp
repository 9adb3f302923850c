#include "fft-bench/transform_file.h"

#include "common/raw_file.h"

#include <algorithm>

namespace solfft {
namespace {

/// A file of `least` to `most` bytes. `options` are those that decide its size.
std::string read_array(std::string_view what, const std::string& file, int64_t least, int64_t most,
                       std::string_view options) {
    std::string data = read_raw_file(fmt::format("--{}", what), file, most);
    if (const int64_t size = std::ssize(data); size < least || size > most)
        throw Error(Status::bad_file,
                    "--{0} {1}: it has {2} bytes, but this problem's {0} has {3}; check {4}", what,
                    file, size > most ? fmt::format("over {}", most) : fmt::to_string(size), least,
                    options);
    return data;
}

/// It may have the padding after its last row too.
std::string read_input(const Problem& problem, const std::string& file) {
    const int64_t least = array_bytes(problem, Side::input);
    int64_t most = least;
    for (const auto [n, stride] : extents(problem, Side::input))
        most = std::max(most, n * stride *
                                  (has_function(problem, Side::input)
                                       ? problem.loaded_bytes
                                       : element_bytes(problem, Side::input)));
    return read_array("input", file, least, most,
                      problem.load_function.empty() ? "--length, --batch, --type and --precision"
                                                    : "--length, --batch and --ibytes");
}

} // namespace

void transform_file(const Problem& problem, const Executable& executable, const RawFiles& files,
                    const UserData& user) {
    Device& device = *executable.device();
    DeviceMemory filter;
    if (const int64_t bytes = filter_bytes(problem); is_convolution(problem))
        filter =
            uploaded(device, read_array("filter", files.filter, bytes, bytes,
                                        "--filter-form, --filter-length and --filter-per-batch"));
    std::string data = read_input(problem, files.input);
    const auto output_bytes = static_cast<size_t>(array_bytes(problem, Side::output));
    if (problem.in_place) data.resize(std::max(data.size(), output_bytes));
    // A function that takes the transform's own type after all must not run past the end.
    const auto upload = [&](std::string bytes, Side side) {
        bytes.resize(std::max<size_t>(bytes.size(), arrays_of(problem, side).bytes));
        return uploaded(device, bytes);
    };
    const DeviceMemory input = upload(data, Side::input);
    if (!problem.in_place) data.assign(output_bytes, 0);
    const DeviceMemory output = problem.in_place ? input : upload(data, Side::output);
    const DeviceMemory work = device.allocate(executable.plan().work_bytes);

    const Runner run =
        UserBuffers(user, problem, device).given_to([&](const Buffers& buffers, Stream) {
            executable.run(buffers, work.get());
        });
    run({.input = input.get(), .output = output.get(), .filter = filter.get()}, nullptr);
    device.synchronize(nullptr);
    device.download(data.data(), output.get(), std::ssize(data));

    std::ofstream stream(files.output, std::ios::binary);
    if (!stream.write(data.data(), std::ssize(data)).flush())
        throw file_error("--output", files.output);
}

} // namespace solfft
