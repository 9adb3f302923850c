#include "mpi/communicator.h"

#include "support/cause.h"

#include <unistd.h>

#include <cstdio>

namespace solfft::mpi {

void check_mpi(int code, const char* action) {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw Error(Status::device_failed, "MPI failed to {}: {}", action, text.data());
}

bool mpi_is_running() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

std::pair<int, int> place_in(MPI_Comm comm) {
    if (!mpi_is_running())
        throw Error(Status::invalid_argument,
                    "MPI is not running: call this between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL || comm == MPI_Comm{})
        throw Error(Status::invalid_argument, "comm is null");
    int joins_two_groups = 0;
    check_mpi(MPI_Comm_test_inter(comm, &joins_two_groups), "examine comm");
    if (joins_two_groups != 0)
        throw Error(Status::invalid_argument, "comm joins two groups; use MPI_Intercomm_merge");
    std::pair<int, int> place;
    MPI_Comm_rank(comm, &place.first);
    MPI_Comm_size(comm, &place.second);
    return place;
}

Failure Failure::current() noexcept {
    const auto [status, text] = current_cause();
    Failure failure{status};
    std::snprintf(failure.text.data(), failure.text.size(), "%s", text);
    return failure;
}

Communicator::Communicator(MPI_Comm comm) {
    std::tie(rank_, size_) = place_in(comm);
    check_mpi(MPI_Comm_dup(comm, &comm_), "copy the communicator");
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

Communicator::~Communicator() {
    if (mpi_is_running()) MPI_Comm_free(&comm_);
}

void Communicator::together(Task task, const std::function<void()>& body) const {
    Failure failure;
    try {
        body();
    } catch (const std::exception&) {
        failure = Failure::current();
    }
    int culprit = failure.status == Status::success ? size_ : rank_;
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Iallreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, comm_, &request),
              "compare the ranks' outcomes");
    for (int done = 0; done == 0;) {
        check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "compare the ranks' outcomes");
        if (done == 0 && task == Task::slow) usleep(2000);
    }
    if (culprit == size_) return;
    check_mpi(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, culprit, comm_), "pass on an error");
    if (task == Task::common) throw Error(failure.status, "{}", failure.text.data());
    throw Error(failure.status, "rank {}: {}", culprit, failure.text.data());
}

} // namespace solfft::mpi
