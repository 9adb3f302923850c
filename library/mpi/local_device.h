#pragma once

#include "mpi/box.h"
#include "solfft.h"

#include <map>
#include <memory>

namespace solfft::mpi {

/// Throws what a call of solfft.h has reported.
void check_solfft(solfft_status status);

/// The name that opens `device` again, such as "cuda:1".
std::string short_name(const solfft_device* device);

/// How messages reach MPI.
enum class Transport {
    strided, ///< the device's memory is the host's, and MPI works on the arrays as they lie
    device,  ///< contiguous, in the device's memory
    staged,  ///< contiguous, through the host's
};

/// A transform or, with no axes, a strided copy.
struct LocalProblem {
    solfft_kind kind;
    solfft_precision precision;
    unsigned long axes; ///< the bits of Axes
    Index lengths, in, out;
    bool in_place = false, may_overwrite_input = false, planar_input = false;
    double scale = 1;
    auto operator<=>(const LocalProblem&) const = default;
};

/// One rank's device and its plans, through solfft's public interface.
class LocalDevice {
public:
    /// An empty name is the default device.
    explicit LocalDevice(const std::string& name);

    const solfft_device* handle() const { return device_.get(); }
    const std::string& name() const { return name_; }
    /// The best way that is known to work with this device and this MPI.
    Transport transport() const;
    std::shared_ptr<void> allocate(int64_t bytes) const;

    /// It has no work buffer of its own, and lasts as long as this object.
    const solfft_plan* plan(const LocalProblem& problem);
    /// Compiles nothing.
    int64_t work_bytes(const LocalProblem& problem) const;

private:
    template <class Result, class Function>
    Result ask(Function function, const LocalProblem& problem) const;

    std::shared_ptr<solfft_device> device_;
    std::string name_;
    std::map<LocalProblem, std::shared_ptr<solfft_plan>> plans_;
    mutable std::map<LocalProblem, int64_t> estimates_;
};

} // namespace solfft::mpi
