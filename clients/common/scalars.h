#pragma once

#include "kernel-generator/precision.h"

#include <bit>
#include <cmath>
#include <cstdint>

namespace solfft {

// The 16-bit formats on the host. Making one rounds towards zero and needs a value in range.

struct Half {
    explicit Half(double value) {
        // Scaling by the difference of the biases lines up the exponents, subnormal ones too.
        const auto wide = std::bit_cast<uint32_t>(static_cast<float>(value) * 0x1p-112F);
        bits = (wide >> 16 & 0x8000) | (wide >> 13 & 0x7fff);
    }
    explicit operator double() const {
        if ((bits & 0x7c00) == 0x7c00) return NAN;
        return std::bit_cast<float>((bits & 0x8000U) << 16 | (bits & 0x7fffU) << 13) * 0x1p112F;
    }
    uint16_t bits;
};

struct BFloat16 {
    explicit BFloat16(double value)
        : bits(std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16) {}
    explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
    uint16_t bits;
};

/// Calls `body` with a zero of the type that stores `precision`.
template <class Body>
auto with_scalar_type(Precision precision, Body body) {
    switch (precision) {
    case Precision::f16: return body(Half(0));
    case Precision::bf16: return body(BFloat16(0));
    case Precision::f32: return body(0.0F);
    default: return body(0.0);
    }
}

/// Uniform in [-1, 1), and a pure function of its arguments, so that threads need not take turns.
inline double noise(uint64_t seed, uint64_t index) {
    uint64_t x = (index + (seed << 48) + 1) * 0x9e3779b97f4a7c15; // SplitMix64
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return static_cast<double>(static_cast<int64_t>(x ^ x >> 31)) * 0x1p-63;
}

} // namespace solfft
