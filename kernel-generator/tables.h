#pragma once

#include "kernel-generator/precision.h"
#include "kernel-generator/roots.h"

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

namespace solfft {

/// Roots of unity of order `n`: entry `row * columns + c` has the exponent `steps[row] * c`.
struct Roots {
    int64_t n;
    Sign sign;
    std::vector<int64_t> steps;
    int64_t columns;
    auto operator<=>(const Roots&) const = default;
};

/// `count` roots of unity of order `n`, times `factor`: entry k has the exponent `first + step *
/// k`.
struct Phases {
    int64_t n;
    Sign sign;
    int64_t first, step, count;
    double factor = 1;
    auto operator<=>(const Phases&) const = default;
};

Complex entry(const Phases& phases, int64_t k);

/// exp(sign i pi k^2 / n) for k below n, then zeros up to `padded`.
struct Chirp {
    int64_t n;
    Sign sign;
    int64_t padded;
    auto operator<=>(const Chirp&) const = default;
};

/// The spectrum that Bluestein's algorithm multiplies by, divided by its length `padded`.
struct ChirpSpectrum {
    int64_t n;
    Sign sign;
    int64_t padded;
    /// The lengths that earlier passes split off. Their digits are the slowest in the table, so
    /// that the pass which reads it finds its entries side by side.
    std::vector<int64_t> splits = {};
    auto operator<=>(const ChirpSpectrum&) const = default;
};

/// The spectrum that Rader's algorithm multiplies by, divided by its length `prime - 1`.
struct RaderSpectrum {
    int64_t prime;
    Sign sign;
    auto operator<=>(const RaderSpectrum&) const = default;
};

/// Integers: where Rader's convolution takes each input, or leaves each output. 0 goes last.
struct RaderOrder {
    int64_t prime;
    bool of_output;
    auto operator<=>(const RaderOrder&) const = default;
};

/// A description of constants that a kernel reads.
using Series = std::variant<Roots, Phases, Chirp, ChirpSpectrum, RaderSpectrum, RaderOrder>;

/// A series and its place among a kernel's constants.
struct Table {
    Series series;
    Precision precision;
    int64_t offset; ///< in bytes
    auto operator<=>(const Table&) const = default;
};

int64_t table_bytes(const Series& series, Precision precision);

/// The bytes that KernelArguments::tables points to.
std::vector<std::byte> table_data(std::span<const Table> tables);

} // namespace solfft
