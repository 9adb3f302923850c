#pragma once

#include "kernel-generator/butterfly.h"
#include "kernel-generator/tables.h"
#include "kernel-generator/target.h"

#include <map>
#include <set>
#include <string>

namespace solfft {

/// The parts of the prelude. A kernel gets only those that it uses.
enum class Helper {
    half,
    bfloat16,
    global_access,
    streaming_access,
    streaming_pointers,
    buffer_access,
    prefetch,
    least,
    aligned_pointers,
    opaque_truth,
    opaque_thread,
    ordering,
    holding,
    swapping,
    lookup,
    lds,
    doubling,
    first_additions,
    real_steps,
    cosine_steps,
    signals,
    cluster,
    discard,
    early_start,
    pause,
    bands,
    from_the_end,
    end_of_checks,
};

/// What a kernel's passes share: the definitions above them and the tables beside them.
class Unit {
public:
    Unit(Precision arithmetic, Dialect dialect) : arithmetic_(arithmetic), dialect_(dialect) {}

    void need(Helper helper) { helpers_.insert(helper); }

    const Butterfly& butterfly(int radix, Sign sign);

    /// An expression that points to the series' first entry.
    std::string table(const Series& series);

    const std::vector<Table>& tables() const { return tables_; }
    std::string butterflies() const;

    /// All that must stand above the passes.
    std::string definitions() const;

private:
    Precision arithmetic_;
    Dialect dialect_;
    std::set<Helper> helpers_;
    std::map<std::pair<int, Sign>, Butterfly> butterflies_;
    std::vector<Table> tables_;
};

} // namespace solfft
