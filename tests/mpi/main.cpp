#include "mpi/world.h"

#include <gtest/gtest.h>

const solfft::mpi::Communicator& solfft::mpi::world() {
    static const Communicator comm(MPI_COMM_WORLD);
    return comm;
}

int main(int argc, char** argv) {
    solfft_mpi_box box;
    const std::array<int64_t, 2> lengths = {4, 4};
    const bool refused_early = solfft_mpi_brick(&box, MPI_COMM_WORLD, 2, lengths.data()) != 0;

    MPI_Init(&argc, &argv);
    if (solfft::mpi::world().rank() != 0) GTEST_FLAG_SET(brief, true);
    testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    MPI_Finalize();

    const bool refused_late = solfft_mpi_brick(&box, MPI_COMM_WORLD, 2, lengths.data()) != 0;
    if (refused_early && refused_late) return status;
    std::puts("A call before MPI_Init or after MPI_Finalize was not refused.");
    return 1;
}
