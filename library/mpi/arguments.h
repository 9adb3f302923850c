#pragma once

#include "mpi/distributed_plan.h"
#include "solfft_mpi.h"

struct solfft_mpi_description {
    struct Layout {
        std::vector<int64_t> strides; ///< none for packed
        int64_t distance = 0;
    };

    Layout input, output;
    solfft::mpi::Terms terms; ///< those that have setters
    solfft::mpi::LocalOptions local;
};

namespace solfft::mpi {

// These turn what a C caller gives into values, and throw unless it is right in itself.

int read_dimensions(int dimensions);

Index read_lengths(int dimensions, const int64_t* lengths, int64_t batch);

Request read_request(solfft_kind kind, solfft_precision precision, solfft_placement placement,
                     int dimensions, const int64_t* lengths, int64_t batch,
                     const solfft_mpi_box* input, const solfft_mpi_box* output,
                     const solfft_mpi_description& description);

} // namespace solfft::mpi
