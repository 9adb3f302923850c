#include "plan/interleave.h"

#include "kernel-generator/zigzag.h"
#include "plan/windows.h"

namespace solfft {
namespace {

constexpr int64_t column_stride = 2; ///< scalars

/// None for a tuning that leaves its tile or its threads to the device.
std::optional<Schedule> schedule_of(const Pass& pass, const Tuning& tuning) {
    if (tuning.tile <= 0 || tuning.threads <= 0) return std::nullopt;
    return make_schedule(pass, tuning);
}

/// The number of columns that a pass's tiles take from both ends, if they are the array's fastest.
std::optional<int64_t> two_ended_columns(const TunedPass& tuned, const Port& between) {
    const auto& [pass, tuning] = tuned;
    if (!is_interleaved(pass.load) && !is_interleaved(pass.store)) return std::nullopt;
    const std::optional<Schedule> schedule = schedule_of(pass, tuning);
    const std::optional<int> dim = schedule ? schedule->two_ended : std::nullopt;
    if (!dim || between.strides[*dim] != column_stride) return std::nullopt;
    return pass.lengths[*dim];
}

/// The pass with those columns interleaved on one side, unless that would tear its sectors. It has
/// split and joined dimensions of its own, which may not even end where the columns do.
std::optional<Pass> interleaved(TunedPass tuned, Port Pass::* side, int64_t columns) {
    auto& [pass, tuning] = tuned;
    Port& port = pass.*side;
    if (!port.windows.empty() || !port.bounds.empty() || port.fold || port.in_cluster)
        return std::nullopt;
    const std::vector<int64_t> lengths = side == &Pass::load ? pass.lengths : stored_lengths(pass);
    Window window{Linear(lengths.size()), evens_then_odds(columns), columns};
    int64_t count = 1;
    for (size_t dim = 0; dim < lengths.size(); ++dim)
        if (lengths[dim] > 1 && port.strides[dim] < columns * column_stride) {
            window.index[dim] = port.strides[dim] / column_stride;
            count *= lengths[dim];
        }
    if (count != columns) return std::nullopt;
    port.windows = {std::move(window)};
    const std::optional<Schedule> schedule = schedule_of(pass, tuning);
    if (!schedule || takes_half_sectors(port, *schedule)) return std::nullopt;
    return std::move(pass);
}

} // namespace

void interleave_between(Link& writer, Link& reader) {
    if (writer.stored.home != Array::Home::temporary) return;
    std::optional<int64_t> columns = two_ended_columns(writer.tuned, writer.tuned.pass.store);
    if (!columns) columns = two_ended_columns(reader.tuned, reader.tuned.pass.load);
    if (!columns) return;
    std::optional<Pass> first = interleaved(writer.tuned, &Pass::store, *columns);
    std::optional<Pass> second = interleaved(reader.tuned, &Pass::load, *columns);
    if (!first || !second) return;
    writer.tuned.pass = std::move(*first);
    reader.tuned.pass = std::move(*second);
    for (Link* link : {&writer, &reader})
        link->safe_in_place = link->safe_in_place && is_safe_in_place(link->tuned.pass);
}

} // namespace solfft
