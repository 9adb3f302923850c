#pragma once

#include "result.h"
#include "solfft.h"

#include <optional>
#include <vector>

namespace solfft::drop_in {

struct Type {
    solfft_kind kind; ///< complex transforms count as forward until they run
    solfft_precision precision;
    bool operator==(const Type&) const = default;
};

/// From a cufftType.
Type type_of(int code);

/// From three cudaDataType values.
Type type_of(int input, int output, int execution);

struct Layout {
    std::vector<int64_t> strides;
    int64_t distance = 0;
};

/// What a program has said of a transform by the time it plans it.
struct Request {
    Type type;
    std::vector<int64_t> lengths; ///< slowest first
    int64_t batch = 1;
    std::optional<std::pair<Layout, Layout>> layouts; ///< none: packed, and padded if in place
};

/// One side of cuFFT's "advanced data layout".
struct Embedding {
    template <class Integer>
    Embedding(int rank, const Integer* embed, int64_t stride, int64_t distance)
        : stride(stride), distance(distance) {
        if (embed) sizes.assign(embed, embed + rank);
    }

    std::vector<int64_t> sizes;
    int64_t stride, distance;
};

Request basic_request(Type type, std::vector<int64_t> lengths, int64_t batch = 1);

Request with_layouts(Request request, const Embedding& input, const Embedding& output);

template <class Integer>
Request advanced_request(Type type, int rank, const Integer* n, const Integer* inembed,
                         int64_t istride, int64_t idist, const Integer* onembed, int64_t ostride,
                         int64_t odist, int64_t batch) {
    if (rank < 1 || rank > 3)
        throw Refusal(Result::invalid_value, "rank is {}, but it must be 1, 2 or 3", rank);
    non_null(n, "n");
    return with_layouts(basic_request(type, {n, n + rank}, batch), {rank, inembed, istride, idist},
                        {rank, onembed, ostride, odist});
}

/// For the log, such as "r2c single 96x96, batch 4".
std::string describe(const Request& request);

} // namespace solfft::drop_in
