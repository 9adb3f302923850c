#include "kernel-generator/generator.h"

#include "kernel-generator/launches.h"
#include "kernel-generator/schedule.h"
#include "kernel-generator/vector/vector_kernel.h"
#include "support/error.h"

#include <algorithm>

namespace solfft {
namespace {

/// Buffer instructions take a 32-bit offset, and the descriptor that we build is that of gfx9.
bool suits_buffer_instructions(const Pass& pass, const Target& target) {
    const bool has_them = target.dialect == Dialect::portable ||
                          (target.dialect == Dialect::amd && target.wavefront == 64);
    return has_them && count_stages<Filter>(pass) == 0 &&
           pass.load.precision == pass.store.precision && scalar_bytes(pass.load.precision) > 2 &&
           std::max(span_bytes(pass.load, pass.lengths),
                    span_bytes(pass.store, stored_lengths(pass))) < UINT32_MAX;
}

TunedPass checked(const TunedPass& tuned, const Target& target) {
    TunedPass result{tuned.pass, effective_tuning(tuned.pass, tuned.tuning, target)};
    const Tuning& tuning = result.tuning;
    if (tuning.threads > target.max_threads)
        throw Error(Status::unsupported, "a kernel has {} threads, but {} allows {}",
                    tuning.threads, target.arch, target.max_threads);
    for (const AxisTuning& axis : tuning.axes)
        if (axis.threads < 0 || axis.threads > tuning.threads)
            throw Error(Status::unsupported,
                        "a kernel has {} threads for each transform, but {} in all", axis.threads,
                        tuning.threads);
    return result;
}

} // namespace

const TunedPass& tightest_pass(std::span<const TunedPass> passes) {
    return *std::ranges::min_element(
        passes, {}, [](const TunedPass& tuned) { return tuned.tuning.resident_blocks; });
}

Tuning effective_tuning(const Pass& pass, Tuning tuning, const Target& target) {
    if (target.dialect == Dialect::vector) return vector_tuning(tuning, pass.arithmetic(), target);
    const bool transforms = count_stages<Transform>(pass) > 0;
    if (tuning.tile <= 0) tuning.tile = transforms ? 1 : 1024;
    if (tuning.threads <= 0) tuning.threads = std::min(256, target.max_threads);
    if (!transforms) {
        const std::vector<int> loaded = dims_by_stride(pass, pass.load);
        const bool transposes = !loaded.empty() && loaded[0] != dims_by_stride(pass, pass.store)[0];
        tuning.direct_load = tuning.direct_store = !transposes || count_stages<Mirror>(pass) > 0;
    }
    if (is_in_cluster(pass)) {
        tuning.half_lds = tuning.twiddles_in_lds = false;
        tuning.direct_load = tuning.direct_load || pass.load.in_cluster;
    }
    tuning.half_lds = tuning.half_lds && transforms && count_stages<Permute>(pass) == 0 &&
                      samples_of(pass) == nullptr;
    tuning.twiddles_in_lds = tuning.twiddles_in_lds && count_stages<Twiddle>(pass) == 1;
    tuning.buffer_instructions =
        tuning.buffer_instructions && suits_buffer_instructions(pass, target);
    tuning.resident_blocks =
        std::clamp(tuning.resident_blocks, 0, std::max(1, target.unit_threads / tuning.threads));
    return tuning;
}

Kernel generate(std::span<const TunedPass> passes, Pipeline pipeline, const Target& target) {
    const bool in_cluster = passes[0].pass.store.in_cluster;
    if (in_cluster && target.max_cluster == 1)
        throw Error(Status::unsupported, "a kernel needs a cluster of blocks, but {} has none",
                    target.arch);
    if (target.dialect == Dialect::vector) return generate_vector(passes, target);
    std::vector<TunedPass> effective;
    for (const TunedPass& pass : passes)
        effective.push_back(checked(pass, target));
    if (passes.size() == 1) return lone_launch(effective[0], target);
    return in_cluster ? cluster_launch(effective, target)
                      : shared_launch(effective, pipeline, target);
}

Kernel generate_copy(int64_t bytes, const Target& target) {
    const Port port{.precision = Precision::f64, .strides = {2}, .aligned = true};
    const Pass pass{.lengths = {std::max<int64_t>(1, bytes / 16)}, .load = port, .store = port};
    // An ordinary launch, as a user's own copy would be.
    Target plain = target;
    plain.overlaps_launches = false;
    return generate(TunedPass{pass, {.tile = 256, .threads = 256}}, plain);
}

} // namespace solfft
