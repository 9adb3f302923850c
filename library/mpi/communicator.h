#pragma once

#include "support/error.h"

#include <mpi.h>

#include <array>
#include <functional>

namespace solfft::mpi {

/// Throws if an MPI call has failed.
void check_mpi(int code, const char* action);

/// False before MPI_Init and after MPI_Finalize, when almost any other call would abort.
bool mpi_is_running();

/// This process's rank in `comm` and the number of ranks. Throws unless a plan can use `comm`.
std::pair<int, int> place_in(MPI_Comm comm);

/// An exception as plain bytes, which can be kept or sent when memory has run out.
struct Failure {
    /// From the exception in flight.
    static Failure current() noexcept;

    Status status = Status::success;
    std::array<char, 4000> text{};
};

/// A private copy of the caller's communicator. Its errors are returned, and do not abort.
class Communicator {
public:
    explicit Communicator(MPI_Comm comm);
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    ~Communicator();

    MPI_Comm handle() const { return comm_; }
    int rank() const { return rank_; }
    int size() const { return size_; }

    enum class Task {
        own,    ///< a failure is one rank's, and its sentence says which
        common, ///< every rank does the same
        slow,   ///< as own, but ranks that are done sleep, and leave their cores to the others
    };

    /// Runs `body`, which sends nothing, on every rank. If it throws on any, every rank throws the
    /// error of the lowest of those.
    void together(Task task, const std::function<void()>& body) const;

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
    int rank_ = 0, size_ = 0;
};

} // namespace solfft::mpi
