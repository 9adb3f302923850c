#include "fft-bench/transform_file.h"

#include "support/error.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace solfft {
namespace {

/// One side's span, and the padding after its last row.
int64_t padded_bytes(const Problem& problem, Side side) {
    int64_t bytes = span_bytes(problem, side);
    for (const auto [n, stride] : extents(problem, side))
        bytes = std::max(bytes, n * stride * element_bytes(problem, side));
    return bytes;
}

Error file_error(std::string_view option, const std::string& file) {
    return {Status::bad_file, "{} {}: {}", option, file, std::generic_category().message(errno)};
}

std::vector<char> read_input(const Problem& problem, const std::string& file) {
    const int64_t least = span_bytes(problem, Side::input);
    const int64_t most = padded_bytes(problem, Side::input);
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw file_error("--input", file);
    std::vector<char> data(most + 1);
    stream.read(data.data(), std::ssize(data));
    if (stream.bad()) throw file_error("--input", file);
    const int64_t size = stream.gcount();
    if (size < least || size > most)
        throw Error(Status::bad_file,
                    "--input {}: it has {} bytes, but this problem's input has {}; check --length, "
                    "--batch, --type and --precision",
                    file, size > most ? fmt::format("over {}", most) : fmt::to_string(size), least);
    data.resize(size);
    return data;
}

} // namespace

void transform_file(const Problem& problem, const Executable& executable,
                    const std::string& input_file, const std::string& output_file) {
    Device& device = *executable.device();
    const auto upload = [&](const std::vector<char>& bytes) {
        DeviceMemory memory = device.allocate(std::ssize(bytes));
        device.upload(memory.get(), bytes.data(), std::ssize(bytes));
        return memory;
    };
    std::vector<char> data = read_input(problem, input_file);
    const auto output_bytes = static_cast<size_t>(span_bytes(problem, Side::output));
    if (problem.in_place) data.resize(std::max(data.size(), output_bytes));
    const DeviceMemory input = upload(data);
    if (!problem.in_place) data.assign(output_bytes, 0);
    const DeviceMemory output = problem.in_place ? input : upload(data);
    const DeviceMemory work = device.allocate(executable.plan().work_bytes);

    executable.run({.input = input.get(), .output = output.get()}, work.get());
    device.synchronize(nullptr);
    device.download(data.data(), output.get(), std::ssize(data));

    std::ofstream stream(output_file, std::ios::binary);
    if (!stream.write(data.data(), std::ssize(data)).flush())
        throw file_error("--output", output_file);
}

} // namespace solfft
