#pragma once

#include "api/description.h"

namespace solfft {

/// What a solfft_kind stands for.
struct KindMeaning {
    Kind kind;
    Sign sign = Sign::forward;
    Symmetry symmetry = Symmetry::none;
    bool correlates = false;
};
KindMeaning kind_of(solfft_kind kind);

/// The problem that the arguments of solfft_plan_create ask for. It has yet to be validated.
Problem requested_problem(solfft_kind kind, solfft_precision precision, solfft_placement placement,
                          int rank, const int64_t* lengths, int64_t batch,
                          const solfft_description& description);

} // namespace solfft
