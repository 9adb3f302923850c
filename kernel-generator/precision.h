#pragma once

#include <cstdint>

namespace solfft {

/// How a number is stored. The 16-bit formats are computed in f32.
enum class Precision { f16, bf16, f32, f64 };

/// The sign of the exponent.
enum class Sign { forward = -1, backward = 1 };

constexpr Sign opposite(Sign sign) {
    return sign == Sign::forward ? Sign::backward : Sign::forward;
}

constexpr Precision arithmetic_of(Precision storage) {
    return storage == Precision::f64 ? Precision::f64 : Precision::f32;
}

constexpr int64_t scalar_bytes(Precision precision) {
    if (precision == Precision::f64) return 8;
    return precision == Precision::f32 ? 4 : 2;
}

} // namespace solfft
