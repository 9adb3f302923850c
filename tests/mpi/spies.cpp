// These take the place of the real functions for the whole process, and pass the calls on.
#include "mpi/world.h"

#include <dlfcn.h>

using solfft::mpi::spies;

solfft::mpi::Spies& solfft::mpi::spies() {
    static Spies all;
    return all;
}

#define REAL(function) (reinterpret_cast<decltype(function)*>(dlsym(RTLD_NEXT, #function)))

solfft_status solfft_allocate(const solfft_device* device, void** memory, int64_t bytes) {
    spies().allocated_bytes += bytes;
    return REAL(solfft_allocate)(device, memory, spies().refuse_memory ? int64_t{1} << 60 : bytes);
}

solfft_status solfft_copy_to_host(const solfft_device* device, void* destination,
                                  const void* source, int64_t bytes) {
    spies().staged_bytes += bytes;
    return REAL(solfft_copy_to_host)(device, destination, source, bytes);
}

solfft_status solfft_execute_with(const solfft_plan* plan, const solfft_arguments* arguments) {
    ++spies().launches;
    return REAL(solfft_execute_with)(spies().refuse_launches ? nullptr : plan, arguments);
}

solfft_status solfft_plan_create(solfft_plan** plan, solfft_kind kind, solfft_precision precision,
                                 solfft_placement placement, int rank, const int64_t* lengths,
                                 int64_t batch, const solfft_description* description) {
    if (!spies().compile_nothing)
        return REAL(solfft_plan_create)(plan, kind, precision, placement, rank, lengths, batch,
                                        description);
    auto* const work_bytes = new int64_t;
    *plan = reinterpret_cast<solfft_plan*>(work_bytes);
    return solfft_estimate_work_bytes(work_bytes, kind, precision, placement, rank, lengths, batch,
                                      description);
}

solfft_status solfft_estimate_work_bytes(int64_t* bytes, solfft_kind kind,
                                         solfft_precision precision, solfft_placement placement,
                                         int rank, const int64_t* lengths, int64_t batch,
                                         const solfft_description* description) {
    const solfft_status status = REAL(solfft_estimate_work_bytes)(
        bytes, kind, precision, placement, rank, lengths, batch, description);
    *bytes += spies().extra_estimated_bytes;
    return status;
}

solfft_status solfft_plan_bytes(const solfft_plan* plan, solfft_buffer buffer, int64_t* bytes) {
    if (!spies().compile_nothing) return REAL(solfft_plan_bytes)(plan, buffer, bytes);
    *bytes = *reinterpret_cast<const int64_t*>(plan);
    return SOLFFT_SUCCESS;
}

solfft_status solfft_plan_destroy(solfft_plan* plan) {
    if (!spies().compile_nothing) return REAL(solfft_plan_destroy)(plan);
    delete reinterpret_cast<int64_t*>(plan);
    return SOLFFT_SUCCESS;
}

// NOLINTNEXTLINE(readability-identifier-naming)
SOLFFT_API int MPI_Alltoallw(const void* sendbuf, const int* sendcounts, const int* sdispls,
                             const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                             const int* rdispls, const MPI_Datatype* recvtypes, MPI_Comm comm) {
    ++spies().collectives;
    const auto [me, ranks] = solfft::mpi::place_in(comm);
    for (int rank = 0; rank < ranks; ++rank)
        for (MPI_Datatype type : {recvtypes[rank], sendtypes[rank]}) {
            MPI_Count bytes = 0;
            MPI_Count start = 0;
            MPI_Count extent = 0;
            MPI_Type_size_x(type, &bytes);
            MPI_Type_get_true_extent_x(type, &start, &extent);
            spies().scattered_messages += bytes != extent;
            if (type == sendtypes[rank])
                (rank == me ? spies().sent_to_self_bytes : spies().sent_bytes) +=
                    bytes * sendcounts[rank];
        }
    return PMPI_Alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls,
                          recvtypes, comm);
}
