#pragma once

#include "mpi/communicator.h"
#include "mpi/local_device.h"
#include "mpi/view.h"

#include <exception>

namespace solfft::mpi {

struct Seconds {
    double compute = 0, exchange = 0;
};

/// The state of one run on one rank.
struct Run {
    Addresses addresses{};
    void* stream = nullptr;
    Seconds seconds;
    std::exception_ptr failure;
};

/// One round of an exchange, as one side of it looks from this rank.
struct Party {
    View view;                 ///< this rank's box, in memory
    const Distribution& boxes; ///< every rank's
};

/// One rank's steps in one phase. Adding a step compiles what it needs and notes the size of the
/// buffers that it uses.
class Program {
public:
    Program(const Communicator& comm, LocalDevice& device, Transport transport,
            solfft_precision precision, bool rehearsal)
        : comm_(comm), device_(device), transport_(transport), precision_(precision),
          rehearsal_(rehearsal) {}

    void transform(const LocalProblem& problem, const View& from, const View& to);
    /// Copies what the two boxes share.
    void keep(const View& from, const View& to);
    /// Gives each rank what its box of `to` shares with the boxes of `from`. All ranks add this
    /// step, with the same `order` for the elements of a message.
    void exchange(const Party& from, const Party& to, const Order& order);

    const Sizes& sizes() const { return sizes_; }

    /// After a failure it skips this rank's own work, but keeps the other ranks from waiting.
    void execute(Run& run) const noexcept;

private:
    enum class Activity { compute, move, communicate };
    struct Step {
        Activity activity;
        std::function<void(const Run&)> action;
    };
    /// For each rank, the piece that goes to it or comes from it.
    using Pieces = std::vector<View>;

    std::vector<Pieces> stops(const View& mine, const Distribution& theirs, const Order& order,
                              Buffer packed, Buffer staged) const;
    void all_to_all(const Pieces& sent, const Pieces& received, const Order& order);
    void move_all(const Pieces& sources, const Pieces& targets);
    void stage(const Pieces& sources, const Pieces& targets);
    void copy(const View& from, const View& to);
    void launch(Activity activity, const LocalProblem& problem, const View& from, const View& to);
    void wait(Activity activity);
    void use(const View& view);

    const Communicator& comm_;
    LocalDevice& device_;
    Transport transport_;
    solfft_precision precision_;
    bool rehearsal_; ///< it compiles nothing and cannot run, but knows its sizes
    std::vector<Step> steps_;
    Sizes sizes_{};
};

} // namespace solfft::mpi
