#pragma once

#include "specification/document.h"

#include <optional>

namespace solfft {

/// How a specification wants its candidates run. What it does not say is left to the tuner.
struct Settings {
    std::optional<int> launches_per_sample; ///< EnqueuesPerSync
    std::optional<int> samples;             ///< SyncsPerBenchmark
    bool check_results = false;             ///< NumElementsToValidate: of all, not only the winner
    bool check_bounds = false;              ///< BoundsCheck: likewise
    bool print_rejections = false;          ///< PrintSolutionRejectionReason
    bool print_winners_only = true;         ///< PrintWinnersOnly
    std::optional<int64_t> max_work_bytes;  ///< MaxWorkspaceSize
    std::string device;                     ///< Device, as open_device takes it
    std::vector<std::string> skipped_archs; ///< from marks of the form skip-<arch>

    bool skips(std::string_view arch) const;
};

/// From a file's GlobalParameters and TestParameters. What is ignored is named in `warnings`.
Settings read_settings(const Item& document, std::vector<std::string>& warnings);

/// Says that `item` has no effect, unless it is empty, and whether it is nearly one of `known`.
void ignore(const Item& item, std::span<const std::string_view> known,
            std::vector<std::string>& warnings);

} // namespace solfft
