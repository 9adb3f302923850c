#pragma once

#include "kernel-generator/precision.h"

#include <string>
#include <vector>

namespace solfft {

/// A function that replaces `radix` values by their DFT. Its first additions are left to the
/// caller, who can fuse them with the twiddles: of two partners, it takes the sum in the place of
/// the earlier, and the earlier minus the later in the place of the later.
struct Butterfly {
    std::string name;
    std::string definition;
    std::vector<int> partners; ///< of each input; itself if it has none
};

Butterfly derive_butterfly(int radix, Sign sign);

struct ButterflyCost {
    int instructions; ///< with the first additions, and with multiplications fused into additions
    int rotations;    ///< by an imaginary constant of their own, which vectors take longer for
};

ButterflyCost butterfly_cost(int radix);

} // namespace solfft
