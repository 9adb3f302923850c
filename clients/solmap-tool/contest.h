#pragma once

#include "common/progress.h"
#include "common/reference.h"
#include "common/user_data.h"
#include "specification/candidates.h"
#include "specification/specification.h"
#include "tuner/tuner.h"

#include <future>
#include <list>

namespace solfft {

struct Job {
    std::string token;
    Problem problem;
    std::vector<const SearchSpace*> spaces; ///< none if the tuner chooses the candidates
};

/// The search for one problem's plan, run and reported as the settings ask.
class Contest {
public:
    Contest(const Job& job, const Settings& settings, const UserData& user,
            std::shared_ptr<Device> device, Workbench& bench, Progress& progress);

    Tuned run(TuneOptions options);

    /// A candidate and why it was dropped, or nothing.
    const std::string& first_rejection() const { return first_rejection_; }

private:
    std::function<std::optional<Recipe>()> candidates(const TuneOptions& options);
    void reject(std::string_view candidate, std::string_view why);
    std::string fault(const Executable& executable);
    std::vector<double> times_us(std::span<const Executable* const> executables, bool careful);

    const Job& job_;
    const Settings& settings_;
    std::shared_ptr<Device> device_;
    Workbench& bench_;
    Progress& progress_;
    UserBuffers user_;
    std::shared_future<Reference> reference_;
    std::list<CandidateSource> sources_;
    std::once_flag rejected_;
    std::string first_rejection_;
};

} // namespace solfft
