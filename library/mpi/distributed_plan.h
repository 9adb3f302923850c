#pragma once

#include "mpi/program.h"
#include "mpi/route.h"

#include <optional>

namespace solfft::mpi {

/// What one rank chooses for itself.
struct LocalOptions {
    std::string device;
    std::optional<Transport> transport;
};

/// One rank's part of a transform.
class DistributedPlan {
public:
    /// Collective. `comm` must outlive it.
    DistributedPlan(const Communicator& comm, const Job& job, const LocalOptions& options);
    DistributedPlan(const DistributedPlan&) = delete;
    DistributedPlan& operator=(const DistributedPlan&) = delete;

    /// Collective.
    void execute(const void* input, void* output, void* stream);

    struct Facts {
        int64_t input_bytes = 0, output_bytes = 0, device_bytes = 0, staging_bytes = 0;
        int exchanges = 0;
        Seconds last_run;
        std::string explanation;
    };
    const Facts& facts() const { return facts_; }

private:
    void schedule(const Job& job, Aim aim, const LocalOptions& options, bool rehearsal);
    void size_buffers(bool output_is_idle_at_first);
    void check_arrays(const void* input, const void* output) const;

    const Communicator& comm_;
    Terms terms_;
    std::optional<LocalDevice> device_;
    std::vector<Program> phases_; ///< of one pass after another
    bool without_gaps_ = false;
    bool borrows_output_ = false; ///< as the scratch of the first phase
    int64_t middle_bytes_ = 0;
    std::shared_ptr<void> middle_, scratch_;
    std::vector<std::byte> staging_;
    Facts facts_;
};

} // namespace solfft::mpi
