#include "request.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace solfft::drop_in {
namespace {

/// The cudaDataType values of each precision. hipDataType has the same.
struct DataTypes {
    solfft_precision precision;
    int real, complex;
};
constexpr std::array<DataTypes, 4> data_types = {
    {{SOLFFT_SINGLE, 0, 4}, {SOLFFT_DOUBLE, 1, 5}, {SOLFFT_HALF, 2, 6}, {SOLFFT_BFLOAT16, 14, 15}}};

Layout layout_of(const Embedding& embedding, int64_t batch) {
    const std::vector<int64_t>& sizes = embedding.sizes;
    // With one transform, programs pass any distance.
    Layout layout{std::vector(sizes.size(), embedding.stride), batch > 1 ? embedding.distance : 0};
    for (size_t i = sizes.size() - 1; i > 0; --i)
        if (__builtin_mul_overflow(layout.strides[i], sizes[i], &layout.strides[i - 1]))
            throw Refusal(Result::invalid_size, "the embedding {} overflows 64 bits", sizes);
    return layout;
}

} // namespace

Type type_of(int code) {
    switch (code) {
    case 0x29: return {SOLFFT_C2C_FORWARD, SOLFFT_SINGLE};
    case 0x2a: return {SOLFFT_R2C, SOLFFT_SINGLE};
    case 0x2c: return {SOLFFT_C2R, SOLFFT_SINGLE};
    case 0x69: return {SOLFFT_C2C_FORWARD, SOLFFT_DOUBLE};
    case 0x6a: return {SOLFFT_R2C, SOLFFT_DOUBLE};
    case 0x6c: return {SOLFFT_C2R, SOLFFT_DOUBLE};
    default: throw Refusal(Result::invalid_type, "{:#x} is not a type of transform", code);
    }
}

Type type_of(int input, int output, int execution) {
    for (const auto [precision, real, complex] : data_types) {
        if (execution != complex && execution != real) continue;
        if (input == complex && output == complex) return {SOLFFT_C2C_FORWARD, precision};
        if (input == real && output == complex) return {SOLFFT_R2C, precision};
        if (input == complex && output == real) return {SOLFFT_C2R, precision};
    }
    throw Refusal(Result::invalid_type,
                  "the data types are {} in, {} out and {} in execution, but they must have one "
                  "floating-point precision and a complex side",
                  input, output, execution);
}

Request basic_request(Type type, std::vector<int64_t> lengths, int64_t batch) {
    if (std::ranges::min(lengths) < 1 || batch < 1)
        throw Refusal(Result::invalid_size,
                      "the lengths are {} and the batch is {}, but each must be at least 1",
                      lengths, batch);
    return {type, std::move(lengths), batch};
}

Request with_layouts(Request request, const Embedding& input, const Embedding& output) {
    if (input.sizes.empty() != output.sizes.empty())
        throw Refusal(Result::invalid_value, "inembed and onembed must both be null, or neither");
    // Without embeddings the strides and distances mean nothing: PyTorch passes 1 for each.
    if (!input.sizes.empty())
        request.layouts = {layout_of(input, request.batch), layout_of(output, request.batch)};
    return request;
}

std::string describe(const Request& request) {
    constexpr std::array kinds = {"c2c", "c2c", "r2c", "c2r"};
    constexpr std::array precisions = {"single", "double", "half", "bfloat16"};
    std::string text = fmt::format("{} {} {}, batch {}", kinds[request.type.kind],
                                   precisions[request.type.precision],
                                   fmt::join(request.lengths, "x"), request.batch);
    if (const auto& layouts = request.layouts)
        text +=
            fmt::format(", strides {} to {}, distance {} to {}", layouts->first.strides,
                        layouts->second.strides, layouts->first.distance, layouts->second.distance);
    return text;
}

} // namespace solfft::drop_in
