#pragma once

#include "common/reference.h"
#include "mpi/communicator.h"
#include "mpi/local_device.h"
#include "solfft_mpi.h"

namespace solfft::mpi {

/// Throws what a call of solfft_mpi.h has reported.
void check_call(solfft_status status);

/// One rank's array on one side, as the C interface takes it.
struct Placement {
    solfft_mpi_box box{};
    std::vector<int64_t> strides; ///< none for the default
    int64_t distance = 0;
};

struct TrialSetup {
    Problem problem; ///< its strides are not read
    Placement input, output;
    std::string device;
    solfft_mpi_transport transport = SOLFFT_MPI_TRANSPORT_AUTO;
    int64_t slice_bytes = 0;
};

enum class Shape { slab, pencil, brick };

/// One side's lengths, slowest axis first.
std::vector<int64_t> grid_of(const Problem& problem, Side side);

/// This rank's box. `axis` is the one that slabs divide or that pencils keep whole.
solfft_mpi_box box_of(MPI_Comm comm, const Problem& problem, Side side, Shape shape, int axis = 0);

/// The bytes that one rank needs.
struct Memory {
    int64_t share = 0; ///< the largest of its input, its output and an even part of the spectrum
    int64_t arrays = 0, device = 0, staging = 0;

    double shares() const { return static_cast<double>(arrays + device + staging) / share; }
};

/// A plan and its arrays, as a user of solfft_mpi.h would have them. All calls are collective.
class Trial {
public:
    Trial(const Communicator& comm, const TrialSetup& setup);

    solfft_mpi_plan* plan() const { return plan_.get(); }
    const solfft_device* device() const { return device_->handle(); }
    Memory memory() const;

    /// Uniform random input that does not depend on the boxes, with NaN in all the gaps.
    void fill();
    void run(void* stream = nullptr);
    /// Fills, runs and compares with FFTW in higher precision, which rank 0 runs on the whole grid.
    Verdict check(void* stream = nullptr);

private:
    struct Array {
        bool real;
        Box box;
        Index strides;
        int64_t bytes; ///< with a margin at each end
        std::shared_ptr<void> memory;
    };

    void create_plan(const TrialSetup& setup);
    Array make_array(const Placement& placement, Side side) const;
    template <class Body>
    void visit(const Array& array, Body body) const;
    template <class Scalar>
    std::vector<Scalar> fresh_input() const;
    template <class Scalar>
    std::vector<Scalar> download(const Array& array) const;
    template <class Exact, class Scalar>
    std::vector<Exact> expected_output() const;
    template <class Exact, class Scalar>
    Verdict judge() const;

    const Communicator& comm_;
    Problem problem_;
    std::optional<LocalDevice> device_;
    std::shared_ptr<solfft_mpi_plan> plan_;
    Array input_, output_;
};

} // namespace solfft::mpi
